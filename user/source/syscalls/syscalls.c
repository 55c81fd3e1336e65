// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/syscalls/syscalls.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "arch/compat.h"
#include "arch/syscall.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "model/error_code.h"
#include "source/live/host.h"
#include "source/live/readers.h"
#include "source/syscalls/breakpoint_safety.h"
#include "source/syscalls/glances.h"
#include "source/syscalls/refusals.h"
#include "source/syscalls/task.h"
#include "source/syscalls/task_breakpoints.h"
#include "source/syscalls/tracer.h"
#include "source/target/syscalls.h"

enum {
	WAIT_MS = 15,
	IDLE_WAIT_MS = 250,
	MOST_SYSCALLS = 1024,
};

/* The end of a system call, which may hold several failures. */
struct ending {
	struct failed_call call;
	struct notes notes;
	size_t next_note;
	size_t delivered, count; /* of the failures */
};

struct syscalls {
	struct syscalls_request request;
	struct machine *machine;
	uint64_t table;
	int news; /* an epoll descriptor */
	struct syscall_watch *watch;
	struct tracer *tracer; /* NULL unless tasks are held */
	struct task_breakpoints breakpoints;
	struct breakpoint_safety safety;
	bool is_awaiting;
	uint32_t awaited_pid; /* of the failure that came last */
	struct call_listener listener;
	struct system_call known[2][MOST_SYSCALLS]; /* the second are 32-bit */
	struct failure held; /* that waits for earlier ones to be delivered; its tid is 0 if none */
	struct ending ending;
	struct glances glances;
	bool has_gaps, lacks_exits, has_stopped;
	uint64_t last_failure_ns; /* on the coarse clock */
};

static int seize_threads(struct tracer *tracer, uint32_t pid)
{
	char path[32];
	int code = 0;

	snprintf(path, sizeof(path), "/proc/%u/task", pid);

	DIR *threads = opendir(path);

	if (!threads)
		return -ESRCH;
	/* A new thread may be ours already, through its maker; and another may just have ended. */
	for (struct dirent *entry; (entry = readdir(threads));) {
		uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
		int result = tid ? tracer_seize(tracer, tid) : 0;

		code = tid == pid ? result : code;
	}
	closedir(threads);
	return code;
}

static int seize_named_tasks(struct syscalls *syscalls, struct error *error)
{
	const struct task_filter *tasks = &syscalls->request.live->tasks;

	for (unsigned int i = 0; i < tasks->pids.count + tasks->tids.count; i++) {
		bool is_process = i < tasks->pids.count;
		uint32_t id =
			is_process ? tasks->pids.at[i] : tasks->tids.at[i - tasks->pids.count];
		int code = is_process ? seize_threads(syscalls->tracer, id)
				      : tracer_seize(syscalls->tracer, id);

		if (code) {
			fail_errno(error, code, "cannot trace %u, to have it repeat a call", id);
			return error_fix(
				error,
				"end the debugger that holds it, if any, or leave out --repeat always");
		}
	}
	return 0;
}

static void let_go(struct syscalls *syscalls)
{
	tracer_free(syscalls->tracer);
	syscalls->tracer = NULL;
}

static const char *obstacle_to_tracing(void)
{
	struct host host;

	host_read(&host);
	if (!host.cap_sys_ptrace)
		return "without CAP_SYS_PTRACE, a set-user-ID program would lose its rights";
	return proc_is_ours() ? NULL : "/proc belongs to another PID namespace";
}

static void seize_command(struct syscalls *syscalls)
{
	const char *obstacle = obstacle_to_tracing();
	int code = obstacle ? 0
			    : tracer_seize(syscalls->tracer,
					   (uint32_t)child_pid(syscalls->request.child));

	if (!obstacle && !code)
		return;
	log_note("no call will be repeated: %s",
		 obstacle ? obstacle : "the command is traced already, or ptrace is forbidden");
	let_go(syscalls);
}

static bool has_filters(const struct task_filter *tasks)
{
	return tasks->pids.count || tasks->tids.count || tasks->comm || tasks->cgroup ||
	       tasks->has_cpus;
}

static void wake_on(const struct syscalls *syscalls, int fd)
{
	epoll_ctl(syscalls->news, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN });
}

