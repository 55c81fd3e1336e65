// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/syscalls/watch.h"

#include "bpf/failures.h" /* first, since the skeleton uses its types */

#include <assert.h>
#include <bpf/btf.h>
#include <errno.h>
#include <failures.skel.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bits.h"
#include "source/live/diagnose.h"
#include "source/live/task_programs.h"
#include "source/syscalls/hit_log.h"

enum {
	MOST_WAITING_FAILURES = 1 << 16,
	MOST_INTERRUPTIONS = 1024,
};

static_assert((int)BREAKPOINT_COUNT == BREAKPOINTS_AT_ONCE &&
		      (int)SAVED_WORDS == MOST_SAVED_WORDS &&
		      (int)BREAKPOINT_FRAMES == MOST_CALLERS + 1 &&
		      (int)NO_SAVED_WORD == NO_REGISTER &&
		      (int)FAILED_PATH_BYTES == FAILURE_PATH_SIZE &&
		      (int)FAILED_ARGUMENTS == FAILURE_ARGUMENTS,
	      "the programs report what the loader keeps");

struct reported_failure {
	struct failure failure;
	int signal;
	uint32_t generation; /* of @hits; 0 if they are not the whole call's */
	struct breakpoint_hits hits;
};

struct syscall_watch {
	struct resolver *resolver;
	struct task_programs tasks;
	struct failures_bpf *bpf;
	struct ring_buffer *ring;
	bool has_exits, has_stopped;
	unsigned int hooks; /* a BIT() for each that was tried */
	struct notebook notes;
	uint32_t last_generation;
	size_t reports_left; /* in this reading */
	VEC(struct reported_failure) waiting;
	size_t first_waiting;
	VEC(struct reported_failure) stopping;
	struct map interruptions; /* by task: its last call that failed with EINTR */
	struct hit_log log;
	struct breakpoint_hits delivered;
	struct syscall_counts counts;
};

static void take_hit(struct syscall_watch *watch, const struct hit_report *report)
{
	watch->counts.hits++;
	if (report->generation == watch->bpf->bss->generation)
		hit_log_add(&watch->log, report);
}

static struct failure failure_of(const struct failure_report *report)
{
	const struct record *record = &report->record;
	struct failure failure = { .time_ns = record->time_ns,
				   .pid = record->pid,
				   .tid = record->tid,
				   .parent = report->parent,
				   .number = (uint64_t)(int32_t)record->ip,
				   .result = (int64_t)record->value,
				   .returned = (int64_t)record->value,
				   .has_arguments = true,
				   .is_32_bit = report->is_compat };

	memcpy(failure.comm, record->comm, sizeof(failure.comm) - 1);
	memcpy(failure.arguments, report->arguments, sizeof(failure.arguments));
	memcpy(failure.path, report->path, strnlen(report->path, sizeof(failure.path) - 1));
	return failure;
}

static void forget_interruptions(struct syscall_watch *watch)
{
	map_for_each(slot, &watch->interruptions)
		free(slot->value);
	map_free(&watch->interruptions);
}

void syscall_watch_note_interruption(struct syscall_watch *watch, const struct failure *failure)
{
	if (!RESULT_REPLACES_ARGUMENT || failure->result != -EINTR)
		return;
	if (watch->interruptions.count == MOST_INTERRUPTIONS)
		forget_interruptions(watch);

	struct failure *copy = xcalloc(1, sizeof(*copy));

	*copy = *failure;
	free(map_remove(&watch->interruptions, failure->tid, 0));
	map_put(&watch->interruptions, failure->tid, 0, copy);
}

static void take_failure(struct syscall_watch *watch, const struct failure_report *report)
{
	struct reported_failure reported = { failure_of(report), report->signal, report->generation,
					     hit_log_take(&watch->log, report->record.tid,
							  report->hits) };

	syscall_watch_note_interruption(watch, &reported.failure);
	if (!reported.signal && watch->waiting.count >= MOST_WAITING_FAILURES) {
		notebook_drop(&watch->notes, reported.failure.tid);
		watch->counts.lost++;
		vec_free(&reported.hits);
		return;
	}
	notebook_seal(&watch->notes, &reported.failure, report->is_of_note);
	if (reported.signal) {
		syscall_watch_forget_stop(watch, reported.failure.tid);
		vec_push(&watch->stopping, reported);
	} else {
		vec_push(&watch->waiting, reported);
	}
}

