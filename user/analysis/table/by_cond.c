// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A row for each conditional: how often it was taken, and how often it fell through. */
#include "analysis/table/table.h"
#include "code/code.h"
#include "model/branch_filter.h"

static bool is_conditional(const struct branch *branch)
{
	return branch->type == BRANCH_COND || branch->type == BRANCH_COND_CALL ||
	       branch->type == BRANCH_COND_RET;
}

static struct counter *site_counter(struct table *table, const struct sample *sample,
				    struct frame from)
{
	struct subject subject = { .key = { { (uintptr_t)sample->target,
					      table_word(table, from) } },
				   .target = sample->target,
				   .from = from,
				   .type = BRANCH_COND };

	return table_counter(table, &subject);
}

static void count_not_taken(struct table *table, const struct sample *sample, struct frame from)
{
	struct counter *counter = site_counter(table, sample, from);

	counter->count++;
	counter->not_taken++;
	counter->knows_not_taken = true;
}

static void count_taken(struct table *table, const struct sample *sample,
			const struct branch *branch)
{
	struct counter *counter = site_counter(table, sample, branch_from(branch));

	if (!counter->subject.to.site)
		counter->subject.to = branch_to(branch);
	table_count(table, counter, branch);
}

static bool add(struct table *table, const struct sample *sample)
{
	bool seen = false;

	for (size_t i = 0; i < sample->count; i++) {
		const struct branch *branch = &sample->branches[i];

		if (branch->flags & BRANCH_UNVERIFIED)
			continue;
		if (branch->flags & BRANCH_NOT_TAKEN)
			count_not_taken(table, sample, branch_from(branch));
		else if (is_conditional(branch))
			count_taken(table, sample, branch);
		else
			continue;
		seen = true;
	}
	return seen;
}

const struct table_ops cond_table = { .add = add };