int syscalls_open(struct syscalls **out, struct syscalls_request request, struct machine *machine,
		  struct error *error)
{
	struct syscalls *syscalls = *out = xcalloc(1, sizeof(*syscalls));

	*syscalls = (struct syscalls){ request, machine, .table = system_call_table(machine),
				       .news = epoll_create1(EPOLL_CLOEXEC) };
	if (syscall_watch_open(&syscalls->watch, request.live, machine,
			       request.child ? child_fd(request.child) : -1, error))
		return -1;
	wake_on(syscalls, syscall_watch_fd(syscalls->watch));
	if (request.holds) {
		syscalls->tracer = tracer_new(syscalls->watch, request.child);
		wake_on(syscalls, tracer_fd(syscalls->tracer));
	}
	if (request.holds && request.child)
		seize_command(syscalls);
	else if (request.holds && seize_named_tasks(syscalls, error))
		return -1;
	return syscalls->tracer && !has_filters(&request.live->tasks)
		       ? 0
		       : syscall_watch_exits(syscalls->watch, error);
}

void syscalls_close(struct syscalls *syscalls)
{
	if (!syscalls)
		return;
	task_breakpoints_clear(&syscalls->breakpoints);
	let_go(syscalls);
	syscall_watch_close(syscalls->watch);
	close(syscalls->news);
	vec_free(&syscalls->ending.notes);
	free(syscalls);
}

int syscalls_fd(const struct syscalls *syscalls)
{
	return syscalls->news;
}

void syscalls_wait(struct syscalls *syscalls, int other)
{
	struct pollfd waits[] = { { syscalls->news, POLLIN, 0 }, { other, POLLIN, 0 } };

	/* A task that stops wakes us, and other failures wait: the longer, the rarer they have
	 * been. */
	uint64_t quiet_ms = (coarse_now_ns() - syscalls->last_failure_ns) / NS_PER_MS;

	poll(waits, ARRAY_SIZE(waits), (int)MIN(WAIT_MS + quiet_ms / 4, IDLE_WAIT_MS));
}

static void foresee(const struct syscalls *syscalls, const struct coming_call *call)
{
	if (syscalls->listener.foresee && !syscalls->has_stopped)
		syscalls->listener.foresee(syscalls->listener.context, call);
}

void syscalls_watch_exits(struct syscalls *syscalls)
{
	struct error error;

	if (syscalls->lacks_exits || syscall_watch_has_exits(syscalls->watch))
		return;
	foresee(syscalls, NULL);
	if (syscall_watch_exits(syscalls->watch, &error)) {
		error_print(&error, "warning");
		syscalls->has_gaps = syscalls->lacks_exits = true;
	}
}

void syscalls_hook(struct syscalls *syscalls, enum note_hook hook)
{
	static const char *const names[] = { [HOOK_NETLINK] = "netlink's errors",
					     [HOOK_COMPLETIONS] = "io_uring's completions",
					     [HOOK_SIGNALS] = "faults",
					     [HOOK_LOG] = "the kernel's log" };
	int code = syscall_watch_hook(syscalls->watch, hook);

	if (!code)
		return;
	log_warning("cannot watch %s: %s", names[hook], strerror(-code));
	syscalls->has_gaps |= hook != HOOK_LOG;
}

static struct system_call look_up(const struct syscalls *syscalls, uint64_t number, bool is_32_bit)
{
	const struct compat_abi *abi = compat_abi();
	struct machine *machine = syscalls->machine;

	if (!is_32_bit)
		return system_call_by_number(machine, syscalls->table, number);

	struct system_call call =
		system_call_by_number(machine, machine_kernel_address(machine, abi->table), number);

	if (!call.function && abi->dispatcher)
		call.function = machine_kernel_address(machine, abi->dispatcher);
	if (number >= FIRST_COMMON_SYSCALL)
		call.name = look_up(syscalls, number, false).name;
	else if (compat_syscall_name(number))
		call.name = compat_syscall_name(number);
	return call;
}

static struct system_call system_call(struct syscalls *syscalls, uint64_t number, bool is_32_bit)
{
	struct system_call *known =
		number < MOST_SYSCALLS ? &syscalls->known[is_32_bit][number] : NULL;

	if (known && !known->function)
		*known = look_up(syscalls, number, is_32_bit);
	return known ? *known : (struct system_call){ 0 };
}

