// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/live.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/bits.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#include "model/branch_filter.h"
#include "source/live/attach.h"
#include "source/live/child.h"
#include "source/live/inspect.h"
#include "source/live/recording.h"
#include "source/live/ring.h"
#include "source/live/sideband.h"

enum {
	WAIT_MS = 50,
	SCREEN_WAIT_MS = 250,
	UPKEEP_MS = 1000,
	URGENT_UPKEEP_MS = 20
};

struct live {
	struct source source;
	const struct live_request *request;
	struct machine *machine;
	struct utsname host;
	struct child *child;
	struct resolver *resolver;
	struct probe_points points;
	struct plans plans;
	struct call_probes calls;
	struct recording recording;
	struct sideband *sideband;
	struct capture_bpf *bpf;
	bool prefers_breakpoints;
	struct breakpoints *breakpoints;
	struct attachments *attachments;
	struct site_probes sites;
	struct ring *ring;
	char subject[256];
	enum ring_state ring_state;
	uint64_t last_upkeep_ns, untrusted_at_upkeep;
};

static struct live *live_of(const struct source *source)
{
	return container_of(source, struct live, source);
}

static bool task_exists(uint32_t id)
{
	return kill((pid_t)id, 0) == 0 || errno != ESRCH;
}

/* Returns the first of @ids whose existence equals @exists, or 0. */
static uint32_t find_task(const struct task_ids *ids, bool exists)
{
	for (unsigned int i = 0; i < ids->count; i++)
		if (task_exists(ids->at[i]) == exists)
			return ids->at[i];
	return 0;
}

static bool watched_tasks_have_ended(struct live *live)
{
	const struct task_filter *tasks = &live->request->tasks;

	if (live->child)
		return child_has_ended(live->child);
	return (tasks->pids.count || tasks->tids.count) && !find_task(&tasks->pids, true) &&
	       !find_task(&tasks->tids, true);
}

static void keep_events_running(struct live *live)
{
	uint64_t now = now_ns(), untrusted = ring_untrusted(live->ring);
	uint64_t interval_ms = untrusted > live->untrusted_at_upkeep ? URGENT_UPKEEP_MS : UPKEEP_MS;

	if (now - live->last_upkeep_ns < interval_ms * NS_PER_MS)
		return;
	if (live->recording.events)
		branch_events_revive(live->recording.events);
	breakpoints_revive(live->breakpoints);
	live->last_upkeep_ns = now;
	live->untrusted_at_upkeep = untrusted;
}

static enum pump_result pump(struct source *source, struct sink sink, struct error *error)
{
	struct live *live = live_of(source);
	struct pollfd waits[] = {
		{ ring_fd(live->ring), POLLIN, 0 },
		{ live->child ? child_fd(live->child) : -1, POLLIN, 0 },
		{ live->request->is_on_screen ? STDIN_FILENO : -1, POLLIN, 0 },
	};
	int wait_ms = live->request->is_on_screen ? SCREEN_WAIT_MS : WAIT_MS;

	if (live->ring_state == RING_EMPTY && poll(waits, ARRAY_SIZE(waits), wait_ms) < 0 &&
	    errno != EINTR)
		return fail_errno(error, errno, "cannot wait for hits");
	live->ring_state = ring_deliver(live->ring, sink);
	keep_events_running(live);
	if (live->attachments)
		attachments_relieve(live->attachments, live->request->breakpoint_rate);
	return live->ring_state == RING_REFUSED || watched_tasks_have_ended(live) ? PUMP_ENDED
										  : PUMP_MORE;
}

static void finish(struct source *source, struct sink sink)
{
	struct live *live = live_of(source);

	live->bpf->bss->enabled = false;
	if (live->ring_state == RING_REFUSED)
		return;

	while (ring_deliver(live->ring, sink) == RING_HAS_MORE)
		;
}

static void count_losses(struct source *source, struct totals *totals)
{
	struct live *live = live_of(source);

	totals->lost = live->bpf->bss->lost;
	totals->thinned = live->bpf->bss->thinned;
	totals->missed = live->attachments ? attachments_missed(live->attachments) : 0;
	totals->untrusted = ring_untrusted(live->ring);
}