static int take_report(void *context, void *report, size_t size)
{
	struct syscall_watch *watch = context;
	uint8_t kind = *(const uint8_t *)report;

	if (kind == REPORT_HIT && size >= sizeof(struct hit_report))
		take_hit(watch, report);
	else if (kind == REPORT_FAILURE && size >= sizeof(struct failure_report))
		take_failure(watch, report);
	else if (kind == REPORT_NOTE && size >= sizeof(struct note_report))
		watch->counts.lost += !notebook_add(&watch->notes, report);
	else if (kind == REPORT_FILTER && size >= sizeof(struct filter_report))
		watch->bpf->bss->filter_epoch += notebook_add_filter(&watch->notes, report, size);
	return --watch->reports_left ? 0 : -EAGAIN;
}

/* Reads all that was there, but stops even if more keeps coming. */
static void read_reports(struct syscall_watch *watch)
{
	watch->reports_left = FAILURE_RING_BYTES / sizeof(struct failure_report) + 1;
	ring_buffer__consume(watch->ring);
}

static int load(struct syscall_watch *watch, const struct live_request *request)
{
	struct bpf_object_open_opts options = task_programs_begin(&watch->tasks, watch->resolver);
	struct failures_bpf *bpf = watch->bpf = failures_bpf__open_opts(&options);

	if (!bpf)
		return -errno;
	task_programs_settle(&watch->tasks, bpf->obj, &bpf->rodata->settings, request);
	bpf_program__set_autoload(bpf->progs.bsnoop_result, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_clone, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_look, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_ack, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_ack_k, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_dump, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_dump_k, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_line, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_complete, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_signal, true);
	bpf->bss->socket_number = SYS_socket;
	bpf->bss->tracer_pid = (uint32_t)getpid();
	return failures_bpf__load(bpf);
}

int syscall_watch_open(struct syscall_watch **out, const struct live_request *request,
		       struct machine *machine, int command, struct error *error)
{
	struct syscall_watch *watch = *out = xcalloc(1, sizeof(*watch));

	watch->resolver = resolver_new(machine);
	if (task_programs_finish(&watch->tasks, load(watch, request), request, error) ||
	    (command >= 0 && task_programs_follow(&watch->tasks, watch->resolver, command, error)))
		return -1;

	int code = task_programs_attach(&watch->tasks, watch->bpf->progs.bsnoop_clone,
					watch->resolver, "task_newtask");

	if (code)
		return fail_errno(error, code, "cannot watch for new tasks");
	watch->bpf->bss->fscontext_fops = machine_kernel_address(machine, "fscontext_fops");
	watch->ring =
		ring_buffer__new(bpf_map__fd(watch->bpf->maps.reports), take_report, watch, NULL);
	return watch->ring ? 0 : fail_errno(error, errno, "cannot read what the probes report");
}

static void free_reported(struct reported_failure *first, size_t count)
{
	for (size_t i = 0; i < count; i++)
		vec_free(&first[i].hits);
}

void syscall_watch_close(struct syscall_watch *watch)
{
	if (!watch)
		return;
	ring_buffer__free(watch->ring);
	task_programs_free(&watch->tasks);
	failures_bpf__destroy(watch->bpf);
	resolver_free(watch->resolver);
	free_reported(watch->waiting.at, watch->waiting.count);
	free_reported(watch->stopping.at, watch->stopping.count);
	vec_free(&watch->waiting);
	vec_free(&watch->stopping);
	vec_free(&watch->delivered);
	forget_interruptions(watch);
	hit_log_clear(&watch->log);
	notebook_free(&watch->notes);
	free(watch);
}

int syscall_watch_exits(struct syscall_watch *watch, struct error *error)
{
	if (watch->has_exits)
		return 0;
	watch->bpf->bss->has_exits = true;

	int code = task_programs_attach(&watch->tasks, watch->bpf->progs.bsnoop_result,
					watch->resolver, "sys_exit");

	watch->has_exits = !code;
	return code ? fail_errno(error, code, "cannot watch the results of system calls") : 0;
}

bool syscall_watch_has_exits(const struct syscall_watch *watch)
{
	return watch->has_exits;
}

