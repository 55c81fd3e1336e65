// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/profile/feedback.h"

#include "analysis/table/table.h"

/* No instruction in the binary makes these. */
static bool is_involuntary(const struct branch *branch)
{
	return branch->flags & BRANCH_TX_ABORT ||
	       (branch->type >= BRANCH_ERET && branch->type != BRANCH_NO_TX);
}

/* Not an empty slot, nor a branch of a trace whose code could not be read. */
static bool has_both_ends(const struct branch *branch)
{
	return branch->from && branch->from != MADE_UP_ADDRESS && branch->to != MADE_UP_ADDRESS;
}

static void count_branch(struct feedback_counts *counts, const struct sample *sample,
			 const struct branch *branch)
{
	while (unlikely(counts->by_edge.count <= branch->edge->id))
		vec_push(&counts->by_edge, (struct branch_count){ 0 });

	struct branch_count *counted = &counts->by_edge.at[branch->edge->id];

	if (unlikely(!counted->edge)) {
		counted->edge = branch->edge;
		binaries_find(&counts->binaries, branch->edge->from, sample);
		binaries_find(&counts->binaries, branch->edge->to, sample);
	}
	counted->count++;
	counted->mispredicted += (branch->flags & BRANCH_MISPREDICTED) != 0;
}

void feedback_counts_add(struct feedback_counts *counts, const struct sample *sample)
{
	/* SPE picks instructions evenly, so its branches are a fair profile without ranges. */
	if (!capture_has_ranges(sample->capture) && sample->capture->origin != ORIGIN_SPE) {
		counts->has_filtered = true;
		return;
	}
	for (size_t i = 0; i < sample->count; i++) {
		const struct branch *branch = &sample->branches[i];

		if (likely(branch_was_taken(branch) && !is_involuntary(branch) &&
			   has_both_ends(branch)))
			count_branch(counts, sample, branch);
	}
	code_ranges_add(&counts->ranges, sample);
}

void feedback_counts_finish(struct feedback_counts *counts)
{
	vec_for_each(counted, &counts->by_edge)
		if (counted->edge)
			binaries_find(&counts->binaries, counted->edge->from, NULL)->branches +=
				counted->count;
}

void feedback_counts_free(struct feedback_counts *counts)
{
	vec_free(&counts->by_edge);
	code_ranges_free(&counts->ranges);
	binaries_free(&counts->binaries);
}

static uint64_t number_of(struct feedback_counts *counts, const struct addressing *addressing,
			  const struct site *site)
{
	uint64_t number;

	return binaries_find(&counts->binaries, site, NULL) == addressing->binary &&
			       addressing_find(addressing, site, &number)
		       ? number
		       : OUTSIDE_BINARY;
}

static int by_address(const void *a, const void *b)
{
	const struct feedback_entry *left = a, *right = b;

	return left->from != right->from ? COMPARE(left->from, right->from)
					 : COMPARE(left->to, right->to);
}

static void sort_and_merge(struct feedback_entries *entries)
{
	size_t kept = 0;

	vec_sort(entries, by_address);
	vec_for_each(entry, entries) {
		if (!kept || by_address(entry, &entries->at[kept - 1])) {
			entries->at[kept++] = *entry;
			continue;
		}

		struct feedback_entry *same = &entries->at[kept - 1];

		same->count += entry->count;
		same->mispredicted += entry->mispredicted;
		same->entered_from_outside += entry->entered_from_outside;
	}
	entries->count = kept;
}

void feedback_take(struct feedback *feedback, struct feedback_counts *counts,
		   const struct addressing *addressing)
{
	*feedback = (struct feedback){ 0 };
	vec_for_each(counted, &counts->by_edge) {
		if (!counted->edge)
			continue;

		struct feedback_entry branch = { number_of(counts, addressing, counted->edge->from),
						 number_of(counts, addressing, counted->edge->to),
						 counted->count, counted->mispredicted, 0 };

		if (branch.from != OUTSIDE_BINARY || branch.to != OUTSIDE_BINARY)
			vec_push(&feedback->branches, branch);
	}
	vec_for_each(counted, &counts->ranges.all) {
		struct feedback_entry range = { number_of(counts, addressing, (*counted)->first),
						number_of(counts, addressing, (*counted)->last),
						(*counted)->count, 0,
						(*counted)->entered_from_outside };

		if (range.from != OUTSIDE_BINARY && range.to != OUTSIDE_BINARY)
			vec_push(&feedback->ranges, range);
	}
	sort_and_merge(&feedback->branches);
	sort_and_merge(&feedback->ranges);
}

void feedback_free(struct feedback *feedback)
{
	vec_free(&feedback->branches);
	vec_free(&feedback->ranges);
}
