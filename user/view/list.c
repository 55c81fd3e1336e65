// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/list.h"

#include <stdio.h>

#include "base/bits.h"
#include "base/text.h"
#include "model/target.h"
#include "view/json.h"

enum {
	MAX_NAME_COLUMN = 44, /* one very long name should not push every row aside */
	LABEL_SIZE = 1024,
};

/* "name [module]", which is also how to spell the target. Returns its length. */
static size_t format_label(char label[LABEL_SIZE], const struct list_row *row)
{
	char module[LABEL_SIZE / 4];
	size_t length = text_escape(label, LABEL_SIZE / 2, row->name);

	if (!row->module || text_equal(row->kind, "tracepoint"))
		return length;
	text_escape(module, sizeof(module), row->module);
	return length + (size_t)snprintf(label + length, LABEL_SIZE - length, " [%s]", module);
}

void list_write_text(struct writer *out, const struct list_row *rows, size_t count)
{
	char label[LABEL_SIZE];
	size_t column = 0;

	for (size_t i = 0; i < count && column < MAX_NAME_COLUMN; i++) {
		size_t length = format_label(label, &rows[i]);

		column = MAX(column, MIN(length, MAX_NAME_COLUMN));
	}
	for (size_t i = 0; i < count; i++) {
		size_t length = format_label(label, &rows[i]);

		write_text(out, label);
		write_spaces(out, 1 + column - MIN(length, column));
		for (enum mechanism via = 0; via < MECHANISM_COUNT; via++) {
			if (rows[i].mechanisms & BIT(via)) {
				write_char(out, ' ');
				write_text(out, mechanism_name(via));
			}
		}
		write_char(out, '\n');
	}
}

static void write_row(struct json *json, const struct list_row *row)
{
	json_open_object(json, NULL);
	json_string(json, "name", row->name);
	json_string(json, "kind", row->kind);
	json_string(json, "module", row->module ? row->module : "kernel");
	if (row->addr)
		json_address(json, "addr", row->addr);
	else
		json_null(json, "addr");
	json_open_array(json, "mechanisms");
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++)
		if (row->mechanisms & BIT(via))
			json_string(json, NULL, mechanism_name(via));
	json_close_array(json);
	json_close_object(json);
}

void list_write_json(struct writer *out, const struct list_row *rows, size_t count)
{
	struct json json = { .out = out };

	json_open_object(&json, NULL);
	json_unsigned(&json, "schema", 1);
	json_open_array(&json, "targets");
	for (size_t i = 0; i < count; i++)
		write_row(&json, &rows[i]);
	json_close_array(&json);
	json_close_object(&json);
	json_end_line(&json);
}
