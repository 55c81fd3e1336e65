// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What `why` says of a process that died of a signal, as plain data for the views. */
#ifndef BRANCHSNOOP_WHY_CRASH_CRASH_H
#define BRANCHSNOOP_WHY_CRASH_CRASH_H

#include "analysis/callchain.h"
#include "model/failure.h"
#include "model/fault.h"
#include "why/explain/decision_site.h"

enum crash_kind {
	CRASH_UNKNOWN,
	CRASH_BAD_CALL,
	CRASH_BAD_JUMP, /* also if nothing shows how it got there */
	CRASH_BAD_RETURN,
	CRASH_BAD_LOAD,
	CRASH_BAD_STORE,
	CRASH_BAD_ACCESS,
	CRASH_STACK_OVERFLOW,
	CRASH_DIVISION_BY_ZERO,
	CRASH_DIVISION_OVERFLOW,
	CRASH_DIVISION, /* one of those two */
	CRASH_FLOATING_POINT,
	CRASH_TRAP,
	CRASH_ILLEGAL_INSTRUCTION,
	CRASH_ABORT,
	CRASH_ASSERTION,
	CRASH_STACK_SMASHED,
	CRASH_BUFFER_OVERFLOW,
	CRASH_EXCEPTION,
	CRASH_RAISED, /* by the process itself */
	CRASH_SENT, /* by another */
	CRASH_KIND_COUNT
};

/* Where the bad value came from. */
struct provenance {
	enum value_role {
		BAD_POINTER,
		BAD_INDEX,
		BAD_DIVISOR,
		BAD_RETURN_ADDRESS,
	} role;
	enum making {
		MADE_UNSEEN,
		MADE_CONSTANT,
		MADE_BY_LOAD,
		MADE_BY_ARITHMETIC,
		MADE_BY_STORE, /* over a return address */
	} making;
	struct frame at;
	uint64_t constant;
	const char *returned_by; /* or NULL */
};

struct crash_frame {
	struct frame at; /* the call, or where the thread was */
	unsigned int count; /* more than 1 in a recursion */
};

struct crash {
	uint64_t time_ns;
	uint32_t pid, tid, sender;
	char comm[COMM_SIZE];
	int signal, code;
	bool was_handled;
	int exit_status; /* as from wait() */

	enum crash_kind kind;
	bool has_address;
	uint64_t address, pc;
	/* The instruction that faulted or branched to @address, or the call that gave up. Its site
	 * is NULL if that is not known. */
	struct frame at;
	enum refusal {
		REFUSED_NOTHING,
		REFUSED_SIGNATURE,
		REFUSED_LANDING,
	} refusal; /* why arm64 would not go to @address, though it may hold code */
	bool is_inferred; /* that was the last call, but its callee may have jumped on */
	char instruction[INSN_TEXT_SIZE]; /* or empty */
	struct frame caller; /* the program's call, if @at is in the C library */
	const char *library_function; /* that the program called, if it died inside; or NULL */
	struct provenance provenance;

	bool has_records;
	VEC(struct decision_site) checks; /* the program's own last conditionals, newest first */
	struct branch_buffer branches; /* oldest first */
	VEC(struct crash_frame) stack; /* innermost first */
};

/* Sites stay the catalog's. */
struct crash *crash_explain(const struct fault *fault);
void crash_free(struct crash *crash); /* accepts NULL */

/* True if it is known what happened where. */
static inline bool crash_is_certain(const struct crash *crash)
{
	return crash->kind != CRASH_UNKNOWN && crash->at.site && !crash->is_inferred;
}

/* True if @failure is the kernel's side of @crash. */
static inline bool crash_is_of(const struct crash *crash, const struct failure *failure)
{
	return failure->signal == crash->signal && failure->tid == crash->tid &&
	       (!crash->has_address || failure->id == crash->address);
}

#endif
