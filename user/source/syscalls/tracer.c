// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/syscalls/tracer.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/compat.h"
#include "arch/syscall.h"
#include "base/clock.h"
#include "base/map.h"
#include "model/error_code.h"
#include "source/syscalls/task.h"

enum {
	SYSCALL_STOP = SIGTRAP | 0x80,
	STOPS_AT_ONCE = 256,
	WAIT_MS = 10,
	LONGEST_REPEAT_MS = 5000,
	LONGEST_QUEUEING_MS = 200, /* a repeat may be waiting for a task that we hold */
	LONGEST_PARTING_MS = 1000,
	/* What stopping at every call may cost, in calls. A loop of successes ends it sooner. */
	MOST_STEPS = 4000,
	STEPS_FORGIVEN_A_SECOND = 200,
	LONGEST_STREAK = 250,
	MOST_SHADOWED_CALLS = 20000,
	MOST_RESTARTS = 8, /* each starts the call's timeout afresh */
};

struct tracee {
	uint32_t tid;
	struct task_syscall call; /* the last that it was seen to make */
	bool is_stepped; /* it is in that call, which the watch did not see begin */
	bool is_held;
	unsigned int restarts, calls_to_shadow;
	int signal; /* of the fault that it is held at; or 0 */
	uint64_t fault_address;
};

struct repeat {
	struct tracee *tracee; /* NULL unless one is under way */
	struct task_syscall call;
	bool has_begun, has_ended;
	int signal; /* if it is of a fault */
	bool is_interrupted; /* by another signal, whose handler runs first */
	int64_t result;
};

struct tracer {
	struct syscall_watch *watch;
	struct child *child;
	struct entry_sink sink;
	int signals;
	sigset_t old_mask;
	timer_t waker;
	bool has_waker;
	struct map tracees;
	VEC(struct failure) queue; /* whose tasks are held */
	struct repeat repeat;
	bool has_executed; /* until then the child runs our code */
	bool is_parting, is_in_the_way;
	uint64_t start_ns, steps, streak, streak_start_ns, shadowed_calls;
};

/* While we are stopped, so is each tracee at its next failure. A process that is not our command
 * must not be left like that. */
static void keep_awake(struct tracer *tracer)
{
	const struct timespec second = { .tv_sec = 1 };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT };

	tracer->has_waker = !timer_create(CLOCK_MONOTONIC, &event, &tracer->waker);
	if (tracer->has_waker)
		timer_settime(tracer->waker, 0, &(struct itimerspec){ second, second }, NULL);
}

struct tracer *tracer_new(struct syscall_watch *watch, struct child *child)
{
	struct tracer *tracer = xcalloc(1, sizeof(*tracer));
	sigset_t stops;

	*tracer = (struct tracer){ watch, child, .has_executed = !child, .start_ns = now_ns() };
	sigemptyset(&stops);
	sigaddset(&stops, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &stops, &tracer->old_mask);
	tracer->signals = signalfd(-1, &stops, SFD_NONBLOCK | SFD_CLOEXEC);
	if (!child)
		keep_awake(tracer);
	return tracer;
}

static struct tracee *tracee_of(struct tracer *tracer, uint32_t tid)
{
	struct tracee *tracee = map_get(&tracer->tracees, tid, 0);

	if (!tracee) {
		map_put(&tracer->tracees, tid, 0, tracee = xcalloc(1, sizeof(*tracee)));
		tracee->tid = tid;
	}
	return tracee;
}

static void forget(struct tracer *tracer, uint32_t tid)
{
	struct tracee *tracee = map_remove(&tracer->tracees, tid, 0);

	if (tracee == tracer->repeat.tracee)
		tracer->repeat.tracee = NULL;
	syscall_watch_forget_stop(tracer->watch, tid);
	free(tracee);
}

int tracer_seize(struct tracer *tracer, uint32_t tid)
{
	long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE |
		       (tracer->child ? PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK : 0);

	if (!map_get(&tracer->tracees, tid, 0) && ptrace(PTRACE_SEIZE, tid, 0, options))
		return -errno;
	tracee_of(tracer, tid);
	return 0;
}

void tracer_listen(struct tracer *tracer, struct entry_sink sink)
{
	tracer->sink = sink;
}