static void show_entry(void *context, uint32_t tid, const struct task_syscall *call)
{
	const char *name = system_call(context, (uint64_t)call->number, call->is_32_bit).name;

	foresee(context,
		&(struct coming_call){ tid, name ? name : "", call->arguments, call->is_32_bit });
}

void syscalls_listen(struct syscalls *syscalls, struct call_listener listener)
{
	syscalls->listener = listener;
	if (syscalls->tracer) {
		tracer_listen(syscalls->tracer, (struct entry_sink){ show_entry, syscalls });
		syscall_watch_announce(syscalls->watch);
	}
	if (syscall_watch_has_exits(syscalls->watch))
		foresee(syscalls, NULL);
}

bool syscalls_are_announced(const struct syscalls *syscalls)
{
	return syscalls->tracer && syscalls->request.child &&
	       !tracer_is_in_the_way(syscalls->tracer);
}

void syscalls_shadow(struct syscalls *syscalls, uint32_t tid, unsigned int count)
{
	if (syscalls->tracer)
		tracer_shadow(syscalls->tracer, tid, count);
}

const struct seccomp_filters *syscalls_filters(const struct syscalls *syscalls, uint64_t id)
{
	return notebook_filters(syscall_watch_notes(syscalls->watch), id);
}

int syscalls_followed(const struct syscalls *syscalls)
{
	return syscall_watch_followed(syscalls->watch);
}

const struct btf *syscalls_kernel_types(const struct syscalls *syscalls)
{
	return syscall_watch_types(syscalls->watch);
}

static void describe(struct syscalls *syscalls, struct failure *failure)
{
	struct system_call call = system_call(syscalls, failure->number, failure->is_32_bit);

	failure->name = call.name;
	failure->function = call.function;
	if (!system_call_takes_path(failure->name))
		failure->path[0] = '\0';
	else if (!failure->pid)
		task_read_string(failure->tid, failure_path_address(failure), failure->path,
				 sizeof(failure->path));
	if (!failure->pid)
		task_identify(failure);
}

static void see_to_tracees(struct syscalls *syscalls)
{
	if (tracer_is_a_burden(syscalls->tracer))
		syscalls_watch_exits(syscalls);
	if (tracer_next(syscalls->tracer, &syscalls->held) ||
	    !tracer_is_in_the_way(syscalls->tracer))
		return;
	log_note("the command traces its own tasks, so no more calls will be repeated");
	foresee(syscalls, NULL);
	syscalls_watch_exits(syscalls);
	let_go(syscalls);
}

static bool next_call(struct syscalls *syscalls, struct failed_call *call)
{
	struct failure *held = &syscalls->held;

	*call = (struct failed_call){ 0 };
	if (syscalls->tracer && !held->tid)
		see_to_tracees(syscalls);
	if (syscall_watch_next(syscalls->watch, held->tid ? held->time_ns : UINT64_MAX,
			       &call->failure, &call->hits)) {
		/* A task that was to inherit them may not have. */
		if (call->hits && !call->hits->count &&
		    !task_breakpoints_confirm(&syscalls->breakpoints, call->failure.tid))
			call->hits = NULL;
		return true;
	}
	if (!held->tid)
		return false;
	*call = (struct failed_call){ *held, .is_held = syscalls->tracer };
	held->tid = 0;
	return true;
}

static bool begin_ending(struct syscalls *syscalls)
{
	struct ending *ending = &syscalls->ending;
	struct failed_call *call = &ending->call;
	struct failure *failure = &call->failure;

	vec_free(&ending->notes);
	*ending = (struct ending){ 0 };
	if (!next_call(syscalls, call))
		return false;
	describe(syscalls, failure);
	ending->notes = notebook_take(syscall_watch_notes(syscalls->watch), failure);
	ending->count = failure->signal || error_code_reaches_programs(failure->result);
	vec_for_each(note, &ending->notes)
		ending->count += note_is_failure(note);
	call->notes = &ending->notes;
	if (!ending->count && failure->name &&
	    word_is_listed(" socket io_uring_setup ", failure->name))
		foresee(syscalls, &(struct coming_call){ failure->tid, failure->name,
							 failure->arguments, failure->is_32_bit });
	if (ending->count != 1)
		syscalls_resume(syscalls, call, true);
	return true;
}

