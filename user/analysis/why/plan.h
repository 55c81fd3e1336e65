// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Choosing what to probe inside a function. */
#ifndef BRANCHSNOOP_ANALYSIS_WHY_PLAN_H
#define BRANCHSNOOP_ANALYSIS_WHY_PLAN_H

#include "analysis/why/state.h"
#include "code/graphs.h"
#include "model/call_plan.h"

/* The instructions of one function that may decide a result. */
struct suspects {
	struct graph *graph;
	VEC(const struct vertex *) rivals; /* one that is alone with its result needs no evidence */
};

/* Adds those for @result; a result of 0 bytes stands for every error. */
void suspects_add(struct suspects *suspects, struct value result);
void suspects_free(struct suspects *suspects);

struct reach {
	struct graphs *graphs;
	unsigned int entries; /* that a snapshot has for the traced code */
	bool logs_callees; /* each of which takes a snapshot */
};

/* True if on every path a snapshot comes soon enough after each rival to show it. */
bool records_reach(const struct suspects *suspects, struct reach reach);

/* Each returns how many blocks it had to leave out, because of MOST_BLOCK_PROBES. */
size_t plan_rival_blocks(struct call_plan *plan, const struct suspects *suspects,
			 struct reach reach);
size_t plan_all_blocks(struct call_plan *plan, const struct graph *graph);

/* Arms whatever @graph's function may call, however deep. */
void plan_callees(struct call_plan *plan, struct graphs *graphs, const struct graph *graph);

size_t graph_block_count(const struct graph *graph);

#endif
