// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a function's code alone says of its results, before any call is seen. */
#ifndef BRANCHSNOOP_ANALYSIS_WHY_FORESEE_H
#define BRANCHSNOOP_ANALYSIS_WHY_FORESEE_H

#include "analysis/why/decide.h"
#include "base/map.h"

/* All the paths of a function. */
struct foresight {
	struct evidence none;
	struct walk walk;
};

void foresight_make(struct foresight *foresight, const struct graph *graph);
void foresight_free(struct foresight *foresight);

/* True if, however the function gets to the conditional of @move, going that way gives @result. */
bool is_conclusive(const struct graph *graph, const struct move *move, struct value result);

/* If the function at @callee has but one result, marks @graph's calls of it as constants. Returns
 * whether that is news. */
bool learn_constant_callee(struct graph *graph, uint64_t callee);

#endif
