// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/trial.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "bpf/record.h"
#include "model/branch_filter.h"
#include "source/live/events.h"
#include "source/live/inspect.h"
#include "source/live/live.h"

#ifdef __aarch64__
#define SYSCALL_PREFIX "__arm64_sys_"
#else
#define SYSCALL_PREFIX "__x64_sys_"
#endif

enum {
	TRIAL_CALLS = 8,
	TRIAL_RING_BYTES = 256 << 10
};

struct trial {
	struct cleaner *cleaner;
	struct trial_result result;
};

/* One of two places that getpgid() passes in quick succession. */
static char *target_for(enum mechanism mechanism, size_t which)
{
	static const char *const functions[] = { SYSCALL_PREFIX "getpgid", "find_task_by_vpid" };
	static const char *const tracepoints[] = { "raw_syscalls:sys_enter",
						   "raw_syscalls:sys_exit" };
	const char *const *places =
		mechanism_kind(mechanism) == TARGET_TRACEPOINT ? tracepoints : functions;

	return xasprintf("%s:%s",
			 mechanism == VIA_TRACEPOINT ? "classic" : mechanism_name(mechanism),
			 places[which]);
}

static bool take_sample(void *context, struct sample *sample)
{
	struct trial *trial = context;

	clean_sample(trial->cleaner, sample);

	/* Only a full record shows all that the tracer uses up. */
	if (sample->count + sample->removed[REMOVED_TRACER] == sample->delivered)
		trial->result.tracer_entries =
			MIN(trial->result.tracer_entries, sample->removed[REMOVED_TRACER]);
	return true;
}

static void make_calls(void)
{
	pid_t self = getpid();

	for (unsigned int call = 0; call < TRIAL_CALLS; call++) {
		/* Pushes the previous call's probe out of the record. */
		for (volatile unsigned int i = 0; i < MAX_ENTRIES; i++)
			;
		getpgid(self);
	}
}

static int run_trial(struct trial *trial, struct machine *machine, enum mechanism mechanism,
		     uint64_t filter, struct error *error)
{
	char *targets[] = { target_for(mechanism, 0), target_for(mechanism, 1) };
	struct live_request request = {
		.targets = (const char *const *)targets,
		/* The second probe's snapshots show how the first one ends. */
		.target_count = trial->cleaner->is_learning ? 2 : 1,
		.tasks.pids = { 1, { (uint32_t)getpid() } },
		.source = SOURCE_LBR,
		.branch_filter = filter,
		.ring_bytes = TRIAL_RING_BYTES,
		.is_trial = true,
	};
	struct source *source;
	int result = live_open(&source, &request, machine, error);

	if (!result) {
		result = live_start(source, error);
		make_calls();
		source->ops->finish(source, (struct sink){ take_sample, trial });
		trial->result.can = source->capture.can;
		source->ops->close(source);
	}
	free(targets[0]);
	free(targets[1]);
	return result;
}

int trial_mechanism(struct machine *machine, enum mechanism mechanism, struct trial_result *result,
		    struct error *error)
{
	struct cleaner cleaner = { 0 };
	struct trial trial = { &cleaner, { .tracer_entries = UINT_MAX } };
	int code = run_trial(&trial, machine, mechanism, PERF_SAMPLE_BRANCH_ANY, error);

	cleaner_free(&cleaner);
	*result = trial.result;
	if (!code && result->tracer_entries == UINT_MAX)
		return fail(error, "%s attached, but gave no usable snapshot",
			    mechanism_name(mechanism));
	return code;
}

int trial_footprint(struct machine *machine, enum mechanism mechanism, struct cleaner *cleaner,
		    struct error *error)
{
	/* A long detour fills the hardware; leaving out all but calls and returns reaches its
	 * start. */
	static const uint64_t filters[] = {
		PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL,
		PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
			PERF_SAMPLE_BRANCH_KERNEL,
	};
	struct trial trial = { .cleaner = cleaner };
	int code = 0;

	cleaner->is_learning = true;
	for (size_t i = 0; i < ARRAY_SIZE(filters) && !code; i++)
		code = run_trial(&trial, machine, mechanism, filters[i], error);
	cleaner->is_learning = false;
	return code;
}

int trial_snapshots(struct capabilities *can, struct error *error)
{
	struct branch_events *events;

	can->filter = branch_filter_complete(0, FILTER_BOTH_RINGS);
	struct perf_event_attr attr = snapshot_event(can->filter);

	if (branch_events_open(&events, &attr, NULL, error))
		return -1;

	int result = inspect_snapshot(can, error);

	branch_events_close(events);
	return result;
}
