// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Who called whom: what the caller, function and path tables share. */
#ifndef BRANCHSNOOP_ANALYSIS_TABLE_CALLS_H
#define BRANCHSNOOP_ANALYSIS_TABLE_CALLS_H

#include "analysis/table/subject.h"

static inline bool is_call_type(enum branch_type type)
{
	return type == BRANCH_CALL || type == BRANCH_IND_CALL || type == BRANCH_COND_CALL;
}

/* True for a call, and for a jump to the start of another function. */
bool enters_function(enum branch_type type, const struct site *from, const struct site *to);

/* Equal for all sites of one function. A site without a symbol is a function of its own. */
static inline uint64_t function_word(const struct site *site)
{
	return site->symbol ? (uintptr_t)site->symbol : (uintptr_t)site;
}

/* The index in @sample's stack of the frame that its target returns to. May be past the end. */
size_t caller_frame(const struct sample *sample);

/* The instruction that called @sample's target. Its site is NULL if that is not known. */
struct frame find_call_site(const struct sample *sample);

#endif
