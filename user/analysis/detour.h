// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding the tracer's entries by structure.
 *
 * Each probe is a detour: one edge leaves the traced code, and a later one resumes it. A snapshot
 * ends in the middle of a detour, and may hold earlier ones. This needs a filter that keeps every
 * branch. */
#ifndef BRANCHSNOOP_ANALYSIS_DETOUR_H
#define BRANCHSNOOP_ANALYSIS_DETOUR_H

#include "base/map.h"
#include "model/sample.h"

/* A zeroed one is ready. */
struct detour_finder {
	struct map tracepoint_returns; /* the addresses that tracepoints were seen to return to */
};

/* Marks, as analysis/sieve.h does, every entry that belongs to a detour. If the edge that leaves
 * the target is not in the record, that is all of them. */
void mark_detours(struct detour_finder *finder, struct sample *sample);

/* The same for a uprobe's hit, when only branches into user space are recorded. */
void mark_uprobe_returns(struct sample *sample);

void detour_finder_free(struct detour_finder *finder);

#endif
