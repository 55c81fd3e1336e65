// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Taking entries out of a sample: mark them, then sweep once. */
#ifndef BRANCHSNOOP_ANALYSIS_SIEVE_H
#define BRANCHSNOOP_ANALYSIS_SIEVE_H

#include <stddef.h>

#include "model/sample.h"

/* Marks the branches from @first up to, but not including, @end. */
static inline void sieve_mark(struct sample *sample, size_t first, size_t end, enum removal why)
{
	for (size_t i = first; i < end; i++) {
		sample->removed[why] += sample->branches[i].entries;
		sample->branches[i].entries = 0;
	}
}

/* Closes up the branches that are left. With @leaves_gaps, flags each that lost its predecessor. */
static inline void sieve_sweep(struct sample *sample, bool leaves_gaps)
{
	size_t kept = 0;
	uint16_t gap = 0;

	while (kept < sample->count && sample->branches[kept].entries)
		kept++;
	for (size_t i = kept; i < sample->count; i++) {
		if (!sample->branches[i].entries) {
			gap = kept && leaves_gaps ? BRANCH_AFTER_GAP : 0;
			continue;
		}
		sample->branches[kept] = sample->branches[i];
		sample->branches[kept++].flags |= gap;
		gap = 0;
	}
	sample->count = kept;
}

#endif
