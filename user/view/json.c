// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/json.h"

#include "base/text.h"

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* Writes the character at @text, which is not plain. Returns how many bytes it took. */
static size_t write_special(struct writer *out, const char *text)
{
	uint32_t code;
	size_t length = utf8_decode(text, &code);

	if (!length) {
		write_text(out, "\\ufffd");
		return 1;
	}
	if (code == '"' || code == '\\')
		write_char(out, '\\');
	if (is_harmless_character(code))
		write_bytes(out, text, length);
	else
		write_format(out, "\\u%04x", code);
	return length;
}

void json_quote(struct writer *out, const char *text)
{
	write_char(out, '"');
	while (*text) {
		size_t plain = 0;

		while (is_plain(text[plain]))
			plain++;
		write_bytes(out, text, plain);
		text += plain;
		if (*text)
			text += write_special(out, text);
	}
	write_char(out, '"');
}
