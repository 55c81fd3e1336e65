// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/location.h"

#include "base/text.h"
#include "symbol/lines.h"

enum {
	SYMBOL_ROOM = 576,
	MODULE_ROOM = 160,
};

_Static_assert(SYMBOL_ROOM + MODULE_ROOM + sizeof("+0xffffffffffffffff []") <= LOCATION_TEXT_SIZE,
	       "the longest location must fit");

static void append_char(struct location_text *out, char c)
{
	out->text[out->length++] = c;
	out->width += (c & 0xc0) != 0x80;
}

static void append_name(struct location_text *out, const char *name, size_t room)
{
	char *text = out->text + out->length;
	size_t length = 0;

	for (; length < room && name[length] >= ' ' && name[length] <= '~'; length++)
		text[length] = name[length];
	if (likely(!name[length])) {
		out->length += length;
		out->width += length;
		return;
	}
	length = text_escape(text, room, name);
	for (size_t i = 0; i < length; i++)
		append_char(out, text[i]);
}

static void append_hex(struct location_text *out, uint64_t value)
{
	append_char(out, '0');
	append_char(out, 'x');
	for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0; shift -= 4)
		append_char(out, "0123456789abcdef"[value >> shift & 0xf]);
}

void location_format(struct location_text *out, struct site *site, uint64_t addr)
{
	struct location location = site_location(site, addr);

	out->length = out->width = 0;
	if (location.symbol)
		append_name(out, location.symbol, SYMBOL_ROOM);
	else if (location.has_addr)
		append_hex(out, location.addr);
	else
		append_name(out, "[unknown]", SYMBOL_ROOM);
	if (location.offset) {
		append_char(out, '+');
		append_hex(out, location.offset);
	}
	if (location.module && site->kind != CODE_KERNEL) {
		append_char(out, ' ');
		append_char(out, '[');
		append_name(out, basename(location.module), MODULE_ROOM);
		append_char(out, ']');
	}
	out->text[out->length] = '\0';
}

void write_source_place(struct pen pen, const struct source_place *place)
{
	pen_write_untrusted(pen, COLOR_PLAIN, place->file);
	write_format(pen.out, ":%u", place->line);
	for (size_t i = 0; i < place->inlined_count; i++) {
		const char *function = place->inlined[i].function;

		pen_write(pen, COLOR_ASIDE, i ? " in " : " (");
		pen_write_untrusted(pen, COLOR_ASIDE, function ? function : "?");
	}
	if (place->inlined_count)
		pen_write(pen, COLOR_ASIDE, ")");
}

static void json_file_and_line(struct json *json, const char *file, unsigned int line)
{
	json_string(json, "file", file);
	json_unsigned_if(json, "line", line, line);
}

static void json_source(struct json *json, const struct source_place *source)
{
	json_file_and_line(json, source ? source->file : NULL, source ? source->line : 0);
	if (!source || !source->inlined_count)
		return;
	json_open_array(json, "inlined");
	for (size_t i = 0; i < source->inlined_count; i++) {
		json_open_object(json, NULL);
		json_string(json, "function", source->inlined[i].function);
		json_file_and_line(json, source->inlined[i].file, source->inlined[i].line);
		json_close_object(json);
	}
	json_close_array(json);
}

void json_location(struct json *json, const char *key, struct site *site, uint64_t addr)
{
	struct location location = site_location(site, addr);

	json_open_object(json, key);
	if (location.has_addr)
		json_address(json, "addr", location.addr);
	else
		json_null(json, "addr");
	json_string(json, "symbol", location.symbol);
	json_unsigned_if(json, "offset", location.symbol, location.offset);
	json_string(json, "module", location.module);
	json_source(json, site_source(site));
	json_close_object(json);
}
