// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"

#include <stdio.h>

size_t utf8_decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);

	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3fU);
	}

	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;

	return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool is_harmless_character(uint32_t code)
{
	bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	bool direction_mark = code == 0x61c || code == 0x200e || code == 0x200f;
	bool layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return !control && !direction_mark && !layout;
}

size_t text_escape(char *out, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		uint32_t code;
		size_t length = utf8_decode(text, &code);
		bool harmless = length && is_harmless_character(code);
		size_t needed = harmless ? length : strlen("\\xNN");

		if (used + needed >= size)
			break;
		if (harmless)
			memcpy(out + used, text, length);
		else
			snprintf(out + used, size - used, "\\x%02x", (unsigned char)*text);
		used += needed;
		text += harmless ? length : 1;
	}
	out[used] = '\0';
	return used;
}
