// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where a result was decided, as plain data for the views. */
#ifndef BRANCHSNOOP_WHY_EXPLAIN_DECISION_SITE_H
#define BRANCHSNOOP_WHY_EXPLAIN_DECISION_SITE_H

#include "why/explain/statement.h"

/* Why a decision is unknown. */
enum doubt {
	DOUBT_NONE,
	DOUBT_UNREADABLE, /* the function's code */
	DOUBT_UNSEEN, /* the call was not logged */
	DOUBT_NO_FIT,
	DOUBT_AMBIGUOUS,
	DOUBT_COMPUTED, /* or loaded, at `from` */
	DOUBT_UNCONDITIONAL, /* it is an argument, or the same on every path */
	DOUBT_PATCHED, /* the same, since the kernel has patched the check out */
};

struct decision_site {
	enum decision_kind kind;
	enum doubt doubt;
	struct frame from, to; /* sites are NULL where unknown */
	struct frame operand; /* where the value that a select compares was made */
	bool is_taken;
	enum verdict select_way; /* whether a select's condition held, going by the result */
	bool returns_argument; /* which is in the register @argument */
	storage_t argument;
	bool is_conclusive; /* going this way always gives this result */
	const char *callee; /* whose result was returned, or tested; or NULL */
	bool knows_callee_result;
	int64_t callee_result;
	struct statement statement; /* of a branch or select */
};

static inline bool decision_is_check(const struct decision_site *place)
{
	return place->kind == DECIDED_BY_BRANCH || place->kind == DECIDED_BY_SELECT;
}

/* Sets @place to the check that @move of @walk makes, which is a conditional, a jump table's jump
 * or a select: its kind, its ends, and its statement with the conditions and values. The fields
 * about callees are left to the caller. @place outlives @walk and @route. */
void decision_site_read(struct decision_site *place, const struct walk *walk,
			const struct route *route, const struct move *move);
void decision_site_free(struct decision_site *place);

#endif
