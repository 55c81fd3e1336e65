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
};

#endif
