// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The shape of a run of branches: where it loops, and how deep in calls each branch lies. */
#ifndef BRANCHSNOOP_ANALYSIS_OUTLINE_H
#define BRANCHSNOOP_ANALYSIS_OUTLINE_H

#include <stddef.h>

#include "base/vec.h"
#include "model/branch.h"

struct outline_step {
	struct branch branch; /* with the cycles of all its rounds, and mispredicted if any was */
	const struct branch *previous; /* the one that ran just before its first round, or NULL */
	unsigned int depth; /* 0 for the outermost function in the run */
	unsigned int rounds; /* 1 outside a loop */
};

struct outline {
	struct outline_step *at;
	size_t count, room;
};

/* Replaces @outline's steps. Without @find_shape, each branch is a step of its own at depth 0. */
enum outline_shape {
	OUTLINE_LOOPS = 1 << 0,
	OUTLINE_DEPTHS = 1 << 1, /* needs both calls and returns among the branches */
};

void outline_make(struct outline *outline, const struct branch *branches, size_t count,
		  unsigned int shape);

#endif