void tracer_shadow(struct tracer *tracer, uint32_t tid, unsigned int count)
{
	struct tracee *tracee = map_get(&tracer->tracees, tid, 0);

	if (tracee && tracer->shadowed_calls < MOST_SHADOWED_CALLS)
		tracee->calls_to_shadow = MAX(tracee->calls_to_shadow, count);
}

int tracer_fd(const struct tracer *tracer)
{
	return tracer->signals;
}

static void go_on(struct tracer *tracer, struct tracee *tracee, int signal)
{
	bool steps = tracee == tracer->repeat.tracee || tracee->is_stepped ||
		     tracee->calls_to_shadow ||
		     (tracer->has_executed && !syscall_watch_has_exits(tracer->watch));

	signal = signal ? signal : tracee->signal;
	tracee->signal = 0;
	tracee->is_held = false;
	ptrace(tracer->is_parting ? PTRACE_DETACH
	       : steps		  ? PTRACE_SYSCALL
				  : PTRACE_CONT,
	       tracee->tid, 0, (long)signal);
	if (tracer->is_parting)
		forget(tracer, tracee->tid);
}

/* The kernel refuses to let a task have two tracers. */
static bool is_our_fault(const struct tracer *tracer, const struct failure *failure)
{
	uint64_t request = failure->arguments[0];

	if (failure->number != SYS_ptrace || failure->is_32_bit || failure->result != -EPERM)
		return false;
	return request == PTRACE_TRACEME ||
	       ((request == PTRACE_ATTACH || request == PTRACE_SEIZE) &&
		(map_get(&tracer->tracees, (uint32_t)failure->arguments[1], 0) ||
		 !task_shares_our_ids(failure->tid)));
}

static void pass_on(struct tracer *tracer, struct tracee *tracee, const struct failure *failure)
{
	syscall_watch_add(tracer->watch, failure);
	go_on(tracer, tracee, 0);
}

static void hold(struct tracer *tracer, struct tracee *tracee, const struct failure *failure)
{
	if (is_our_fault(tracer, failure)) {
		task_syscall_rewind((pid_t)tracee->tid, &tracee->call);
		tracee->is_held = tracer->is_in_the_way = true;
		return;
	}
	/* A signal's handler may fail in the middle of a repeat. */
	if (tracee == tracer->repeat.tracee || tracer->is_parting) {
		pass_on(tracer, tracee, failure);
		return;
	}
	tracee->is_held = true;
	vec_push(&tracer->queue, *failure);
}

static void count_step(struct tracer *tracer)
{
	uint64_t now = coarse_now_ns();

	tracer->steps++;
	if (now - tracer->streak_start_ns >= NS_PER_SECOND || !tracer->streak) {
		tracer->streak_start_ns = now;
		tracer->streak = 0;
	}
	tracer->streak++;
}

static void enter_call(struct tracer *tracer, struct tracee *tracee)
{
	struct repeat *repeat = &tracer->repeat;
	const struct task_syscall *call = &tracee->call;

	if (task_syscall_read((pid_t)tracee->tid, &tracee->call))
		return;
	if (tracee == repeat->tracee && repeat->signal && !repeat->is_interrupted)
		repeat->tracee = NULL; /* the fault has not come again */
	if (tracee == repeat->tracee && !repeat->signal && call->pc == repeat->call.pc &&
	    call->sp == repeat->call.sp && call->number == repeat->call.number) {
		repeat->has_begun = true;
		syscall_watch_begin_repeat(tracer->watch, tracee->tid);
		return;
	}
	if (tracee->calls_to_shadow) {
		tracee->calls_to_shadow--;
		tracer->shadowed_calls += syscall_watch_has_exits(tracer->watch);
	}
	if (tracer->sink.take && !tracer->is_parting)
		tracer->sink.take(tracer->sink.context, tracee->tid, call);
	if (!syscall_watch_has_exits(tracer->watch)) {
		tracee->is_stepped = true;
		count_step(tracer);
	}
}

/* sigreturn's result is that of the call before the signal. */
static bool has_failed(const struct task_syscall *call, int64_t result)
{
	return error_code_reaches_programs(result) &&
	       (call->is_32_bit ? call->number != compat_abi()->sigreturn &&
					  call->number != compat_abi()->rt_sigreturn
				: call->number != SYS_rt_sigreturn);
}

