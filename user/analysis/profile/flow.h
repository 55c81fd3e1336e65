// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each function's code, with how often each part ran and where each branch went. */
#ifndef BRANCHSNOOP_ANALYSIS_PROFILE_FLOW_H
#define BRANCHSNOOP_ANALYSIS_PROFILE_FLOW_H

#include "analysis/profile/ranges.h"
#include "analysis/table/listing.h"

/* Functions' bytes, copied while their machine can still be asked. A zeroed one is ready. */
struct code_copies {
	size_t ranges_seen;
	struct map by_symbol;
	struct arena memory;
};

/* Copies the functions of the ranges that @sample has just added. */
void code_copies_update(struct code_copies *copies, const struct code_ranges *ranges,
			const struct sample *sample);
void code_copies_free(struct code_copies *copies);

struct flow_exit {
	struct frame to;
	bool is_local; /* a jump within the function */
	uint8_t type; /* enum branch_type */
	uint64_t count, predictions, mispredicted;
	double mispredict_rate;
};

struct flow_line {
	uint64_t offset; /* in the function */
	const char *text; /* the instruction; NULL if the code could not be read */
	struct site *site; /* NULL unless a branch leaves or arrives here */
	bool is_conditional, is_destination;
	size_t unseen_before; /* instructions left out above this one, since no record had them */
	uint64_t ran, fell_through;
	double heat; /* @ran against the function's highest, 0 to 1 */
	struct flow_exit *exits; /* commonest first */
	size_t exit_count;
};

struct flow_function {
	struct site *site; /* any in it */
	uint64_t count; /* of the branches that left from it */
	double share;
	bool has_code;
	VEC(struct flow_line) lines; /* by offset */
	VEC(const struct table_row *) rows;
	VEC(const struct code_range *) ranges;
	VEC(struct site *) arrivals;
	VEC(struct flow_exit) exits;
};

struct flows {
	VEC(struct flow_function *) functions; /* busiest first */
	size_t left_out;
	struct arena memory;
};

/* @branches lists the branch table. Keeps the @limit busiest functions. */
void flows_take(struct flows *flows, const struct listing *branches,
		const struct code_ranges *ranges, const struct code_copies *copies, size_t limit);
void flows_free(struct flows *flows);

/* The index of the first line at or after @offset. */
size_t flow_line_at(const struct flow_function *function, uint64_t offset);

#endif
