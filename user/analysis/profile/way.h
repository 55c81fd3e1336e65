// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The functions through which one sample came to where it was taken. */
#ifndef BRANCHSNOOP_ANALYSIS_PROFILE_WAY_H
#define BRANCHSNOOP_ANALYSIS_PROFILE_WAY_H

#include "base/vec.h"
#include "model/sample.h"
#include "symbol/site.h"

enum {
	/* Without names no function can be told from the next, so every branch is a step. */
	MOST_NAMELESS_STEPS = 8
};

struct way_step {
	struct edge *edge;
	uint16_t flags; /* its branch's; 0 for a step that comes from the call stack */
};

/* A zeroed one is ready. */
struct way {
	const struct target *target; /* or NULL */
	struct site *end; /* where the sample was taken; NULL if that is not known */
	bool ends_in_target; /* @end's function is the target, not merely where that fired */
	VEC(struct way_step) steps; /* newest first, and each edge only once */

	uint64_t serial;
	VEC(uint64_t) last_taken; /* by edge id: the serial of the last way that had it */
};

/* Replaces @way with @sample's. Calls that have returned are left out. Where the record ends, the
 * call stack goes on, if there is one. */
void way_find(struct way *way, const struct sample *sample);
void way_free(struct way *way);

#endif