static int hook_netlink(struct syscall_watch *watch)
{
	const struct failures_bpf *bpf = watch->bpf;
	struct function_hook ack = { bpf->progs.bsnoop_ack, bpf->progs.bsnoop_ack_k, "netlink_ack",
				     false };
	struct function_hook dump = { bpf->progs.bsnoop_dump, bpf->progs.bsnoop_dump_k,
				      "netlink_dump", true };
	int code = task_programs_hook(&watch->tasks, ack, watch->resolver);

	return code ? code : task_programs_hook(&watch->tasks, dump, watch->resolver);
}

/* Since Linux 6.13 the tracepoint has the whole entry, and before that its members. */
static int hook_completions(struct syscall_watch *watch)
{
	const struct btf *btf = syscall_watch_types(watch);
	uint32_t id = resolver_tracepoint_id(watch->resolver, "io_uring_complete");

	if (!btf || !id)
		return 0; /* the kernel has no io_uring */

	const struct btf_type *prototype = bare_type(btf, bare_type(btf, id)->type);

	watch->bpf->bss->completions_are_whole =
		btf_vlen(prototype) > 3 &&
		btf_is_ptr(bare_type(btf, btf_params(prototype)[3].type));
	return task_programs_attach(&watch->tasks, watch->bpf->progs.bsnoop_complete,
				    watch->resolver, "io_uring_complete");
}

int syscall_watch_hook(struct syscall_watch *watch, enum note_hook hook)
{
	if (watch->hooks & BIT(hook) || watch->has_stopped)
		return 0;
	watch->hooks |= BIT(hook);
	switch (hook) {
	case HOOK_NETLINK:
		return hook_netlink(watch);
	case HOOK_COMPLETIONS:
		return hook_completions(watch);
	case HOOK_SIGNALS:
		return task_programs_attach(&watch->tasks, watch->bpf->progs.bsnoop_signal,
					    watch->resolver, "signal_generate");
	default:
		return task_programs_attach(&watch->tasks, watch->bpf->progs.bsnoop_line,
					    watch->resolver, "console");
	}
}

void syscall_watch_announce(struct syscall_watch *watch)
{
	watch->bpf->bss->announces = true;
}

struct notebook *syscall_watch_notes(struct syscall_watch *watch)
{
	return &watch->notes;
}

const struct btf *syscall_watch_types(const struct syscall_watch *watch)
{
	return resolver_kernel_btf(watch->resolver);
}

bool syscall_watch_end_call(struct syscall_watch *watch, const struct failure *failure,
			    bool has_failed)
{
	read_reports(watch);

	bool has_noted_failure = notebook_has_failure(&watch->notes, failure->tid);

	if (has_failed || has_noted_failure)
		notebook_seal(&watch->notes, failure, false);
	else
		notebook_drop(&watch->notes, failure->tid);
	return has_noted_failure;
}

void syscall_watch_stop(struct syscall_watch *watch)
{
	watch->has_stopped = true;
	links_close(&watch->tasks.links);
}

void syscall_watch_pass(struct syscall_watch *watch, const struct failure *failure)
{
	bpf_map_update_elem(
		bpf_map__fd(watch->bpf->maps.passed_kinds),
		&(__u32){ failure_kind(failure->number, failure->is_32_bit, failure->result) },
		&(__u8){ 1 }, BPF_NOEXIST);
}

int syscall_watch_followed(const struct syscall_watch *watch)
{
	return bpf_map__fd(watch->bpf->maps.followed);
}

int syscall_watch_fd(const struct syscall_watch *watch)
{
	return bpf_map__fd(watch->bpf->maps.reports);
}

bool syscall_watch_next(struct syscall_watch *watch, uint64_t latest_ns, struct failure *failure,
			const struct breakpoint_hits **hits)
{
	if (watch->first_waiting == watch->waiting.count) {
		watch->first_waiting = watch->waiting.count = 0;
		read_reports(watch);
	}
	if (!watch->waiting.count ||
	    watch->waiting.at[watch->first_waiting].failure.time_ns > latest_ns)
		return false;

	struct reported_failure *next = &watch->waiting.at[watch->first_waiting++];

	vec_free(&watch->delivered);
	watch->delivered = next->hits;
	next->hits = (struct breakpoint_hits){ 0 };
	*failure = next->failure;
	*hits = next->generation && next->generation == watch->bpf->bss->generation &&
				(uint32_t)failure->number == watch->bpf->bss->wanted_number
			? &watch->delivered
			: NULL;
	return true;
}

