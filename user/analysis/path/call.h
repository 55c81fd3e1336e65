// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A call as a tree: its events in order, of which some are calls again. */
#ifndef BRANCHSNOOP_ANALYSIS_PATH_CALL_H
#define BRANCHSNOOP_ANALYSIS_PATH_CALL_H

#include "analysis/clean.h"
#include "base/vec.h"
#include "model/sample.h"

enum call_event_kind {
	EVENT_BRANCH, /* one end is 0 where a probe took its place */
	EVENT_GAP, /* branches may be missing here */
	EVENT_LOSS, /* and so may calls and probes */
	EVENT_CALL,
	EVENT_PROBE, /* `to` is an indirect branch's target, or 0 */
	/* An exact call has one of these for each instruction that it ran, and no other events. Its
	 * type is BRANCH_UNKNOWN unless it branched, and it has a `call` if that is known too. */
	EVENT_STEP,
};

struct call_event {
	enum call_event_kind kind;
	enum branch_type type;
	uint64_t from, to;
	struct call *call;
	struct probe_values *values; /* that a probe read; or NULL. The event owns them. */
};

struct call {
	uint64_t function; /* 0 for a system call as a whole */
	uint64_t returns_to; /* 0 if the caller jumped here */
	uint64_t result; /* the register as it was */
	VEC(struct call_event) events;
	struct call *caller;
	int error_number; /* the errno that a function of a program set; or 0 */
};

/* The call that returns at @hit, which is cleaned and folded: from its log, or else from its
 * snapshot alone. @cleaner cleans the snapshots in the log. */
struct call *call_from_hit(const struct sample *hit, struct cleaner *cleaner);

/* Appends a call to @caller's events, and returns it. */
struct call *call_add_callee(struct call *caller, uint64_t function, uint64_t returns_to);

/* Equal for calls that have the same explanation. */
uint64_t call_hash(const struct call *call);
uint64_t call_hash_of_values(const struct call *call); /* which the first leaves out */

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