static void leave_call(struct tracer *tracer, struct tracee *tracee, int64_t result)
{
	struct failure failure = { .time_ns = now_ns(),
				   .tid = tracee->tid,
				   .number = (uint64_t)tracee->call.number,
				   .result = result,
				   .returned = result,
				   .has_arguments = true,
				   .is_32_bit = tracee->call.is_32_bit };
	bool is_failure = has_failed(&tracee->call, result);
	bool is_ours =
		tracee->is_stepped && !(syscall_watch_has_exits(tracer->watch) &&
					syscall_watch_stop_of(tracer->watch, tracee->tid, NULL));

	tracee->is_stepped = false;
	if (!is_ours ||
	    !(syscall_watch_end_call(tracer->watch, &failure, is_failure) || is_failure)) {
		go_on(tracer, tracee, 0);
		return;
	}
	tracer->streak = 0;
	memcpy(failure.arguments, tracee->call.arguments, sizeof(failure.arguments));
	syscall_watch_note_interruption(tracer->watch, &failure);
	hold(tracer, tracee, &failure);
}

static void at_system_call(struct tracer *tracer, struct tracee *tracee)
{
	struct repeat *repeat = &tracer->repeat;
	struct __ptrace_syscall_info info = { 0 };

	ptrace(PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof(info), &info);
	if (info.op != PTRACE_SYSCALL_INFO_EXIT) {
		enter_call(tracer, tracee);
		go_on(tracer, tracee, 0);
	} else if (tracee == repeat->tracee && repeat->has_begun && !repeat->signal) {
		repeat->result = info.exit.rval;
		repeat->has_ended = tracee->is_held = true;
	} else {
		leave_call(tracer, tracee, info.exit.rval);
	}
}

/* Reads the call that @tracee is on its way back from. False if it is not. */
static bool is_returning(struct tracee *tracee, int64_t expected)
{
	pid_t tid = (pid_t)tracee->tid;
	int64_t result;

	return !task_syscall_read_at_signal(tid, &tracee->call) && tracee->call.number >= 0 &&
	       !task_syscall_result(tid, &tracee->call, &result) && result == expected;
}

/* A tracee is woken even by what it ignores, and calls such as epoll_wait() then fail. */
static void hide_interruption(struct tracer *tracer, struct tracee *tracee, int signal)
{
	bool can_restart =
		is_returning(tracee, -EINTR) &&
		(!RESULT_REPLACES_ARGUMENT ||
		 syscall_watch_restore_argument(tracer->watch, tracee->tid, &tracee->call));

	if (!can_restart || (signal && !task_ignores(tracee->tid, signal)))
		tracee->restarts = 0;
	else if (++tracee->restarts % MOST_RESTARTS)
		task_syscall_rewind((pid_t)tracee->tid, &tracee->call);
}

/* A program may send itself such a signal, but that comes at the end of a system call. */
static bool read_fault(struct tracee *tracee, int signal, struct failure *failure)
{
	siginfo_t info;

	if ((signal != SIGBUS && signal != SIGSEGV) ||
	    ptrace(PTRACE_GETSIGINFO, tracee->tid, 0, &info) || info.si_code <= 0 ||
	    task_syscall_read_at_signal((pid_t)tracee->tid, &tracee->call) ||
	    tracee->call.number >= 0)
		return false;
	*failure = (struct failure){ .time_ns = now_ns(),
				     .tid = tracee->tid,
				     .number = (uint64_t)tracee->call.number,
				     .signal = signal,
				     .signal_code = info.si_code,
				     .id = (uintptr_t)info.si_addr,
				     .pc = tracee->call.pc };
	return true;
}

static void at_fault(struct tracer *tracer, struct tracee *tracee, const struct failure *failure)
{
	struct repeat *repeat = &tracer->repeat;

	tracee->signal = failure->signal;
	if (tracee == repeat->tracee && repeat->signal == failure->signal &&
	    failure->id == tracee->fault_address && failure->pc == repeat->call.pc) {
		repeat->has_ended = tracee->is_held = true;
		return;
	}
	if (tracee == repeat->tracee && repeat->signal)
		repeat->tracee = NULL;
	tracee->fault_address = failure->id;
	syscall_watch_end_call(tracer->watch, failure, true);
	hold(tracer, tracee, failure);
}

