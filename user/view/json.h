// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A streaming JSON writer. Its output is valid whatever bytes the strings hold. */
#ifndef BRANCHSNOOP_VIEW_JSON_H
#define BRANCHSNOOP_VIEW_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include "base/writer.h"

/* Initialise as `{ .out = writer }`. */
struct json {
	struct writer *out;
	bool needs_comma;
};

/* Each value takes its @key, which is NULL inside an array or at the top level. Keys are the
 * program's own words and are not escaped. The calls are inline so that a key's length is known. */
static inline void json_begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		write_char(json->out, ',');
	json->needs_comma = true;
	if (key) {
		write_char(json->out, '"');
		write_text(json->out, key);
		write_text(json->out, "\":");
	}
}

static inline void json_open_object(struct json *json, const char *key)
{
	json_begin_value(json, key);
	write_char(json->out, '{');
	json->needs_comma = false;
}

static inline void json_close_object(struct json *json)
{
	write_char(json->out, '}');
	json->needs_comma = true;
}

static inline void json_open_array(struct json *json, const char *key)
{
	json_begin_value(json, key);
	write_char(json->out, '[');
	json->needs_comma = false;
}

static inline void json_close_array(struct json *json)
{
	write_char(json->out, ']');
	json->needs_comma = true;
}

static inline void json_null(struct json *json, const char *key)
{
	json_begin_value(json, key);
	write_text(json->out, "null");
}

/* Writes @text in quotes. Invalid UTF-8 becomes U+FFFD; what could harm a terminal is escaped. */
void json_quote(struct writer *out, const char *text);

/* A NULL @text is written as null. */
static inline void json_string(struct json *json, const char *key, const char *text)
{
	json_begin_value(json, key);
	if (text)
		json_quote(json->out, text);
	else
		write_text(json->out, "null");
}

static inline void json_unsigned(struct json *json, const char *key, uint64_t value)
{
	json_begin_value(json, key);
	write_unsigned(json->out, value);
}

static inline void json_signed(struct json *json, const char *key, int64_t value)
{
	json_begin_value(json, key);
	write_signed(json->out, value);
}

static inline void json_bool(struct json *json, const char *key, bool value)
{
	json_begin_value(json, key);
	if (value)
		write_text(json->out, "true");
	else
		write_text(json->out, "false");
}

static inline void json_real(struct json *json, const char *key, double value)
{
	json_begin_value(json, key);
	write_format(json->out, "%.9g", value);
}

/* A string such as "0x1f", since many readers round numbers to 53 bits. */
static inline void json_address(struct json *json, const char *key, uint64_t addr)
{
	json_begin_value(json, key);
	write_char(json->out, '"');
	write_hex(json->out, addr);
	write_char(json->out, '"');
}

/* These write null unless @known. */
static inline void json_unsigned_if(struct json *json, const char *key, bool known, uint64_t value)
{
	if (known)
		json_unsigned(json, key, value);
	else
		json_null(json, key);
}

static inline void json_bool_if(struct json *json, const char *key, bool known, bool value)
{
	if (known)
		json_bool(json, key, value);
	else
		json_null(json, key);
}

/* Ends a document; another may follow. */
static inline void json_end_line(struct json *json)
{
	write_char(json->out, '\n');
	json->needs_comma = false;
}

#endif
