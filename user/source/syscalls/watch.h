// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The BPF programs that report failed system calls, and the hits of breakpoints. */
#ifndef BRANCHSNOOP_SOURCE_SYSCALLS_WATCH_H
#define BRANCHSNOOP_SOURCE_SYSCALLS_WATCH_H

#include "arch/syscall.h"
#include "code/breakpoint.h"
#include "model/failure.h"
#include "source/live/request.h"
#include "source/syscalls/notes.h"
#include "symbol/machine.h"

struct syscall_watch;

/* Loads them for the tasks that @request names. @command is a pidfd, or -1. Until
 * syscall_watch_exits(), no system call runs any of them. Sets *@out even on failure. */
int syscall_watch_open(struct syscall_watch **out, const struct live_request *request,
		       struct machine *machine, int command, struct error *error);
void syscall_watch_close(struct syscall_watch *watch); /* accepts NULL */

/* From now on each system call of the machine ends in a program. That stops a tracee of ours whose
 * call has failed, by sending it a signal. */
int syscall_watch_exits(struct syscall_watch *watch, struct error *error);
bool syscall_watch_has_exits(const struct syscall_watch *watch);

/* Attaches @hook, unless it has been. Returns 0 or a negative errno. */
int syscall_watch_hook(struct syscall_watch *watch, enum note_hook hook);

/* Has the end of a call that makes a netlink socket or a ring reported as a failure is. */
void syscall_watch_announce(struct syscall_watch *watch);

/* What the programs have noted. */
struct notebook *syscall_watch_notes(struct syscall_watch *watch);

/* NULL if the kernel has none. */
const struct btf *syscall_watch_types(const struct syscall_watch *watch);

/* Gives @failure, which a tracer has seen, the notes that its task has made since the last. Returns
 * true if one of them is a failure. Otherwise they are kept only if it @has_failed. */
bool syscall_watch_end_call(struct syscall_watch *watch, const struct failure *failure,
			    bool has_failed);

/* Detaches them all. What they have reported can still be read. */
void syscall_watch_stop(struct syscall_watch *watch);

/* No task is stopped for this kind of failure any more. */
void syscall_watch_pass(struct syscall_watch *watch, const struct failure *failure);

/* Readable when there is news. */
int syscall_watch_fd(const struct syscall_watch *watch);

/* Takes the oldest failure for which no task was stopped, if it came by @latest_ns. *@hits, which
 * last until the next call, are NULL unless the breakpoints that are now set were there for all of
 * it. */
bool syscall_watch_next(struct syscall_watch *watch, uint64_t latest_ns, struct failure *failure,
			const struct breakpoint_hits **hits);

/* Has it deliver @failure too, which someone else has seen. */
void syscall_watch_add(struct syscall_watch *watch, const struct failure *failure);

/* The signal that was sent to stop @tid, or 0. With @failure, takes that over too. */
int syscall_watch_stop_of(struct syscall_watch *watch, uint32_t tid, struct failure *failure);

/* Has syscall_watch_next() deliver the failure for which @tid, or with 0 any task, will not stop
 * after all. */
void syscall_watch_forget_stop(struct syscall_watch *watch, uint32_t tid);

/* Where a result replaces the first argument, a call that failed with EINTR can be made again only
 * if that was kept. The first notes a failure that the watch did not report itself. The second puts
 * the argument back in @call, once, and returns false if it has none for that call. */
void syscall_watch_note_interruption(struct syscall_watch *watch, const struct failure *failure);
bool syscall_watch_restore_argument(struct syscall_watch *watch, uint32_t tid,
				    struct task_syscall *call);

/* True if a tracee has made a child that is about to trace it. That tracee is sent a signal too. */
bool syscall_watch_wants_release(const struct syscall_watch *watch);

/* The program for breakpoints: a descriptor that @watch owns, or a negative errno. */
int syscall_watch_program(struct syscall_watch *watch);

/* Says where the breakpoints now are, and in which system call hits count. With NULL none does. */
void syscall_watch_expect(struct syscall_watch *watch, const struct breakpoint_set *set,
			  uint64_t number);

/* Says where a breakpoint that is not among those makes a NOTE_WALK, and a NOTE_CAPABILITY. */
void syscall_watch_glance_at(struct syscall_watch *watch, uint64_t walk_end,
			     uint64_t capability_test);

/* Between these two only the hits of @tid count, and its failures do not. Beginning again drops the
 * hits so far. They last until the next beginning. */
void syscall_watch_begin_repeat(struct syscall_watch *watch, uint32_t tid);
const struct breakpoint_hits *syscall_watch_end_repeat(struct syscall_watch *watch);

struct syscall_counts {
	uint64_t missed; /* times that the kernel skipped a program, for any task */
	uint64_t lost; /* failures that found no room */
	uint64_t unfollowed; /* descendants of the command that could not be marked */
	uint64_t hits;
};

uint64_t syscall_watch_hit_count(const struct syscall_watch *watch); /* it is quicker */
struct syscall_counts syscall_watch_counts(const struct syscall_watch *watch);

/* Notes the command's descendants that still run, and returns how many there are. */
size_t syscall_watch_note_survivors(const struct syscall_watch *watch);

/* The map that marks the command's tasks, for other programs to share. */
int syscall_watch_followed(const struct syscall_watch *watch);

#endif
