// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A row for each pair of ends. */
#include "analysis/table/table.h"

static bool add(struct table *table, const struct sample *sample)
{
	const struct target *target = sample->target;
	bool seen = false;

	for (size_t i = 0; i < sample->count; i++) {
		const struct branch *branch = &sample->branches[i];

		if (unlikely(!branch_was_taken(branch)))
			continue;
		table_count(table, table_edge_counter(table, target, branch), branch);
		seen = true;
	}
	return seen;
}

const struct table_ops branch_table = { .add = add };
