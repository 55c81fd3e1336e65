// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "source/live/programs.h"

#include <assert.h>
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/bits.h"
#include "base/log.h"
#include "base/text.h"
#include "model/branch_filter.h"
#include "source/live/diagnose.h"
#include "source/live/readers.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

static_assert((int)MAX_FILTER_IDS == MAX_TASK_IDS && (int)MAX_FILTER_CPUS == MAX_CPUS,
	      "the programs have room for every filter");

struct bpf_program *program_for(const struct capture_bpf *bpf, enum mechanism mechanism)
{
	struct bpf_program *const programs[MECHANISM_COUNT] = {
		[VIA_BREAKPOINT] = bpf->progs.bsnoop_break,
		[VIA_RETURN_BREAKPOINT] = bpf->progs.bsnoop_break,
		[VIA_WATCH] = bpf->progs.bsnoop_break,
		[VIA_FENTRY] = bpf->progs.bsnoop_fentry,
		[VIA_KPROBE_MULTI] = bpf->progs.bsnoop_multi,
		[VIA_KPROBE] = bpf->progs.bsnoop_kprobe,
		[VIA_FEXIT] = bpf->progs.bsnoop_fexit,
		[VIA_KRETPROBE_MULTI] = bpf->progs.bsnoop_retmulti,
		[VIA_KRETPROBE] = bpf->progs.bsnoop_kret,
		[VIA_TP_BTF] = bpf->progs.bsnoop_tp_btf,
		[VIA_RAW_TRACEPOINT] = bpf->progs.bsnoop_raw_tp,
		[VIA_TRACEPOINT] = bpf->progs.bsnoop_tp,
		[VIA_UPROBE] = bpf->progs.bsnoop_uprobe,
	};

	return programs[mechanism];
}

struct bpf_program *program_for_syscall(const struct capture_bpf *bpf, struct syscall_event event)
{
	return event.at_exit ? bpf->progs.bsnoop_sysexit : bpf->progs.bsnoop_sysenter;
}

static void copy_ids(struct id_list *list, const struct task_ids *ids)
{
	list->count = ids->count;
	memcpy(list->ids, ids->at, sizeof(list->ids));
}

static void ignore_ourselves(struct id_list *ignored, const struct live_request *request)
{
	const struct task_filter *tasks = &request->tasks;
	struct task_ids pids = { 1, { (uint32_t)getpid() } };

	/* Whoever names tasks gets them, even if they read our output. */
	if (!request->command && !tasks->pids.count && !tasks->tids.count && !tasks->comm)
		find_output_readers(request->output_fd, &pids);
	for (unsigned int i = 1; i < pids.count; i++)
		log_debug("ignoring process %u, which carries our output", pids.at[i]);
	copy_ids(ignored, &pids);
}

static void choose_settings(struct settings *settings, const struct live_request *request,
			    enum origin origin)
{
	const struct task_filter *tasks = &request->tasks;

	settings->want_branches = origin == ORIGIN_LBR;
	settings->frames = request->want_stack || origin == ORIGIN_CALLCHAIN ? MAX_FRAMES
			   : request->want_caller && request->target_count   ? CALLER_FRAMES
									     : 0;
	settings->want_arguments = request->want_arguments;
	settings->every = request->every;
	settings->max_rate = request->max_rate;
	settings->only_command = request->command != NULL;
	settings->only_cgroup = tasks->cgroup != NULL;
	settings->only_comm = tasks->comm != NULL;
	settings->only_cpus = tasks->has_cpus;
	copy_ids(&settings->pids, &tasks->pids);
	copy_ids(&settings->tids, &tasks->tids);
	memcpy(settings->cpus, tasks->cpus.words, sizeof(settings->cpus));
	if (tasks->comm)
		memcpy(settings->comm, tasks->comm,
		       strnlen(tasks->comm, sizeof(settings->comm) - 1));
	if (!request->is_trial && !request_samples(request))
		ignore_ourselves(&settings->ignored_pids, request);
}

/* Where every kernel branch is recorded, a leftover gives itself away by not leading on. */
static void describe_hardware(struct settings *settings, const struct capabilities *can)
{
	bool is_continuous =
		branch_filter_keeps_all(can->filter) && can->filter & PERF_SAMPLE_BRANCH_KERNEL;

	settings->cpu_count = (__u32)MIN(MAX(libbpf_num_possible_cpus(), 1), MAX_FILTER_CPUS);
	settings->depth = can->depth;
	settings->compares_snapshots = settings->want_branches && !is_continuous;
	settings->returns_pop = can->filter & PERF_SAMPLE_BRANCH_CALL_STACK;
}

static bool is_in_pid_namespace(void)
{
	char name[32] = "";

	/* The machine's own namespace has this number on every kernel. */
	return readlink("/proc/self/ns/pid", name, sizeof(name) - 1) < 0 ||
	       !text_equal(name, "pid:[4026531836]");
}