static void live_close(struct source *source)
{
	struct live *live = live_of(source);

	child_free(live->child);
	call_probes_free(&live->calls);
	site_probes_free(&live->sites);
	attachments_free(live->attachments);
	/* In this order: closing a branch event restarts a recording that a breakpoint stopped. */
	breakpoints_free(live->breakpoints);
	branch_events_close(live->recording.events);
	ring_close(live->ring);
	sideband_close(live->sideband);
	capture_bpf__destroy(live->bpf);
	plans_free(&live->plans);
	vec_free(&live->points);
	resolver_free(live->resolver);
	free(live);
}

static const struct source_ops live_ops = { pump, finish, count_losses, live_close };

static int check_tasks_exist(const struct task_filter *tasks, struct error *error)
{
	uint32_t missing = find_task(&tasks->pids, false);

	if (!missing)
		missing = find_task(&tasks->tids, false);
	if (!missing)
		return 0;
	fail(error, "there is no task %u", missing);
	return error_fix(error, "give an id as `ps -eL` shows it in this PID namespace");
}

/* Each target and each CPU takes descriptors. COMMAND, already forked, keeps the usual limit. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static int resolve_targets(struct live *live, struct error *error)
{
	const struct live_request *request = live->request;

	live->resolver = resolver_new(live->machine);
	if (condition_needs_result(&request->condition) || request->planner.plan)
		resolver_prefer_exits(live->resolver);
	for (size_t i = 0; i < request->target_count; i++)
		if (resolver_add(live->resolver, request->targets[i], &live->points, error))
			return -1;
	return plans_make(&live->plans, request, &live->points, live->resolver, error);
}

/* The way into the kernel and to the probe would push out every one of a program's branches. */
static uint64_t natural_rings(const struct probe_points *points)
{
	vec_for_each(point, points)
		if (point->target.kind != TARGET_USER_ENTRY)
			return FILTER_BOTH_RINGS;
	return points->count ? PERF_SAMPLE_BRANCH_USER : FILTER_BOTH_RINGS;
}

static bool has_a_choice(const struct probe_points *points)
{
	vec_for_each(point, points)
		if (point->mechanisms & BY_BREAKPOINT && point->mechanisms & ~BY_BREAKPOINT &&
		    (!point->from_glob || points->count <= MAX_BREAKPOINTS))
			return true;
	return false;
}

/* A breakpoint costs more than a probe, so it has to earn its place by saving entries. In
 * call-stack mode it would lose some: the returns from its handler pop entries that no call pushed.
 */
static bool breakpoints_are_better(const struct live *live)
{
	uint64_t filter =
		branch_filter_complete(live->request->branch_filter, natural_rings(&live->points));

	return live->request->source <= SOURCE_LBR && filter & PERF_SAMPLE_BRANCH_KERNEL &&
	       !(filter & PERF_SAMPLE_BRANCH_CALL_STACK) && has_a_choice(&live->points) &&
	       inspect_breakpoints_help(live->machine);
}

static struct call_context call_context_of(struct live *live)
{
	return (struct call_context){ live->machine, live->resolver, &live->points,
				      live->source.capture.can.depth };
}

static int plan_calls(struct live *live, struct error *error)
{
	if (!live->request->planner.plan)
		return 0;
	if (call_probes_plan(&live->calls, live->request->planner, call_context_of(live), error))
		return -1;
	if (live->calls.plan.logs_calls)
		live->source.capture.coverage = &live->calls.coverage;
	return 0;
}

static int load_and_attach(struct live *live, struct error *error)
{

	struct branch_events *events = live->recording.events;
	const struct task_filter *tasks = &live->request->tasks;

	if (sideband_open(&live->sideband, live->machine, error) ||
	    programs_load(&live->bpf, live->request, &live->points, &live->plans, &live->calls,
			  &live->source.capture, error))
		return -1;
	live->breakpoints =
		breakpoints_new(live->bpf, live->machine, tasks->has_cpus ? &tasks->cpus : NULL);
	if (live->child && programs_follow(live->bpf, child_fd(live->child), error))
		return -1;
	if (request_samples(live->request))
		return branch_events_attach(events, bpf_program__fd(live->bpf->progs.bsnoop_sample),
					    error);
	if (events)
		branch_events_publish(events, bpf_map__fd(live->bpf->maps.branch_events));
	programs_prime(live->bpf);
	return attach_points(&live->attachments,
			     (struct attach_context){ live->bpf, &live->points, live->resolver,
						      live->breakpoints,
						      live->prefers_breakpoints && events },
			     error);
}