static void at_signal(struct tracer *tracer, struct tracee *tracee, int signal)
{
	struct failure failure;

	if (tracer->sink.take && read_fault(tracee, signal, &failure)) {
		at_fault(tracer, tracee, &failure);
		return;
	}
	if (syscall_watch_stop_of(tracer->watch, tracee->tid, NULL) != signal) {
		tracer->repeat.is_interrupted |= tracee == tracer->repeat.tracee;
		tracer->is_in_the_way |= syscall_watch_wants_release(tracer->watch);
		if (tracer->is_in_the_way && !tracer->is_parting &&
		    task_ignores(tracee->tid, signal)) {
			tracee->is_held = true;
			return;
		}
		if (!tracer->repeat.has_begun || tracee != tracer->repeat.tracee)
			hide_interruption(tracer, tracee, signal);
		go_on(tracer, tracee, signal);
		return;
	}
	syscall_watch_stop_of(tracer->watch, tracee->tid, &failure);
	if (is_returning(tracee, failure.returned) &&
	    tracee->call.number == (int64_t)failure.number) {
		memcpy(tracee->call.arguments, failure.arguments, sizeof(failure.arguments));
		hold(tracer, tracee, &failure);
	} else {
		pass_on(tracer, tracee, &failure);
	}
}

static void at_event(struct tracer *tracer, struct tracee *tracee, int event, int signal)
{
	unsigned long other = 0;

	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP && !tracer->is_parting) {
		ptrace(PTRACE_LISTEN, tracee->tid, 0, 0); /* job control */
		return;
	}
	if (event != PTRACE_EVENT_STOP)
		ptrace(PTRACE_GETEVENTMSG, tracee->tid, 0, &other);
	if (event == PTRACE_EVENT_EXEC) {
		tracer->has_executed = true;
		tracer->streak = 0;
		if (other && other != tracee->tid)
			forget(tracer, (uint32_t)other); /* the thread has its leader's id now */
	} else if (other) {
		/* Parting has to wait for it, but it may have come and gone already. */
		if (!waitid(P_PID, (id_t)other, &(siginfo_t){ 0 },
			    WEXITED | WNOHANG | WNOWAIT | __WALL))
			tracee_of(tracer, (uint32_t)other);
	} else if (tracer->is_parting && signal == SIGTRAP) {
		hide_interruption(tracer, tracee, 0);
	}
	go_on(tracer, tracee, 0);
}

/* Returns false if no tracee has stopped or ended. */
static bool see_to_one(struct tracer *tracer)
{
	int status;
	pid_t tid = waitpid(-1, &status, WNOHANG | __WALL);

	if (tid <= 0)
		return false;
	if (!WIFSTOPPED(status)) {
		forget(tracer, (uint32_t)tid);
		if (tracer->child && tid == child_pid(tracer->child))
			child_was_reaped(tracer->child, status);
		return true;
	}

	struct tracee *tracee = tracee_of(tracer, (uint32_t)tid);

	if (status >> 16)
		at_event(tracer, tracee, status >> 16, WSTOPSIG(status));
	else if (WSTOPSIG(status) == SYSCALL_STOP)
		at_system_call(tracer, tracee);
	else
		at_signal(tracer, tracee, WSTOPSIG(status));
	return true;
}

static bool see_to_one_or_rearm(struct tracer *tracer)
{
	struct signalfd_siginfo news;

	return see_to_one(tracer) ||
	       (read(tracer->signals, &news, sizeof(news)) > 0 && see_to_one(tracer));
}

static void see_to_one_or_wait(struct tracer *tracer)
{
	if (!see_to_one_or_rearm(tracer))
		poll(&(struct pollfd){ tracer->signals, POLLIN, 0 }, 1, WAIT_MS);
}

