// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An instruction set, and how Linux uses it. It is chosen at run time, since a recording may come
 * from another kind of machine.
 *
 * Registers go by their numbers in the encoding: rax is 0 and rcx 1; x0 is 0 and arm64's sp 31. */
#ifndef BRANCHSNOOP_ARCH_ARCH_H
#define BRANCHSNOOP_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/native.h"
#include "model/arch.h"

enum {
	REGISTER_COUNT = 32, /* the most that any instruction set has */
	NO_REGISTER = 0xff,
	MOST_ARGUMENT_REGISTERS = 8,
};

struct arch {
	enum arch_id id;
	const char *name; /* as `uname -m` gives it */
	const char *source_folder; /* in the kernel's tree; or NULL */
	enum arch_id kernel; /* that of the 64-bit kernel which runs such code */
	uint16_t elf_machine;
	uint32_t ifunc_relocation; /* the type of one whose value a function chooses */
	uint8_t insn_size; /* 0 if it varies */
	uint8_t call_size; /* of a direct call */
	uint8_t hook_offset; /* of a kernel function's tracing hook, after any landing pad */

	/* The rest is for those whose data flow we follow: see arch_has_effects(). */
	uint8_t register_count;
	const char *const *register_names; /* by number, at their full width */
	const uint8_t *dwarf_numbers; /* by number */

	/* The calling convention. */
	uint8_t result, stack_pointer, frame_pointer;
	uint8_t link; /* holds the return address at entry; NO_REGISTER if the stack's top does */
	uint8_t argument_count, arguments[MOST_ARGUMENT_REGISTERS];
	uint32_t caller_saved; /* a bit for each register that a call may change */
	uint32_t hook_clobbers; /* the same for the tracing hook, while a tracer is on it */

	/* The kernel's struct pt_regs, as an array of 64-bit words. See arch/registers.h. */
	struct saved_layout {
		const uint8_t *registers; /* by number */
		uint8_t flags, pc;
		uint16_t awaits_pad; /* in the flags: an indirect branch has just landed */
		uint8_t count; /* of words, up to the last one that holds a register */
	} saved;

	const struct arch_ops *ops; /* for arch/ alone */
};

/* Never NULL. An instruction set that we lack decodes nothing. */
const struct arch *arch_get(enum arch_id id);

/* By an ELF header's e_machine. */
enum arch_id arch_of_elf(unsigned int machine);

/* That of the machine we run on. */
static inline const struct arch *arch_native(void)
{
	return arch_get(NATIVE_ARCH);
}

/* True if effect_decode() works for @arch, and it has a calling convention and saved registers. */
static inline bool arch_has_effects(const struct arch *arch)
{
	return arch->register_count;
}

/* These return NO_REGISTER if no general register has that name, or that number in DWARF. */
uint8_t arch_register_named(const struct arch *arch, const char *name);
uint8_t arch_register_from_dwarf(const struct arch *arch, uint64_t number);

/* The address in a pointer to code that may be signed, as arm64's return addresses are. */
uint64_t arch_code_address(const struct arch *arch, uint64_t pointer);

bool arch_signs_pointers(const struct arch *arch);

/* Which argument @reg holds at a function's entry, from 0; or -1. */
int arch_argument_in(const struct arch *arch, uint8_t reg);

/* The register in which the kernel function @name returns its result. A few that are written in
 * assembly have a convention of their own. */
uint8_t arch_result_register(const struct arch *arch, const char *name);

#endif
