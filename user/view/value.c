// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/value.h"

#include "model/error_code.h"

/* Without a type, only a value that fits an int is likely to be a number. */
static bool reads_best_in_hex(struct value_type type, int64_t value)
{
	if (type.kind == VALUE_UNKNOWN)
		return value < INT32_MIN || value > INT32_MAX;
	return type.kind == VALUE_POINTER || (type.kind == VALUE_UNSIGNED && value < 0);
}

static void write_plain_value(struct writer *out, struct value_type type, int64_t value)
{
	if (type.kind == VALUE_BOOL)
		write_text(out, value ? "true" : "false");
	else if (type.kind == VALUE_POINTER && !value)
		write_text(out, "NULL");
	else if (reads_best_in_hex(type, value))
		write_hex(out, (uint64_t)value);
	else
		write_signed(out, value);
}

void write_value(struct pen pen, struct value_type type, int64_t value)
{
	const char *error = error_code_name(value);

	if (error) {
		write_signed(pen.out, value);
		write_char(pen.out, ' ');
		pen_write(pen, COLOR_TROUBLE, error);
	} else {
		write_plain_value(pen.out, type, value);
	}
}

static void write_argument(struct pen pen, const struct argument *argument)
{
	pen_write_untrusted(pen, COLOR_ASIDE, argument->name);
	write_char(pen.out, '=');
	if (argument->string) {
		write_char(pen.out, '"');
		pen_write_untrusted(pen, COLOR_PLAIN, argument->string);
		write_text(pen.out, argument->may_be_cut ? "\"..." : "\"");
	} else if (argument->enumerator) {
		pen_write_untrusted(pen, COLOR_PLAIN, argument->enumerator);
	} else {
		write_plain_value(pen.out, argument->type, argument->value);
	}
}

void write_arguments(struct pen pen, const struct argument *arguments, size_t count)
{
	write_char(pen.out, '(');
	for (size_t i = 0; i < count; i++) {
		write_text(pen.out, i ? ", " : "");
		write_argument(pen, &arguments[i]);
	}
	write_char(pen.out, ')');
}

void json_arguments(struct json *json, const char *key, const struct argument *arguments,
		    size_t count)
{
	json_open_array(json, key);
	for (size_t i = 0; i < count; i++) {
		json_open_object(json, NULL);
		json_string(json, "name", arguments[i].name);
		json_signed(json, "value", arguments[i].value);
		json_address(json, "hex", (uint64_t)arguments[i].value);
		json_string(json, "text",
			    arguments[i].string ? arguments[i].string : arguments[i].enumerator);
		json_close_object(json);
	}
	json_close_array(json);
}
