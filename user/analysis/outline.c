// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/outline.h"

enum {
	LONGEST_LOOP = 16
};

static bool is_same_step(const struct branch *first, const struct branch *again)
{
	uint16_t differences =
		BRANCH_NOT_TAKEN | BRANCH_UNVERIFIED | BRANCH_IN_TX | BRANCH_TX_ABORT;

	return first->edge == again->edge && !((first->flags ^ again->flags) & differences) &&
	       !(again->flags & BRANCH_AFTER_GAP);
}

static size_t count_rounds(const struct branch *branches, size_t count, size_t length)
{
	size_t matched = length;

	while (matched < count && is_same_step(&branches[matched - length], &branches[matched]))
		matched++;
	return matched / length;
}

/* The length of the loop that starts at @branches and covers the most of them. */
static size_t find_loop(const struct branch *branches, size_t count, size_t *rounds)
{
	size_t best = 1;

	*rounds = 1;
	for (size_t length = 1; length <= LONGEST_LOOP && 2 * length <= count; length++) {
		size_t found = count_rounds(branches, count, length);

		if (found > 1 && found * length > *rounds * best) {
			best = length;
			*rounds = found;
		}
	}
	return best;
}

static void add_round(struct branch *sum, const struct branch *round)
{
	sum->cycles = (uint16_t)MIN(sum->cycles + round->cycles, UINT16_MAX);
	sum->flags |= round->flags & BRANCH_MISPREDICTED;
}

static int depth_change(const struct outline_step *step)
{
	/* With one ring recorded, a trip to the other shows only by its end, and changes nothing.
	 */
	if (step->previous && is_kernel_address(step->previous->to ^ step->branch.from))
		return 0;
	switch (step->branch.type) {
	case BRANCH_CALL:
	case BRANCH_IND_CALL:
	case BRANCH_COND_CALL:
	case BRANCH_SYSCALL:
	case BRANCH_IRQ:
	case BRANCH_FAULT_ALIGN:
	case BRANCH_FAULT_DATA:
	case BRANCH_FAULT_INST:
		return 1;
	case BRANCH_RET:
	case BRANCH_COND_RET:
	case BRANCH_SYSRET:
	case BRANCH_ERET:
		return -1;
	default:
		return 0;
	}
}

static void set_depths(struct outline *outline)
{
	int depth = 0, least = 0;

	vec_for_each(step, outline) {
		least = MIN(least, depth);
		depth += depth_change(step);
	}
	depth = -least;
	vec_for_each(step, outline) {
		step->depth = (unsigned int)depth;
		depth += depth_change(step);
	}
}

void outline_make(struct outline *outline, const struct branch *branches, size_t count,
		  unsigned int shape)
{
	outline->count = 0;
	for (size_t at = 0; at < count;) {
		size_t rounds = 1, length = shape & OUTLINE_LOOPS
						    ? find_loop(branches + at, count - at, &rounds)
						    : 1;

		for (size_t i = at; i < at + length; i++) {
			struct outline_step step = { branches[i], i ? &branches[i - 1] : NULL, 0,
						     (unsigned int)rounds };

			for (size_t round = 1; round < rounds; round++)
				add_round(&step.branch, &branches[i + round * length]);
			vec_push(outline, step);
		}
		at += length * rounds;
	}
	if (shape & OUTLINE_DEPTHS)
		set_depths(outline);
}
