// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Choosing how `why` watches: by branch records, by probes, or both. */
#ifndef BRANCHSNOOP_CMD_WHY_PLAN_H
#define BRANCHSNOOP_CMD_WHY_PLAN_H

#include "analysis/why/explain.h"
#include "source/live/request.h"

/* Initialise @live and @follows_callees. It serves every run of one command. */
struct why_plan {
	const struct live_request *live;
	bool follows_callees;
	VEC(struct lead) leads; /* from earlier runs; each gets block probes */
	struct graphs graphs; /* the current run's */

	/* What the last run was given. */
	struct target target; /* its name is NULL for system calls */
	bool has_records, has_probes, can_arm_many;
	bool is_notrace, target_is_probed;
};

/* A call_planner whose context is a struct why_plan. */
int plan_why(void *context, const struct call_means *means, struct call_plan *plan,
	     struct error *error);

/* One for --source probes, which needs no context. */
int plan_every_block(void *context, const struct call_means *means, struct call_plan *plan,
		     struct error *error);

/* True if @lead's function has had its block probes, or can take none. */
bool why_plan_is_exhausted(const struct why_plan *why, const struct lead *lead);

#endif
