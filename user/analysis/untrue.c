// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/untrue.h"

#include "analysis/sieve.h"
#include "model/branch_filter.h"

/* More code than this without one taken branch is taken for a break in the record. */
enum {
	LONGEST_STRAIGHT_RUN = 16 * 1024
};

static void remove_void_entries(struct sample *sample)
{

	bool found = false;

	for (size_t i = 0; i < sample->count; i++) {
		const struct branch *branch = &sample->branches[i];

		if (branch->from && branch->speculation != SPECULATION_WRONG_PATH)
			continue;
		sieve_mark(sample, i, i + 1, branch->from ? REMOVED_WRONG_PATH : REMOVED_EMPTY);
		found = true;
	}
	if (found)
		sieve_sweep(sample, false);
}

static bool can_follow(const struct branch *older, const struct branch *newer, uint64_t filter)
{
	uint64_t ring = is_kernel_address(newer->from) ? PERF_SAMPLE_BRANCH_KERNEL
						       : PERF_SAMPLE_BRANCH_USER;

	return !(filter & ring) || newer->from - older->to < LONGEST_STRAIGHT_RUN;
}

/* When the hardware is not full, a snapshot goes on with entries of earlier snapshots, unmarked.
 * Returns how many of the oldest entries do not lead up to the newest. */
static size_t count_leftovers(const struct sample *sample)
{
	uint64_t filter = sample->capture->can.filter;

	if (sample->flags & SAMPLE_NOT_RECORDING)
		return sample->count;
	if (!branch_filter_keeps_all(filter))
		return 0;
	for (size_t i = sample->count; i > 1; i--)
		if (!can_follow(&sample->branches[i - 2], &sample->branches[i - 1], filter))
			return i - 1;
	return 0;
}

void remove_untrue_entries(struct sample *sample)
{
	remove_void_entries(sample);
	if (!(sample->flags & SAMPLE_IS_SNAPSHOT))
		return;

	size_t leftovers = count_leftovers(sample);

	sample->removed[REMOVED_STALE] += (uint32_t)leftovers;
	sample->branches += leftovers;
	sample->count -= leftovers;
}
