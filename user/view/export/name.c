// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/name.h"

#include "base/text.h"

const char *name_escape(struct location_text *out, const char *text)
{
	size_t length = 0;

	for (; length + 1 < sizeof(out->text) && text[length] >= ' ' && text[length] <= '~';
	     length++)
		out->text[length] = text[length];
	out->text[length] = '\0';
	out->length = text[length] ? text_escape(out->text, sizeof(out->text), text) : length;
	out->width = out->length;
	return out->text;
}

const char *name_of_function(struct location_text *out, struct site *site)
{
	if (site->symbol && *site->symbol->name)
		return name_escape(out, site->symbol->name);
	location_format(out, site, site->addr);
	return out->text;
}
