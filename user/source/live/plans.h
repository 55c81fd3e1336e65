// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each target's condition and arguments, worked out for the probes and for reading their records.
 */
#ifndef BRANCHSNOOP_SOURCE_LIVE_PLANS_H
#define BRANCHSNOOP_SOURCE_LIVE_PLANS_H

#include <stdbool.h>

#include "base/error.h"
#include "bpf/record.h"
#include "source/live/request.h"
#include "source/target/resolve.h"

/* Both arrays go by the points' numbers. A zeroed one means no condition and no arguments. */
struct plans {
	struct plan *at;
	struct signature *signatures;
	size_t count;
	unsigned int most_steps;
};

/* Takes from each point the mechanisms that cannot see the arguments that it needs. A glob's
 * matches that the condition does not fit are dropped, with a warning. */
int plans_make(struct plans *plans, const struct live_request *request, struct probe_points *points,
	       struct resolver *resolver, struct error *error);

/* Fills @out with the arguments of a hit on point @number by @via, and returns how many. Strings
 * point into @record. */
size_t plans_read_arguments(const struct plans *plans, size_t number, enum mechanism via,
			    const struct argument_record *record,
			    struct argument out[MAX_ARGUMENTS]);

void plans_free(struct plans *plans);

#endif