void syscall_watch_add(struct syscall_watch *watch, const struct failure *failure)
{
	vec_push(&watch->waiting, (struct reported_failure){ .failure = *failure });
}

int syscall_watch_stop_of(struct syscall_watch *watch, uint32_t tid, struct failure *failure)
{
	read_reports(watch);
	vec_for_each(stop, &watch->stopping) {
		int signal = stop->signal;

		if (stop->failure.tid != tid)
			continue;
		if (failure) {
			*failure = stop->failure;
			vec_free(&stop->hits);
			*stop = watch->stopping.at[--watch->stopping.count];
		}
		return signal;
	}
	return 0;
}

bool syscall_watch_restore_argument(struct syscall_watch *watch, uint32_t tid,
				    struct task_syscall *call)
{
	read_reports(watch);

	struct failure *noted = map_remove(&watch->interruptions, tid, 0);
	bool is_same = noted && noted->number == (uint64_t)call->number &&
		       !memcmp(noted->arguments + 1, call->arguments + 1,
			       sizeof(call->arguments) - sizeof(call->arguments[0]));

	if (is_same)
		call->arguments[0] = noted->arguments[0];
	free(noted);
	return is_same;
}

void syscall_watch_forget_stop(struct syscall_watch *watch, uint32_t tid)
{
	size_t kept = 0;

	vec_for_each(stop, &watch->stopping)
		if (!tid || stop->failure.tid == tid)
			vec_push(&watch->waiting, *stop);
		else
			watch->stopping.at[kept++] = *stop;
	watch->stopping.count = kept;
}

bool syscall_watch_wants_release(const struct syscall_watch *watch)
{
	return watch->bpf->bss->wants_release;
}

int syscall_watch_program(struct syscall_watch *watch)
{
	return templates_program(watch->tasks.templates, watch->bpf->progs.bsnoop_look,
				 (struct program_use){ .type = BPF_PROG_TYPE_PERF_EVENT });
}

void syscall_watch_expect(struct syscall_watch *watch, const struct breakpoint_set *set,
			  uint64_t number)
{
	struct failures_bpf__bss *shared = watch->bpf->bss;

	__atomic_store_n(&shared->generation, 0, __ATOMIC_SEQ_CST);
	hit_log_clear(&watch->log);
	if (!set)
		return;
	breakpoint_plans_fill(shared->breakpoint_plans, set);
	shared->wanted_number = (uint32_t)number;
	watch->last_generation = MAX(watch->last_generation + 1, 1);
	__atomic_store_n(&shared->generation, watch->last_generation, __ATOMIC_SEQ_CST);
}

void syscall_watch_glance_at(struct syscall_watch *watch, uint64_t walk_end,
			     uint64_t capability_test)
{
	watch->bpf->bss->walk_end = walk_end;
	watch->bpf->bss->capability_test = capability_test;
}

void syscall_watch_begin_repeat(struct syscall_watch *watch, uint32_t tid)
{
	watch->bpf->bss->repeating_tid = tid;
	watch->bpf->bss->repeat_hits = 0;
}

const struct breakpoint_hits *syscall_watch_end_repeat(struct syscall_watch *watch)
{
	struct failures_bpf__bss *shared = watch->bpf->bss;

	read_reports(watch);
	vec_free(&watch->delivered);
	watch->delivered = hit_log_take(&watch->log, shared->repeating_tid, shared->repeat_hits);
	shared->repeating_tid = 0;
	return &watch->delivered;
}

uint64_t syscall_watch_hit_count(const struct syscall_watch *watch)
{
	return watch->counts.hits;
}

struct syscall_counts syscall_watch_counts(const struct syscall_watch *watch)
{
	struct syscall_counts counts = watch->counts;

	counts.lost += watch->bpf->bss->lost_failures;
	counts.missed =
		templates_missed(watch->tasks.templates, (const struct bpf_program *[]){ NULL });
	counts.unfollowed = watch->bpf->bss->unfollowed_tasks;
	return counts;
}

size_t syscall_watch_note_survivors(const struct syscall_watch *watch)
{
	return task_programs_note_survivors(&watch->tasks);
}
