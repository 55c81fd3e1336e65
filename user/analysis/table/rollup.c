// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/table/rollup.h"

#include "analysis/table/calls.h"
#include "analysis/table/table.h"

static void add_counts(struct counter *into, const struct counter *from)
{
	into->count += from->count;
	into->predictions += from->predictions;
	into->mispredicted += from->mispredicted;
	histogram_merge(&into->cycles, &from->cycles);
}

/* The machine that could look this site up may have gone with its file. */
static struct frame function_start(struct arena *sites, struct frame place)
{
	uint64_t offset = site_symbol_offset(place.site);
	struct site start = { .image = place.site->image,
			      .offset = place.site->offset - offset,
			      .addr = place.addr - offset,
			      .symbol = place.site->symbol,
			      .kind = place.site->kind };

	return (struct frame){ start.addr, arena_copy(sites, &start, sizeof(start)) };
}

static void add_call(struct table *table, const struct counter *branch, struct arena *sites)
{
	const struct subject *ends = &branch->subject;
	struct subject subject = { .key = { { (uintptr_t)ends->target,
					      function_word(ends->from.site),
					      function_word(ends->to.site) } },
				   .target = ends->target };

	if (!table_find(table, &subject.key)) {
		subject.from = function_start(sites, ends->from);
		subject.to = function_start(sites, ends->to);
	}
	add_counts(table_counter(table, &subject), branch);
}

static void add_type(struct table *table, const struct counter *branch)
{
	const struct subject *ends = &branch->subject;
	struct subject subject = { .key = { { (uintptr_t)ends->target, ends->type } },
				   .target = ends->target,
				   .type = ends->type };

	add_counts(table_counter(table, &subject), branch);
}

static struct counter *conditional_at(struct table *table, const struct target *target,
				      struct frame from)
{
	struct subject subject = { .key = { { (uintptr_t)target, (uintptr_t)from.site } },
				   .target = target,
				   .from = from,
				   .type = BRANCH_COND };

	return table_counter(table, &subject);
}

static void add_taken(struct table *table, const struct counter *branch, bool knows_not_taken)
{
	const struct subject *ends = &branch->subject;
	struct counter *counter = conditional_at(table, ends->target, ends->from);

	counter->subject.to = ends->to;
	counter->knows_not_taken = knows_not_taken;
	add_counts(counter, branch);
}

static void add_not_taken(struct table *table, const struct code_range *range)
{
	for (size_t i = 0; i < range->code->count; i++) {
		struct site *site = range->code->conditionals[i];
		struct counter *counter =
			conditional_at(table, range->target, (struct frame){ site->addr, site });

		counter->count += range->count;
		counter->not_taken += range->count;
		counter->knows_not_taken = true;
	}
}

static void roll_up_conditionals(struct tally *tally, const struct code_ranges *ranges)
{
	struct table *table = &tally->tables[TABLE_COND];
	bool has_code = false;

	table->ops = &cond_table;
	vec_for_each(range, &ranges->all) {
		if (!(*range)->code || !(*range)->code->is_known)
			continue;
		add_not_taken(table, *range);
		has_code = true;
	}
	vec_for_each(branch, &tally->tables[TABLE_BRANCH].counters) {
		uint8_t type = (*branch)->subject.type;

		if (type == BRANCH_COND || type == BRANCH_COND_CALL || type == BRANCH_COND_RET)
			add_taken(table, *branch, has_code);
	}
}

void tally_roll_up(struct tally *tally, const struct code_ranges *ranges, struct arena *sites)
{
	struct table *functions = &tally->tables[TABLE_FUNCTION],
		     *types = &tally->tables[TABLE_TYPE];

	functions->ops = &function_table;
	types->ops = &type_table;
	vec_for_each(branch, &tally->tables[TABLE_BRANCH].counters) {
		const struct subject *ends = &(*branch)->subject;

		add_type(types, *branch);
		if (enters_function(ends->type, ends->from.site, ends->to.site))
			add_call(functions, *branch, sites);
	}
	if (!tally->tables[TABLE_COND].ops)
		roll_up_conditionals(tally, ranges);
}

static void add_line(struct table *table, const struct counter *branch)
{
	struct counter *line = line_counter(table, branch->subject.target, branch->subject.from);
	size_t buckets = line->cycles.size;

	add_counts(line, branch);
	table->bytes += (line->cycles.size - buckets) * sizeof(*line->cycles.buckets);
}

/* Rows that were merged have no ends left to look up, so they stay merged. */
static void copy_rest(struct table *into, const struct table *from)
{
	into->rest.subject = from->rest.subject;
	add_counts(&into->rest, &from->rest);
	map_for_each(slot, &from->merged) {
		uint64_t *merged = xcalloc(1, sizeof(*merged));

		*merged = *(const uint64_t *)slot->value;
		map_put(&into->merged, slot->a, slot->b, merged);
	}
}

void tally_keep_lines(struct tally *tally)
{
	const struct table *branches = &tally->tables[TABLE_BRANCH];
	struct table *lines = &tally->tables[TABLE_LINE];

	if (lines->ops)
		return;
	*lines = (struct table){ .ops = &line_table, .raw = branches->raw, .seen = branches->seen };
	vec_for_each(branch, &branches->counters)
		add_line(lines, *branch);
	copy_rest(lines, branches);
}
