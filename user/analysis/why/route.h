// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The branches that all paths of a walk have in common, which are those that certainly ran. */
#ifndef BRANCHSNOOP_ANALYSIS_WHY_ROUTE_H
#define BRANCHSNOOP_ANALYSIS_WHY_ROUTE_H

#include "analysis/why/walk.h"

struct leg {
	const struct move *move;
	uint64_t to; /* 0 if unknown */
	bool follows_gap;
};

/* A conditional, and one way that it went. */
struct turn {
	uint64_t addr;
	bool is_taken;
	bool is_certain; /* else it is only possible */
};

struct route {
	VEC(struct leg) legs; /* oldest first; conditionals that fell through too */
	VEC(struct turn) turns;
};

/* @walk has an end. The route points into it. */
void route_find(struct route *route, struct walk *walk);
void route_free(struct route *route);

/* Appends the legs whose both ends are known, as located branches. */
struct branch_buffer;
void route_branches(const struct route *route, const struct graph *graph,
		    struct branch_buffer *branches);

#endif
