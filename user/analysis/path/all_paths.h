// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a function's code alone says of its results, before any call is seen. */
#ifndef BRANCHSNOOP_ANALYSIS_PATH_ALL_PATHS_H
#define BRANCHSNOOP_ANALYSIS_PATH_ALL_PATHS_H

#include "analysis/path/walk.h"
#include "base/map.h"

/* All the paths of a function. */
struct all_paths {
	struct evidence none;
	struct walk walk;
};

void all_paths_make(struct all_paths *all_paths, const struct graph *graph);
void all_paths_free(struct all_paths *all_paths);

/* True if, however the function gets to the conditional of @move, going that way gives @result. */
bool is_conclusive(const struct graph *graph, const struct move *move, struct value result);

/* True if code that nothing leads to could give another @result. The kernel has then patched a
 * check into a nop or a jump, for a static key or a feature of the CPU. */
bool has_patched_check(const struct graph *graph, struct value result);

/* If the function at @callee has but one result, marks @graph's calls of it as constants. Returns
 * whether that is news. */
bool learn_constant_callee(struct graph *graph, uint64_t callee);

#endif
