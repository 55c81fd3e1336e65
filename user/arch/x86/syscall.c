// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "arch/syscall.h"

#ifdef __x86_64__
#include <errno.h>
#include <linux/audit.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/user.h>

/* Of `syscall` and of `int 0x80`. After `sysenter`, the kernel returns to just past an `int 0x80`
 * in the vDSO, so that this holds there too. */
enum {
	SYSCALL_INSN_SIZE = 2
};

/* Unlike a register set, this has one layout for 32-bit and 64-bit tasks. */
static int transfer(enum __ptrace_request request, pid_t task, struct user_regs_struct *regs)
{
	return ptrace(request, task, NULL, regs) ? -errno : 0;
}

int task_syscall_read(pid_t task, struct task_syscall *call)
{
	struct __ptrace_syscall_info info;
	struct user_regs_struct regs;

	if (ptrace(PTRACE_GET_SYSCALL_INFO, task, sizeof(info), &info) < 0 ||
	    transfer(PTRACE_GETREGS, task, &regs))
		return -errno;

	bool is_32_bit = info.arch == AUDIT_ARCH_I386;
	const uint64_t wide[] = { regs.rdi, regs.rsi, regs.rdx, regs.r10, regs.r8, regs.r9 };
	const uint64_t narrow[] = { regs.rbx, regs.rcx, regs.rdx, regs.rsi, regs.rdi, regs.rbp };

	*call = (struct task_syscall){ .number = (int32_t)regs.orig_rax,
				       .pc = regs.rip,
				       .sp = regs.rsp,
				       .is_32_bit = is_32_bit };
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		call->arguments[i] = is_32_bit ? (uint32_t)narrow[i] : wide[i];
	return 0;
}

int task_syscall_read_at_signal(pid_t task, struct task_syscall *call)
{
	return task_syscall_read(task, call);
}

int task_syscall_result(pid_t task, const struct task_syscall *call, int64_t *result)
{
	struct user_regs_struct regs;
	int code = transfer(PTRACE_GETREGS, task, &regs);

	if (!code)
		*result = call->is_32_bit ? (int32_t)regs.rax : (int64_t)regs.rax;
	return code;
}

static int resume_at(pid_t task, uint64_t pc, int64_t rax)
{
	struct user_regs_struct regs;
	int code = transfer(PTRACE_GETREGS, task, &regs);

	regs.rip = pc;
	regs.rax = (uint64_t)rax;
	return code ? code : transfer(PTRACE_SETREGS, task, &regs);
}

int task_syscall_rewind(pid_t task, const struct task_syscall *call)
{
	return resume_at(task, call->pc - SYSCALL_INSN_SIZE, call->number);
}

int task_syscall_finish(pid_t task, const struct task_syscall *call, int64_t result)
{
	return resume_at(task, call->pc, result);
}
#endif
