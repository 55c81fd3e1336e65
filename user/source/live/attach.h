// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Attaching the capture programs. Everything is held by descriptors, so that the kernel detaches
 * it however we exit. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_ATTACH_H
#define BRANCHSNOOP_SOURCE_LIVE_ATTACH_H

#include <stdint.h>

#include "base/error.h"
#include "source/live/breakpoints.h"
#include "source/live/programs.h"
#include "source/target/resolve.h"

struct attachments;

struct attach_context {
	const struct capture_bpf *bpf;
	struct probe_points *points;
	struct resolver *resolver;
	struct breakpoints *breakpoints;
	bool prefers_breakpoints; /* else they serve only where nothing else does */
};

/* Attaches to each point by the best of its mechanisms that works, and sets its target's `via`.
 * Hits carry the point's index. A glob's matches that cannot be probed are left out, with a
 * warning, and their `mechanisms` becomes 0. Sets *@out even on failure. */
int attach_points(struct attachments **out, struct attach_context context, struct error *error);

/* Moves each target that a CPU hits more than @per_second times a second from its breakpoints to a
 * probe, unless the user chose the breakpoint. */
void attachments_relieve(struct attachments *attachments, uint64_t per_second);

/* Waits a moment for the kernel to turn kprobes inside functions from breakpoints into jumps. */
void attachments_settle(const struct attachments *attachments, const struct machine *machine);

/* How often the kernel skipped one of the programs because it was already running one. */
uint64_t attachments_missed(const struct attachments *attachments);

void attachments_free(struct attachments *attachments); /* accepts NULL */

#endif