bool tracer_next(struct tracer *tracer, struct failure *failure)
{
	for (unsigned int i = 0;
	     i < STOPS_AT_ONCE && !tracer->queue.count && !tracer->is_in_the_way; i++)
		if (!see_to_one_or_rearm(tracer))
			break;
	if (!tracer->queue.count)
		return false;
	*failure = *tracer->queue.at;
	memmove(tracer->queue.at, tracer->queue.at + 1,
		--tracer->queue.count * sizeof(*tracer->queue.at));
	return true;
}

void tracer_resume(struct tracer *tracer, uint32_t tid)
{
	struct tracee *tracee = map_get(&tracer->tracees, tid, 0);

	if (tracee && tracee->is_held)
		go_on(tracer, tracee, 0);
}

static void resume_queued(struct tracer *tracer)
{
	vec_for_each(failure, &tracer->queue) {
		syscall_watch_add(tracer->watch, failure);
		tracer_resume(tracer, failure->tid);
	}
	tracer->queue.count = 0;
}

bool tracer_rewind(struct tracer *tracer, uint32_t tid)
{
	struct tracee *tracee = map_get(&tracer->tracees, tid, 0);

	return tracee && tracee->is_held &&
	       (tracee->signal || !task_syscall_rewind((pid_t)tid, &tracee->call));
}

bool tracer_repeat(struct tracer *tracer, uint32_t tid, int64_t *result,
		   const struct breakpoint_hits **hits)
{
	struct tracee *tracee = map_get(&tracer->tracees, tid, 0);
	struct repeat *repeat = &tracer->repeat;
	uint64_t start_ns = now_ns(), waited_ms = 0;

	*repeat = (struct repeat){ tracee, tracee->call, .signal = tracee->signal };
	if (tracee->signal)
		syscall_watch_begin_repeat(tracer->watch, tid);
	tracee->signal = 0;
	go_on(tracer, tracee, 0);
	while (repeat->tracee && !repeat->has_ended && waited_ms < LONGEST_REPEAT_MS) {
		see_to_one_or_wait(tracer);
		waited_ms = (now_ns() - start_ns) / NS_PER_MS;
		if (waited_ms >= LONGEST_QUEUEING_MS)
			resume_queued(tracer);
	}

	bool has_ended = repeat->tracee && repeat->has_ended;

	*hits = syscall_watch_end_repeat(tracer->watch);
	*result = repeat->result;
	*repeat = (struct repeat){ 0 };
	return has_ended;
}

bool tracer_is_a_burden(const struct tracer *tracer)
{
	uint64_t seconds = (now_ns() - tracer->start_ns) / NS_PER_SECOND;

	return tracer->streak > LONGEST_STREAK ||
	       tracer->steps > MOST_STEPS + seconds * STEPS_FORGIVEN_A_SECOND;
}

bool tracer_is_in_the_way(const struct tracer *tracer)
{
	return tracer->is_in_the_way;
}

static size_t count_running(const struct tracer *tracer)
{
	size_t count = 0;

	map_for_each(slot, &tracer->tracees)
		count += !((struct tracee *)slot->value)->is_held;
	return count;
}

/* The held go last, since one may be waiting to trace another. The kernel lets go of any that is
 * too deep asleep when we exit. */
static void part(struct tracer *tracer)
{
	uint64_t start_ns = now_ns();

	tracer->is_parting = true;
	resume_queued(tracer);
	map_for_each(slot, &tracer->tracees)
		if (!((struct tracee *)slot->value)->is_held)
			ptrace(PTRACE_INTERRUPT, (pid_t)slot->a, 0, 0);
	while (count_running(tracer) && now_ns() - start_ns < LONGEST_PARTING_MS * NS_PER_MS)
		see_to_one_or_wait(tracer);
	map_for_each(slot, &tracer->tracees) {
		ptrace(PTRACE_DETACH, (pid_t)slot->a, 0,
		       (long)((struct tracee *)slot->value)->signal);
		free(slot->value);
	}
}

void tracer_free(struct tracer *tracer)
{
	if (!tracer)
		return;
	part(tracer);
	syscall_watch_forget_stop(tracer->watch, 0);
	map_free(&tracer->tracees);
	vec_free(&tracer->queue);
	if (tracer->has_waker)
		timer_delete(tracer->waker);
	close(tracer->signals);
	pthread_sigmask(SIG_SETMASK, &tracer->old_mask, NULL);
	free(tracer);
}
