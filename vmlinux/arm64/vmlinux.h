// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The kernel types that bpf/ uses on arm64. */
#ifndef BRANCHSNOOP_VMLINUX_ARM64_VMLINUX_H
#define BRANCHSNOOP_VMLINUX_ARM64_VMLINUX_H

#include "../common.h"

struct user_pt_regs {
	__u64 regs[31], sp, pc, pstate;
};

struct pt_regs {
	struct user_pt_regs user_regs;
	__u64 orig_x0;
	__u32 syscallno;
};

/* What a perf_event program gets. */
struct bpf_perf_event_data {
	struct user_pt_regs regs;
	__u64 sample_period, addr;
};

static inline void function_arguments(const struct pt_regs *regs, __u64 *words)
{
#pragma unroll
	for (int i = 0; i < 6; i++)
		words[i] = regs->user_regs.regs[i];
}

static inline void syscall_arguments(const struct pt_regs *regs, __u64 *words)
{
	function_arguments(regs, words);
	words[0] = regs->orig_x0;
}

#define compat_syscall_arguments syscall_arguments

static inline __u64 syscall_number(const struct pt_regs *regs)
{
	return regs->syscallno;
}

/* Where a function's return address is until it makes a frame; less its signature. */
#define link_at_breakpoint(ctx) ((ctx)->regs.regs[30] | 0xffffULL << 48)

/* The same at a probe, perhaps signed. */
#define HAS_LINK_REGISTER 1
#define link_register(saved) (((const struct user_pt_regs *)(saved))->regs[30])

/* Something on the stack on which a kprobe's function runs. kprobe.multi's registers are not, and
 * at a return they lack sp. So this is the frame pointer. */
#define stack_at_kprobe(saved) ((const void *)((const struct user_pt_regs *)(saved))->regs[29])

static inline bool in_compat_syscall(const struct task_struct *task)
{
	return task->thread_info.flags & 1 << 22; /* TIF_32BIT */
}

struct task_struct___arm64 {
	struct thread_struct___arm64 {
		struct {
			unsigned long tp_value;
		} __attribute__((preserve_access_index)) uw;
		unsigned long fault_code;
	} __attribute__((preserve_access_index)) thread;
} __attribute__((preserve_access_index));

/* As it was when the task was made, or last left a CPU. A program sets it unseen by the kernel. */
static inline __u64 thread_pointer(const struct task_struct *task)
{
	return ((const struct task_struct___arm64 *)task)->thread.uw.tp_value;
}

/* Of the fault that last raised a signal: 1 or 0, or -1 if its syndrome is no data abort's. */
static inline __s8 page_fault_wrote(const struct task_struct *task)
{
	__u64 syndrome = ((const struct task_struct___arm64 *)task)->thread.fault_code;

	return (syndrome >> 26 & 0x3f) == 0x24 ? (__s8)(syndrome >> 6 & 1) : -1;
}

#endif
