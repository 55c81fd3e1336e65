// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a conditional tested, in C: the condition that held, and the values that were seen. */
#ifndef BRANCHSNOOP_ANALYSIS_CONDITION_HELD_H
#define BRANCHSNOOP_ANALYSIS_CONDITION_HELD_H

#include "analysis/condition/expr.h"
#include "symbol/source/words.h"

enum {
	MOST_HELD_PARTS = 4,
	DEEPEST_CHECK = 33 /* in inlined calls, and the function itself */
};

/* What one part of a condition was. */
struct seen_value {
	const struct expr *of;
	const struct expr *number; /* NULL if @names says it all */
	const struct expr *names; /* constants that make up the number; or NULL */
	const struct expr *origin; /* what the variable @of was set from; or NULL */
	bool is_flags; /* @of is `x & mask`, and all of the mask is set */
};

struct held_condition {
	const struct expr *expr; /* NULL if it is not certain */
	const struct expr *with_values; /* the comparison with a value for each side; or NULL */
	bool lacks_names; /* @expr has an offset where a member belongs */
	bool picks_an_error; /* it is a select between two */
	/* Which part of the check the values picked for @expr; 0 if it holds whatever they were. */
	uint32_t choice;
	const struct seen_value *values;
	size_t value_count;
	uint64_t parts[MOST_HELD_PARTS]; /* where the comparisons of @expr were made; then 0 */
};

/* Where a check stands in the source, which says what names it may use. */
struct check_scope {
	struct scope_function {
		uint64_t id; /* as in struct source_function */
		unsigned int line; /* of the check, or of the inlined call that holds it */
	} functions[DEEPEST_CHECK]; /* the outermost first */
	unsigned int function_count;
	struct site *site; /* whose blocks these are */
	const char *set_member; /* that the check before found to be set; or NULL */
	const struct source_words *words; /* of its statement; or NULL */
};

struct symbolic_trace;
struct move;

/* @move is a conditional, a select or a jump table's jump. The result lasts as long as @arena. */
struct held_condition held_condition_of(struct symbolic_trace *trace, const struct move *move,
					const struct check_scope *scope, struct arena *arena);

#endif
