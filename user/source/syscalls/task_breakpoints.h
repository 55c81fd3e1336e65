// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Breakpoints that belong to tasks. The debug registers hold them only while such a task runs, so
 * no other task pays for them, and the kernel's code stays as it is.
 *
 * Linux gives an arm64 task none in the kernel. There each CPU has them instead, while it runs a
 * task of the smallest cgroup that holds the owners, and the program passes over the others. */
#ifndef BRANCHSNOOP_SOURCE_SYSCALLS_TASK_BREAKPOINTS_H
#define BRANCHSNOOP_SOURCE_SYSCALLS_TASK_BREAKPOINTS_H

#include "code/breakpoint.h"
#include "source/syscalls/scope.h"

enum {
	MOST_TASKS_WITH_BREAKPOINTS = 64
};

/* Who gets a task's breakpoints when it creates them. */
enum heirs {
	HEIRS_NONE,
	HEIRS_THREADS,
	HEIRS_ALL,
};

struct breakpoint_owner {
	uint32_t tid;
	enum heirs heirs;
	int events[BREAKPOINTS_AT_ONCE];
	size_t count; /* fewer if someone else has some of its debug registers */
};

/* Initialise as { .program = the BPF program to run }. All the tasks have the same addresses. */
struct task_breakpoints {
	int program;
	struct breakpoint_set set;
	VEC(struct breakpoint_owner) owners; /* oldest first */

	/* Where tasks cannot have their own. */
	VEC(struct breakpoint_owner) cpus;
	struct cgroup_scope scope;
	uint64_t earlier_hits; /* of events that are closed */
};

/* These two return 0 or a negative errno: -ENOSPC if someone else has the task's debug registers,
 * and -EINVAL for code that the kernel allows no breakpoint in. Set them before adding a task, and
 * ask breakpoint_safety_check() first. */
int task_breakpoints_move(struct task_breakpoints *all, const struct breakpoint_set *set);
int task_breakpoints_add(struct task_breakpoints *all, uint32_t tid, enum heirs heirs);

bool task_breakpoints_have(const struct task_breakpoints *all, uint32_t tid);

/* The same, after a look at whether the task has moved to a cgroup that they do not cover. That is
 * too slow to ask at each failure. */
bool task_breakpoints_confirm(struct task_breakpoints *all, uint32_t tid);

/* Switches off those that other tasks would meet, until the next move. */
void task_breakpoints_rest(struct task_breakpoints *all);

/* How often they have fired, for any task. 0 where tasks have their own. */
uint64_t task_breakpoints_shared_hits(const struct task_breakpoints *all);

/* Takes them from all the tasks. It is then ready for more. */
void task_breakpoints_clear(struct task_breakpoints *all);

#endif
