// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/sheet/column.h"

#include <strings.h>

#include "base/bits.h"

#define REST_LABEL "(rare rows, merged)"

#include "symbol/lines.h"

static struct cell count_if(bool known, uint64_t count)
{
	return (struct cell){ .kind = known ? CELL_COUNT : CELL_ABSENT, .count = count };
}

static struct cell rate_if(bool known, double rate)
{
	return (struct cell){ .kind = known ? CELL_RATE : CELL_ABSENT, .real = rate };
}

static struct cell name_cell(const char *name)
{
	return (struct cell){ .kind = name ? CELL_NAME : CELL_ABSENT, .name = name };
}

static struct cell label_cell(const char *label)
{
	return (struct cell){ .kind = CELL_LABEL, .name = label };
}

static struct cell place_cell(const struct frame *place)
{
	return (struct cell){ .kind = place->site ? CELL_PLACE : CELL_ABSENT,
			      .count = 1,
			      .frames = place };
}

static struct cell read_count(const struct table_row *row)
{
	return count_if(true, row->count);
}

static struct cell read_share(const struct table_row *row)
{
	return rate_if(true, row->share);
}

static struct cell read_site_count(const struct table_row *row)
{
	return count_if(!row->subject.is_rest, row->whole);
}

static struct cell read_taken(const struct table_row *row)
{
	return count_if(true, row->taken);
}

static struct cell read_not_taken(const struct table_row *row)
{
	return count_if(row->knows_not_taken, row->not_taken);
}

static struct cell read_taken_rate(const struct table_row *row)
{
	return rate_if(row->knows_not_taken, row->taken_rate);
}

static struct cell read_mispredicted(const struct table_row *row)
{
	return count_if(row->predictions, row->mispredicted);
}

static struct cell read_mispredict_rate(const struct table_row *row)
{
	return rate_if(row->predictions, row->mispredict_rate);
}

static struct cell read_cycles_mean(const struct table_row *row)
{
	return (struct cell){ .kind = row->timed ? CELL_MEAN : CELL_ABSENT,
			      .real = row->cycles_mean };
}

static struct cell read_cycles_p50(const struct table_row *row)
{
	return count_if(row->timed, row->cycles_p50);
}

static struct cell read_cycles_p99(const struct table_row *row)
{
	return count_if(row->timed, row->cycles_p99);
}

static struct cell read_cycles_least(const struct table_row *row)
{
	return count_if(true, row->cycles_least);
}

static struct cell read_cycles_most(const struct table_row *row)
{
	return count_if(true, row->cycles_most);
}

static struct cell read_target(const struct table_row *row)
{
	return name_cell(row->subject.target ? row->subject.target->name : NULL);
}

static struct cell read_type(const struct table_row *row)
{
	return name_cell(branch_type_name(row->subject.type));
}

static struct cell read_type_or_label(const struct table_row *row)
{
	if (branch_type_name(row->subject.type))
		return read_type(row);
	return label_cell(row->subject.is_rest ? REST_LABEL : "(unknown)");
}

static struct cell read_from(const struct table_row *row)
{
	if (row->subject.from.site)
		return place_cell(&row->subject.from);
	return label_cell(row->subject.is_rest ? REST_LABEL : "(unknown)");
}

static struct cell read_line(const struct table_row *row)
{
	struct cell cell = read_from(row);

	if (cell.kind == CELL_PLACE)
		cell.kind = CELL_LINE;
	return cell;
}

static struct cell read_function(const struct table_row *row)
{
	struct site *site = row->subject.from.site;
	const struct source_place *source = site ? site_source(site) : NULL;

	if (source && source->inlined_count)
		return name_cell(source->inlined[0].function);
	return name_cell(site && site->symbol ? site->symbol->name : NULL);
}

static struct cell read_to(const struct table_row *row)
{
	return place_cell(&row->subject.to);
}

static struct cell read_stack(const struct table_row *row)
{
	return (struct cell){ .kind = row->subject.stack_depth ? CELL_STACK : CELL_ABSENT,
			      .count = row->subject.stack_depth,
			      .frames = row->subject.stack };
}

enum {
	BRANCH = BIT(TABLE_BRANCH),
	CALLER = BIT(TABLE_CALLER),
	FUNCTION = BIT(TABLE_FUNCTION),
	PATH = BIT(TABLE_PATH),
	INDIRECT = BIT(TABLE_INDIRECT),
	COND = BIT(TABLE_COND),
	TYPE = BIT(TABLE_TYPE),
	LINE = BIT(TABLE_LINE),
	CYCLES = BIT(ROWS_OF_CYCLES),
	STEPS = BIT(ROWS_OF_STEPS),
	TABLES = BIT(TABLE_KIND_COUNT) - 1,
	PREDICTED = BRANCH | FUNCTION | INDIRECT | TYPE | LINE,
	NUMBER = COLUMN_IS_NUMBER,
};

static const struct column columns[] = {
	{ "count", "COUNT", TABLES | CYCLES, NUMBER, read_count },
	{ "share", "SHARE", TABLES | CYCLES, NUMBER, read_share },
	{ "site_count", "OF", INDIRECT, NUMBER | COLUMN_JSON_ONLY, read_site_count },
	{ "taken", "TAKEN", COND, NUMBER, read_taken },
	{ "not_taken", "NOT", COND, NUMBER, read_not_taken },
	{ "taken_rate", "TAKEN%", COND, NUMBER, read_taken_rate },
	{ "mispredicted", "MISSES", PREDICTED | COND, NUMBER | COLUMN_JSON_ONLY,
	  read_mispredicted },
	{ "mispredict_rate", "MISS%", PREDICTED | COND, NUMBER, read_mispredict_rate },
	{ "cycles_mean", "CYCLES", BRANCH | TYPE | LINE, NUMBER, read_cycles_mean },
	{ "cycles_p50", "P50", BRANCH | TYPE, NUMBER, read_cycles_p50 },
	{ "cycles_p99", "P99", BRANCH | TYPE, NUMBER, read_cycles_p99 },
	{ "cycles_least", "CYCLES", CYCLES, NUMBER, read_cycles_least },
	{ "cycles_most", "UP TO", CYCLES, NUMBER, read_cycles_most },
	{ "target", "TARGET", TABLES, COLUMN_IS_TARGET, read_target },
	{ "type", "TYPE", BRANCH | INDIRECT | STEPS, 0, read_type },
	{ "type", "TYPE", TYPE, 0, read_type_or_label },
	{ "from", "FROM", BRANCH | INDIRECT | COND | STEPS, 0, read_from },
	{ "from", "CALLER", CALLER | FUNCTION, 0, read_from },
	{ "from", "PATH", PATH, COLUMN_IS_TREE, read_from },
	{ "from", "LINE", LINE, 0, read_line },
	{ "function", "FUNCTION", LINE, 0, read_function },
	{ "to", "TO", BRANCH | INDIRECT | COND | STEPS, 0, read_to },
	{ "to", "CALLEE", FUNCTION, 0, read_to },
	{ "stack", "STACK", CALLER, COLUMN_IS_STACK, read_stack },
};

const struct column *column_next(unsigned int rows_of, const struct column *column)
{
	for (column = column ? column + 1 : columns; column < columns + ARRAY_SIZE(columns);
	     column++)
		if (column->rows_of & BIT(rows_of))
			return column;
	return NULL;
}

const struct column *column_find(unsigned int rows_of, const char *key)
{
	column_for_each(column, rows_of) {
		if (key && strcasecmp(key, column->key) == 0)
			return column;
	}
	return NULL;
}
