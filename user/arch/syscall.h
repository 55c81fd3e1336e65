// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The system call of a task on this machine that is in a ptrace stop. Each function returns 0, or
 * the -errno of ptrace(): -ESRCH if the task has been killed meanwhile. */
#ifndef BRANCHSNOOP_ARCH_SYSCALL_H
#define BRANCHSNOOP_ARCH_SYSCALL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
	SYSCALL_ARGUMENTS = 6
};

struct task_syscall {
	int64_t number;
	uint64_t arguments[SYSCALL_ARGUMENTS];
	uint64_t pc, sp; /* @pc is where the task goes on after the call */
	bool is_32_bit; /* @number is then from the 32-bit table, whatever the program is */
};

/* At the stop on entry, or a seccomp stop. Later, arm64 has put the result in place of the first
 * argument; all else can still be read at the stop on exit. */
int task_syscall_read(pid_t task, struct task_syscall *call);

/* The same at a signal's stop. The number is -1 unless the task has just come out of a call. */
int task_syscall_read_at_signal(pid_t task, struct task_syscall *call);

/* The rest are for the stop on exit, and take the @call that was read on entry. */

/* Sets *@result, which is -errno for a failure in a 32-bit call too. */
int task_syscall_result(pid_t task, const struct task_syscall *call, int64_t *result);

/* Has the task make @call again as soon as it runs. A signal's handler may come first. */
int task_syscall_rewind(pid_t task, const struct task_syscall *call);

/* Has the task go on after @call, with @result. This undoes a rewind, and so is also for any stop
 * before the task has made the call again. */
int task_syscall_finish(pid_t task, const struct task_syscall *call, int64_t result);

#endif
