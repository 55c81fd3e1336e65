// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/footprint.h"

#include "analysis/sieve.h"
#include "symbol/role.h"

static bool proves_tracer(const struct branch *branch)
{
	return is_tracer_code(branch->edge->from) || is_tracer_code(branch->edge->to);
}

static void learn_site(struct footprint *footprint, struct site *site)
{
	if (site->symbol && site_role(site) == ROLE_PLAIN)
		map_put(&footprint->functions, (uintptr_t)site->symbol, 0, footprint);
}

void footprint_learn(struct footprint *footprint, const struct sample *sample)
{
	for (size_t i = 1; i < sample->count; i++) {
		const struct branch *branch = &sample->branches[i];

		/* Between two of the tracer's entries lies the tracer's code. */
		if (!branch->entries && !branch[-1].entries &&
		    branch->edge->from->symbol == branch[-1].edge->to->symbol)
			learn_site(footprint, branch->edge->from);
	}
	if (sample->count && !sample->branches[sample->count - 1].entries)
		learn_site(footprint, sample->branches[sample->count - 1].edge->to);
}

static bool is_in_footprint(const struct footprint *footprint, struct site *site)
{
	return is_tracer_code(site) || site_role(site) == ROLE_THUNK ||
	       map_get(&footprint->functions, (uintptr_t)site->symbol, 0);
}

static bool may_be_tracer(const struct footprint *footprint, const struct branch *branch)
{
	return proves_tracer(branch) || (is_in_footprint(footprint, branch->edge->from) &&
					 is_in_footprint(footprint, branch->edge->to));
}

void mark_footprint(const struct footprint *footprint, struct sample *sample)
{
	const struct branch *branches = sample->branches;
	size_t end = sample->count, start;

	while (end > 0 && may_be_tracer(footprint, &branches[end - 1]))
		end--;
	sieve_mark(sample, end, sample->count, REMOVED_TRACER);

	/* Where an earlier detour began cannot be told, so all that is older goes with it. */
	for (start = end; start > 0 && !proves_tracer(&branches[start - 1]);)
		start--;
	while (start > 0 && start < end && may_be_tracer(footprint, &branches[start]))
		start++;
	sieve_mark(sample, 0, start, REMOVED_TRACER);
}

void footprint_free(struct footprint *footprint)
{
	map_free(&footprint->functions);
}
