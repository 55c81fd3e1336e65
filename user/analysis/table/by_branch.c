// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A row for each pair of ends. */
#include "analysis/table/table.h"

enum {
	AT_ONCE = 32
};

/* Finding all the counters before any is written lets their cache misses overlap. */
static bool add_some(struct table *table, const struct target *target,
		     const struct branch *branches, size_t count)
{
	struct counter *counters[AT_ONCE];
	bool seen = false;

	for (size_t i = 0; i < count; i++) {
		counters[i] = likely(branch_was_taken(&branches[i]))
				      ? table_edge_counter(table, target, &branches[i])
				      : NULL;
		__builtin_prefetch(counters[i], 1);
	}
	for (size_t i = 0; i < count; i++) {
		if (unlikely(!counters[i]))
			continue;
		table_count(table, counters[i], &branches[i]);
		seen = true;
	}
	return seen;
}

static bool add(struct table *table, const struct sample *sample)
{
	bool seen = false;

	for (size_t i = 0; i < sample->count; i += AT_ONCE)
		seen |= add_some(table, sample->target, &sample->branches[i],
				 MIN(sample->count - i, (size_t)AT_ONCE));
	return seen;
}

const struct table_ops branch_table = { .add = add };
