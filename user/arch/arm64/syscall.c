// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "arch/syscall.h"

#ifdef __aarch64__
#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#define SVC_0 0xd4000001U

enum {
	NUMBER_REGISTER = 8,
	/* Of a 32-bit task. */
	NARROW_NUMBER_REGISTER = 7,
	NARROW_SP = 13,
	NARROW_PC = 15,
	NARROW_CPSR = 16,
	NARROW_WORDS = 18,
	CPSR_THUMB = 1 << 5,
};

struct task_registers {
	union {
		struct user_regs_struct wide;
		uint32_t narrow[NARROW_WORDS];
	};
	bool is_32_bit;
};

/* The kernel tells a 32-bit task by the size of its register set. */
static int read_registers(pid_t task, struct task_registers *regs)
{
	struct iovec set = { &regs->wide, sizeof(regs->wide) };

	if (ptrace(PTRACE_GETREGSET, task, NT_PRSTATUS, &set))
		return -errno;
	regs->is_32_bit = set.iov_len == sizeof(regs->narrow);
	return 0;
}

static int write_set(pid_t task, unsigned long kind, void *bytes, size_t size)
{
	struct iovec set = { bytes, size };

	return ptrace(PTRACE_SETREGSET, task, kind, &set) ? -errno : 0;
}

int task_syscall_read(pid_t task, struct task_syscall *call)
{
	struct task_registers regs;
	int code = read_registers(task, &regs);

	if (code)
		return code;

	bool is_32_bit = regs.is_32_bit;

	*call = (struct task_syscall){
		.number = (int32_t)(is_32_bit ? regs.narrow[NARROW_NUMBER_REGISTER]
					      : regs.wide.regs[NUMBER_REGISTER]),
		.pc = is_32_bit ? regs.narrow[NARROW_PC] : regs.wide.pc,
		.sp = is_32_bit ? regs.narrow[NARROW_SP] : regs.wide.sp,
		.is_32_bit = is_32_bit,
	};
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		call->arguments[i] = is_32_bit ? regs.narrow[i] : regs.wide.regs[i];
	return 0;
}

/* By now the kernel has forgotten the call, so the instruction before has to tell. */
int task_syscall_read_at_signal(pid_t task, struct task_syscall *call)
{
	int code = task_syscall_read(task, call);

	if (!code && !call->is_32_bit &&
	    (uint32_t)ptrace(PTRACE_PEEKTEXT, task, call->pc - 4, 0) != SVC_0)
		call->number = -1;
	return code;
}

int task_syscall_result(pid_t task, const struct task_syscall *call, int64_t *result)
{
	struct task_registers regs;
	int code = read_registers(task, &regs);

	(void)call;
	if (!code)
		*result = regs.is_32_bit ? (int32_t)regs.narrow[0] : (int64_t)regs.wide.regs[0];
	return code;
}

static int resume_at(pid_t task, const struct task_syscall *call, bool is_again, uint64_t x0)
{
	struct task_registers regs;
	int code = read_registers(task, &regs);

	if (code)
		return code;
	if (regs.is_32_bit) {
		uint32_t size = regs.narrow[NARROW_CPSR] & CPSR_THUMB ? 2 : 4;

		regs.narrow[NARROW_PC] = (uint32_t)call->pc - (is_again ? size : 0);
		regs.narrow[0] = (uint32_t)x0;
		return write_set(task, NT_PRSTATUS, regs.narrow, sizeof(regs.narrow));
	}
	regs.wide.pc = call->pc - (is_again ? 4 : 0);
	regs.wide.regs[0] = x0;
	return write_set(task, NT_PRSTATUS, &regs.wide, sizeof(regs.wide));
}

/* The task is also made to forget that it is in a call. Otherwise a signal would take a first
 * argument of -512 for ERESTARTSYS, and rewind the task once more. */
int task_syscall_rewind(pid_t task, const struct task_syscall *call)
{
	int none = -1, code = resume_at(task, call, true, call->arguments[0]);

	return code ? code : write_set(task, NT_ARM_SYSTEM_CALL, &none, sizeof(none));
}

int task_syscall_finish(pid_t task, const struct task_syscall *call, int64_t result)
{
	return resume_at(task, call, false, (uint64_t)result);
}
#endif