static void take_note(struct failed_call *call, const struct note_report *note)
{
	call->note = note;
	call->failure.result = note->error;
	if (note->what != NOTE_SIGNAL)
		return;
	call->failure.signal = note->size;
	call->failure.signal_code = note->code;
	call->failure.id = note->id;
}

bool syscalls_next(struct syscalls *syscalls, struct failed_call *call)
{
	struct ending *ending = &syscalls->ending;

	while (ending->delivered == ending->count)
		if (!begin_ending(syscalls))
			return false;
	*call = ending->call;
	call->failure.is_sequel = ending->delivered++;
	while (ending->next_note < ending->notes.count && !call->note)
		if (note_is_failure(&ending->notes.at[ending->next_note++]))
			take_note(call, &ending->notes.at[ending->next_note - 1]);
	if (ending->count > 1)
		call->hits = NULL; /* they cannot be told apart */
	return true;
}

void syscalls_resume(struct syscalls *syscalls, struct failed_call *call, bool holds_again)
{
	syscalls->last_failure_ns = coarse_now_ns();
	if (!holds_again && syscall_watch_has_exits(syscalls->watch))
		syscall_watch_pass(syscalls->watch, &call->failure);
	if (call->is_held)
		tracer_resume(syscalls->tracer, call->failure.tid);
	call->is_held = false;
}

void syscalls_disarm(struct syscalls *syscalls)
{
	syscall_watch_expect(syscalls->watch, NULL, 0);
	task_breakpoints_clear(&syscalls->breakpoints);
	syscalls->is_awaiting = false;
}

/* Of all the breakpoints that are @placed, only those of @set give hits. */
static int arm(struct syscalls *syscalls, const struct failure *failure,
	       const struct breakpoint_set *set, const struct breakpoint_set *placed,
	       enum heirs heirs)
{
	struct task_breakpoints *breakpoints = &syscalls->breakpoints;
	int code = breakpoints->program = syscall_watch_program(syscalls->watch);

	syscall_watch_expect(syscalls->watch, NULL, 0);
	if (code >= 0)
		code = breakpoint_safety_check(&syscalls->safety, syscalls->machine, placed, code);
	if (!code)
		code = task_breakpoints_move(breakpoints, placed);
	if (!code)
		code = task_breakpoints_add(breakpoints, failure->tid, heirs);
	syscall_watch_expect(syscalls->watch, set, failure->number);
	return code;
}

bool syscalls_would_glance(struct syscalls *syscalls, const struct failed_call *call)
{
	struct breakpoint_set set = { 0 };

	if (call->is_held && syscalls->listener.foresee)
		glances_add(&syscalls->glances, syscalls->machine, &call->failure, &set,
			    &(unsigned int){ call->glances });
	return set.count;
}

static int arm_for_repeat(struct syscalls *syscalls, struct failed_call *call,
			  const struct breakpoint_set *set)
{
	struct glances *glances = &syscalls->glances;
	struct breakpoint_set placed = *set;

	if (syscalls->is_awaiting)
		syscalls_disarm(syscalls);
	if (syscalls->listener.foresee)
		glances_add(glances, syscalls->machine, &call->failure, &placed, &call->glances);
	syscall_watch_glance_at(syscalls->watch, glances->walk_end, glances->capability_test);

	int code = arm(syscalls, &call->failure, set, &placed, HEIRS_NONE);

	return code && set->count && placed.count > set->count
		       ? arm(syscalls, &call->failure, set, set, HEIRS_NONE)
		       : code;
}

/* Returns what the program gets in place of the failure, from a call that has @returned. */
static int64_t read_repeat(struct syscalls *syscalls, struct failure *failure, int64_t returned)
{
	struct notes notes = notebook_take_open(syscall_watch_notes(syscalls->watch), failure->tid);
	int64_t result = returned;

	vec_for_each(note, &notes)
		if (note->error && result >= 0)
			result = note->error;
	glances_read(&notes, failure);
	vec_free(&notes);
	return result;
}

