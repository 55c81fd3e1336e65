// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Loading the capture programs with the settings of a run. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_PROGRAMS_H
#define BRANCHSNOOP_SOURCE_LIVE_PROGRAMS_H

#include "bpf/record.h" /* first, since the skeleton uses its types */

#include <capture.skel.h>
#include <stdbool.h>

#include "base/error.h"
#include "model/capture.h"
#include "model/target.h"
#include "source/live/calls.h"
#include "source/live/plans.h"
#include "source/live/request.h"
#include "source/target/resolve.h"

/* Loads the programs that @points may need. They stay idle until bss->enabled is set. Sets *@out
 * even on failure; free it with capture_bpf__destroy(). */
int programs_load(struct capture_bpf **out, const struct live_request *request,
		  const struct probe_points *points, const struct plans *plans,
		  const struct call_probes *calls, const struct capture *capture,
		  struct error *error);

/* Gives each CPU's first hit a snapshot to be compared with, if the filter calls for that. */
void programs_prime(const struct capture_bpf *bpf);

/* Restricts hits to the process behind @pidfd, from its next exec on, and its descendants. */
int programs_follow(struct capture_bpf *bpf, int pidfd, struct error *error);

struct bpf_program *program_for(const struct capture_bpf *bpf, enum mechanism mechanism);
struct bpf_program *program_for_syscall(const struct capture_bpf *bpf, struct syscall_event event);

#endif
