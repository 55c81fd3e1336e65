// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What is particular to the kernel of the machine that we are built for. */
#ifndef BRANCHSNOOP_ARCH_NATIVE_H
#define BRANCHSNOOP_ARCH_NATIVE_H

/* SYSCALL_PREFIX starts the names of the system calls' functions. SYSCALL_ALIASES has the public
 * name and the kernel's for those that differ here alone. SYSCALL_DISPATCHER is the function that
 * takes the address of their table. RESULT_REPLACES_ARGUMENT says whether a call's result goes
 * where its first argument was.
 *
 * The rest are about hardware breakpoints in the kernel: whether one can stay on a target for every
 * task, whether one can belong to a task, and whether the kernel leaves one by a single step. */
#if defined(__x86_64__)
#define NATIVE_ARCH ARCH_X86_64
#define SYSCALL_PREFIX "__x64_sys_"
#define SYSCALL_DISPATCHER "do_syscall_64"
#define SYSCALL_ALIASES
#define PROBES_BY_BREAKPOINT true
#define TASKS_OWN_BREAKPOINTS true
#define STEPS_PAST_BREAKPOINTS false
#define RESULT_REPLACES_ARGUMENT false
#elif defined(__aarch64__)
#define NATIVE_ARCH ARCH_ARM64
#define SYSCALL_PREFIX "__arm64_sys_"
#define SYSCALL_DISPATCHER "do_el0_svc"
#define SYSCALL_ALIASES { "fadvise64", "fadvise64_64" }, { "personality", "arm64_personality" },
#define PROBES_BY_BREAKPOINT false
#define TASKS_OWN_BREAKPOINTS false
#define STEPS_PAST_BREAKPOINTS true
#define RESULT_REPLACES_ARGUMENT true
#else
#error "branchsnoop runs on x86-64 and arm64"
#endif

#endif
