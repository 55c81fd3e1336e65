// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Logging what happens inside calls: the probes on callees and on blocks. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_CALLS_H
#define BRANCHSNOOP_SOURCE_LIVE_CALLS_H

#include "model/call.h"
#include "model/call_plan.h"
#include "source/target/resolve.h"

enum {
	MOST_ARMED = 100000,
	/* The kernel sets aside two return hooks for each function and CPU, about 100 bytes each.
	 */
	MOST_ARMED_TIMES_CPUS = 4000000,
};

struct capture_bpf;

/* A zeroed one is ready, and logs nothing. */
struct call_probes {
	struct call_plan plan;
	struct call_coverage coverage;
	size_t exit_count; /* of the points; their entries come after them */
	bool uses_multi, uses_sessions;
	VEC(uint64_t) traceable; /* if the plan arms everything */
	VEC(struct bpf_link *) links;
	VEC(int) link_fds;
};

struct call_context {
	struct machine *machine;
	struct resolver *resolver;
	struct probe_points *points; /* exits; none to log system calls */
	unsigned int depth;
};

/* Asks @planner. If calls are to be logged, adds the entry of each of the points. */
int call_probes_plan(struct call_probes *calls, struct call_planner planner,
		     struct call_context context, struct error *error);

/* Sets what is fixed at loading. */
void call_probes_prepare(const struct call_probes *calls, struct capture_bpf *bpf);

/* What the kernel refuses is left out of the coverage, with a warning. */
int call_probes_attach(struct call_probes *calls, struct capture_bpf *bpf,
		       struct call_context context, struct error *error);

void call_probes_free(struct call_probes *calls);

#endif