enum repeat_end syscalls_repeat(struct syscalls *syscalls, struct failed_call *call,
				const struct breakpoint_set *set, int *code)
{
	struct failure *failure = &call->failure;
	int64_t result;

	*code = arm_for_repeat(syscalls, call, set);
	if (*code)
		return REPEAT_REFUSED;
	call->is_held = tracer_rewind(syscalls->tracer, failure->tid);
	/* In this order, the task makes up for what is taken even if we die. */
	if (call->is_held && call->take_back)
		call->take_back(failure);
	call->is_held = call->is_held &&
			tracer_repeat(syscalls->tracer, failure->tid, &result, &call->hits);
	task_breakpoints_rest(&syscalls->breakpoints);
	if (!call->is_held)
		return REPEAT_LOST;
	result = read_repeat(syscalls, failure, result);
	if (result != failure->result) {
		failure->result = result;
		return REPEAT_DIFFERED;
	}
	refusal_tidy_up(failure);
	return REPEAT_FAILED_AGAIN;
}

/* @code is that of adding the task of @failure, which may have ended. */
static void add_relatives(struct syscalls *syscalls, const struct failure *failure, int code)
{
	const struct task_filter *tasks = &syscalls->request.live->tasks;

	/* If each failure comes in a new thread, the first thread is the likeliest to make the
	 * next.
	 */
	if (failure->tid != failure->pid && code == -ESRCH)
		task_breakpoints_add(&syscalls->breakpoints, failure->pid, HEIRS_THREADS);
	/* And if in a new process, the next may be a child of the same parent. */
	if (failure->pid != syscalls->awaited_pid && syscalls->awaited_pid && failure->parent > 1 &&
	    !tasks->pids.count && !tasks->tids.count)
		task_breakpoints_add(&syscalls->breakpoints, failure->parent, HEIRS_ALL);
	syscalls->awaited_pid = failure->pid;
}

int syscalls_await(struct syscalls *syscalls, const struct failure *failure,
		   const struct breakpoint_set *set)
{
	if (syscalls->has_stopped)
		return -ESRCH;
	syscalls_watch_exits(syscalls);
	syscalls->is_awaiting = true;

	int code = arm(syscalls, failure, set, set, HEIRS_THREADS);

	if (code && code != -ESRCH && code != -ENOSPC)
		return code;
	add_relatives(syscalls, failure, code);
	return code == -ENOSPC && !syscalls->breakpoints.owners.count ? code : 0;
}

void syscalls_await_in(struct syscalls *syscalls, const struct failure *failure)
{
	if (syscalls->has_stopped || task_breakpoints_have(&syscalls->breakpoints, failure->tid))
		return;
	add_relatives(syscalls, failure,
		      task_breakpoints_add(&syscalls->breakpoints, failure->tid, HEIRS_THREADS));
	syscall_watch_expect(syscalls->watch, &syscalls->breakpoints.set, failure->number);
}

bool syscalls_are_awaited(const struct syscalls *syscalls)
{
	return syscalls->is_awaiting;
}

uint64_t syscalls_hit_count(const struct syscalls *syscalls)
{
	return TASKS_OWN_BREAKPOINTS ? syscall_watch_hit_count(syscalls->watch)
				     : task_breakpoints_shared_hits(&syscalls->breakpoints);
}

void syscalls_stop(struct syscalls *syscalls)
{
	syscalls->has_stopped = true;
	task_breakpoints_clear(&syscalls->breakpoints);
	let_go(syscalls);
	syscall_watch_stop(syscalls->watch);
}

void syscalls_count_losses(const struct syscalls *syscalls, struct totals *totals)
{
	struct syscall_counts counts = syscall_watch_counts(syscalls->watch);

	totals->lost += counts.lost;
	totals->missed += counts.missed;
	totals->has_gaps |= syscalls->has_gaps || counts.unfollowed;
}

void syscalls_warn_of_losses(const struct syscalls *syscalls)
{
	struct syscall_counts counts = syscall_watch_counts(syscalls->watch);

	if (counts.lost)
		log_warning("%" PRIu64 " failure%s lost: they came faster than they were read",
			    counts.lost, counts.lost == 1 ? " was" : "s were");
	if (counts.missed)
		log_warning(
			"the kernel skipped our look at %" PRIu64
			" system call%s, of any task, because an earlier look had been preempted",
			counts.missed, plural(counts.missed));
	if (counts.unfollowed)
		log_warning("the kernel had no memory to follow %" PRIu64 " task%s of the command",
			    counts.unfollowed, plural(counts.unfollowed));
}

size_t syscalls_note_survivors(const struct syscalls *syscalls)
{
	return syscall_watch_note_survivors(syscalls->watch);
}