static void name_subject(struct live *live)
{
	const struct target *last = NULL;
	size_t count = 0;

	vec_for_each(point, &live->points) {
		if (point->mechanisms &&
		    !(live->calls.exit_count && point->target.kind == TARGET_ENTRY)) {
			last = &point->target;
			count++;
		}
	}
	if (!last)
		snprintf(live->subject, sizeof(live->subject), "%s",
			 live->source.capture.event ? live->source.capture.event : "system calls");
	else if (count == 1)
		snprintf(live->subject, sizeof(live->subject), "%s via %s", last->name,
			 mechanism_name(last->via));
	else
		snprintf(live->subject, sizeof(live->subject), "%zu targets", count);
}

static int open_ring(struct live *live, struct error *error)
{
	struct sample blank = { .capture = &live->source.capture, .machine = live->machine };

	if (live->request->want_stack)
		blank.flags |= SAMPLE_HAS_STACK;
	return ring_open(
		&live->ring, bpf_map__fd(live->bpf->maps.ring), &blank,
		(struct ring_tables){ live->sideband, &live->points, &live->sites,
				      live->request->want_arguments ? &live->plans : NULL },
		error);
}

static int set_up(struct live *live, struct error *error)
{
	const struct live_request *request = live->request;

	if (check_tasks_exist(&request->tasks, error))
		return -1;
	if (request->command &&
	    child_fork(&live->child, request->command, request->output_fd == STDOUT_FILENO, error))
		return -1;
	raise_descriptor_limit();
	if (resolve_targets(live, error))
		return -1;
	live->prefers_breakpoints = breakpoints_are_better(live);
	if (recording_start(&live->recording, request, natural_rings(&live->points),
			    &live->source.capture, error) ||
	    plan_calls(live, error) || load_and_attach(live, error) ||
	    call_probes_attach(&live->calls, live->bpf, call_context_of(live), error))
		return -1;

	if (live->attachments && live->source.capture.origin == ORIGIN_LBR)
		attachments_settle(live->attachments, live->machine);
	name_subject(live);
	return open_ring(live, error);
}

int live_open(struct source **out, const struct live_request *request, struct machine *machine,
	      struct error *error)
{
	struct live *live = xcalloc(1, sizeof(*live));

	uname(&live->host);
	live->source.ops = &live_ops;
	live->source.subject = live->subject;
	live->source.capture.kernel = live->host.release;
	live->source.capture.host = live->host.nodename;
	live->source.capture.wall_clock_offset_ns =
		(int64_t)(clock_read_ns(CLOCK_REALTIME) - now_ns());
	live->request = request;
	live->machine = machine;
	if (set_up(live, error)) {
		live_close(&live->source);
		return -1;
	}
	*out = &live->source;
	return 0;
}

unsigned int live_mechanisms(const struct source *source)
{
	unsigned int used = 0;

	vec_for_each(point, &live_of(source)->points) {
		unsigned int probes = point->mechanisms & ~BY_BREAKPOINT;

		if (!point->mechanisms)
			continue;
		if (is_breakpoint(point->target.via))
			used |= BIT(VIA_BREAKPOINT) | (probes & -probes);
		else
			used |= BIT(point->target.via);
	}
	return used;
}

int live_start(struct source *source, struct error *error)
{
	struct live *live = live_of(source);

	live->bpf->bss->enabled = true;
	live->last_upkeep_ns = now_ns();
	if (!live->request->is_trial && !live->request->is_quiet)
		log_status("%s %s%s", request_samples(live->request) ? "Sampling" : "Tracing",
			   live->subject, live->child ? "" : "; Ctrl-C ends");
	return live->child ? child_start(live->child, error) : 0;
}

int live_probe_indirect_sites(struct source *source, struct error *error)
{
	struct live *live = live_of(source);

	return site_probes_attach(&live->sites, live->bpf, &live->points, live->machine, error);
}