static void choose_programs(struct capture_bpf *bpf, const struct live_request *request,
			    const struct probe_points *points)
{
	struct settings *settings = &bpf->rodata->settings;

	settings->compares_snapshots &= points->count != 0;
	vec_for_each(point, points) {
		for (enum mechanism via = 0; via < MECHANISM_COUNT; via++)
			if (point->mechanisms & BIT(via))
				bpf_program__set_autoload(program_for(bpf, via), true);
		if (point->syscall.present)
			bpf_program__set_autoload(program_for_syscall(bpf, point->syscall), true);
	}
	bpf_program__set_autoload(bpf->progs.bsnoop_restart,
				  settings->want_branches &&
					  bpf_program__autoload(bpf->progs.bsnoop_uprobe));
	bpf_program__set_autoload(bpf->progs.bsnoop_sample, request_samples(request));
	bpf_program__set_autoload(bpf->progs.bsnoop_site,
				  request->target_count && request->want_indirect_sites);
	bpf_program__set_autoload(bpf->progs.bsnoop_home, is_in_pid_namespace());
	bpf_program__set_autoload(bpf->progs.bsnoop_fork, request->command != NULL);
	bpf_program__set_autoload(bpf->progs.bsnoop_exec, request->command != NULL);
	bpf_program__set_autoload(bpf->progs.bsnoop_prime, settings->compares_snapshots);
	settings->has_breakpoints = bpf_program__autoload(bpf->progs.bsnoop_break);
	bpf_map__set_max_entries(bpf->maps.breakpoint_events,
				 MAX_BREAKPOINTS * settings->cpu_count);
	bpf_map__set_max_entries(bpf->maps.ring, request->ring_bytes);
}

static void make_room_for_plans(struct capture_bpf *bpf, const struct plans *plans)
{
	bpf->rodata->settings.has_plans = plans->count != 0;
	bpf->rodata->settings.most_steps = plans->most_steps;
	bpf_map__set_max_entries(bpf->maps.plans, (__u32)MAX(plans->count, 1));
}

static int store_plans(struct capture_bpf *bpf, const struct plans *plans, struct error *error)
{
	for (__u32 i = 0; i < plans->count; i++)
		if (bpf_map_update_elem(bpf_map__fd(bpf->maps.plans), &i, &plans->at[i], BPF_ANY))
			return fail_errno(error, errno, "cannot hand the condition to the probes");
	return 0;
}

static int find_pid_namespace(struct capture_bpf *bpf, struct error *error)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);
	struct bpf_program *program = bpf->progs.bsnoop_home;

	if (bpf_program__autoload(program) &&
	    bpf_prog_test_run_opts(bpf_program__fd(program), &options))
		return fail_errno(error, errno, "cannot find our PID namespace");
	return 0;
}

/* Like perf, takes a name below the cgroup root. A full path works too. */
static int set_cgroup(struct capture_bpf *bpf, const char *name, struct error *error)
{
	char *path = xasprintf("%s%s", text_starts(name, CGROUP_ROOT) ? "" : CGROUP_ROOT "/", name);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int result = fd < 0 ? -1
			    : bpf_map_update_elem(bpf_map__fd(bpf->maps.cgroup), &(__u32){ 0 }, &fd,
						  BPF_ANY);

	if (result) {
		fail_errno(error, errno, "cannot filter by cgroup '%s'", path);
		result = error_fix(
			error,
			"name a cgroup of the version 2 hierarchy, as the 0:: line of /proc/PID/cgroup does");
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return result;
}

int programs_load(struct capture_bpf **out, const struct live_request *request,
		  const struct probe_points *points, const struct plans *plans,
		  const struct call_probes *calls, const struct capture *capture,
		  struct error *error)
{
	struct capture_bpf *bpf = *out = capture_bpf__open();

	if (!bpf)
		return diagnose_bpf_load(error, errno);
	choose_settings(&bpf->rodata->settings, request, capture->origin);
	describe_hardware(&bpf->rodata->settings, &capture->can);
	choose_programs(bpf, request, points);
	make_room_for_plans(bpf, plans);
	call_probes_prepare(calls, bpf);
	int code = capture_bpf__load(bpf);

	if (code)
		return diagnose_bpf_load(error, code);
	if (find_pid_namespace(bpf, error) || store_plans(bpf, plans, error))
		return -1;
	return request->tasks.cgroup ? set_cgroup(bpf, request->tasks.cgroup, error) : 0;
}

void programs_prime(const struct capture_bpf *bpf)
{
	const struct settings *settings = &bpf->rodata->settings;

	for (__u32 cpu = 0; settings->compares_snapshots && cpu < settings->cpu_count; cpu++) {
		LIBBPF_OPTS(bpf_test_run_opts, options, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

		/* This fails only for a CPU that is offline. */
		bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.bsnoop_prime), &options);
	}
}

int programs_follow(struct capture_bpf *bpf, int pidfd, struct error *error)
{
	__u32 state = FOLLOW_AFTER_EXEC;

	bpf->links.bsnoop_fork = bpf_program__attach(bpf->progs.bsnoop_fork);
	if (bpf->links.bsnoop_fork)
		bpf->links.bsnoop_exec = bpf_program__attach(bpf->progs.bsnoop_exec);
	if (!bpf->links.bsnoop_exec ||
	    bpf_map_update_elem(bpf_map__fd(bpf->maps.followed), &pidfd, &state, BPF_ANY))
		return fail_errno(error, errno, "cannot follow the command's descendants");
	return 0;
}
