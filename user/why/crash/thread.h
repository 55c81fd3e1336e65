// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading the state of a thread that met a signal. */
#ifndef BRANCHSNOOP_WHY_CRASH_THREAD_H
#define BRANCHSNOOP_WHY_CRASH_THREAD_H

#include "arch/registers.h"
#include "model/fault.h"
#include "symbol/machine.h"

static inline uint64_t fault_register(const struct fault *fault, uint8_t reg)
{
	return fault->saved[saved_register_word(arch_native(), reg)];
}

static inline uint64_t fault_pc(const struct fault *fault)
{
	return fault->saved[arch_native()->saved.pc];
}

static inline uint64_t fault_sp(const struct fault *fault)
{
	return fault_register(fault, arch_native()->stack_pointer);
}

static inline struct frame fault_place(const struct fault *fault, uint64_t addr)
{
	return (struct frame){ addr, machine_site(fault->machine, fault->pid, addr) };
}

/* Where a function would return to that has made no frame. */
static inline bool fault_link(const struct fault *fault, uint64_t *link)
{
	if (arch_native()->link == NO_REGISTER)
		return stack_copy_word(&fault->stack, fault_sp(fault), link);
	*link = arch_code_address(arch_native(), fault_register(fault, arch_native()->link));
	return true;
}

#endif
