// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A call as a tree: its clues in order, of which some are calls again. */
#ifndef BRANCHSNOOP_ANALYSIS_WHY_CALL_H
#define BRANCHSNOOP_ANALYSIS_WHY_CALL_H

#include "base/vec.h"
#include "model/sample.h"

enum clue_kind {
	CLUE_BRANCH, /* one end is 0 where a probe took its place */
	CLUE_BREAK, /* branches may be missing here */
	CLUE_LOSS, /* and so may calls and probes */
	CLUE_CALL,
	CLUE_PROBE, /* `to` is an indirect branch's target, or 0 */
};

struct clue {
	enum clue_kind kind;
	enum branch_type type;
	uint64_t from, to;
	struct call *call;
};

struct call {
	uint64_t function; /* 0 for a system call as a whole */
	uint64_t returns_to; /* 0 if the caller jumped here; a system call's number */
	uint64_t result; /* the register as it was */
	VEC(struct clue) clues;
	struct call *caller;
};

/* A zeroed one is ready. */
struct call_builder {
	struct call *root, *open;
};

/* Takes a cleaned and folded @sample. Returns the call that it completes, or NULL. An exit
 * snapshot without an event is a whole call. The call lasts until the next sample. */
const struct call *call_builder_add(struct call_builder *builder, const struct sample *sample);

void call_builder_free(struct call_builder *builder);

/* Equal for calls that have the same explanation. */
uint64_t call_hash(const struct call *call);

struct call *call_copy(const struct call *call);
void call_free(struct call *call); /* accepts NULL */

static inline bool is_errno(int64_t result)
{
	return (int32_t)result < 0 && (int32_t)result >= -4095;
}

/* True for the results that programs test for: errors, 0 and 1. */
static inline bool is_telling_result(uint64_t raw)
{
	return (int32_t)raw >= -4095 && (int32_t)raw <= 1;
}

#endif
