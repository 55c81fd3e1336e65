// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* arm64's registers, and the conventions of AAPCS64 and of Linux. */
#include "arch/arm64/arm64.h"

#include <elf.h>

#include "base/bits.h"
#include "base/macros.h"

enum {
	KERNEL_HALF_BIT = 55, /* the one bit of an address that a signature leaves alone */
	ADDRESS_BITS = 48,
	PSTATE_BTYPE = 3 << 10,
};

static uint8_t flags_of(uint64_t pstate)
{
	return arm64_flags(bit_field(pstate, 28, 4));
}

/* The compiler leaves two nops after any landing pad. The kernel turns the first into
 * `mov x9, x30` at boot, and the second into a call while the function is traced. */
static bool find_hook(const struct listed_insn *insns, size_t count, size_t *index)
{
	size_t first = count && insns->insn.flags & INSN_LANDING_PAD;

	*index = first + 1;
	return *index < count && insns[first].insn.flags & (INSN_NOP | INSN_SAVES_LINK);
}

/* Since Linux 6.3, the address of the function's ftrace_ops. Its high half is no instruction. */
static size_t data_of_hook(const uint8_t last[LARGEST_HOOK_DATA])
{
	return last[7] == 0xff && last[6] >= 0xf0 ? LARGEST_HOOK_DATA : 0;
}

/* Code lies within 48 bits of either end, even where addresses have 52. */
static uint64_t without_signature(uint64_t pointer)
{
	uint64_t high = UINT64_MAX << ADDRESS_BITS;

	return bit_field(pointer, KERNEL_HALF_BIT, 1) ? pointer | high : pointer & ~high;
}

static const char *const names[] = { "x0",  "x1",  "x2",  "x3",	 "x4",	"x5",  "x6",  "x7",
				     "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
				     "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
				     "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp" };

/* DWARF and struct pt_regs both keep the order of the encoding. */
static const uint8_t in_order[] = {
	0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10, 11, 12, 13, 14, 15,
	16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
};

static const struct arch_ops ops = {
	.decode = arm64_decode,
	.text = arm64_text,
	.effect = arm64_effect,
	.flags = flags_of,
	.find_hook = find_hook,
	.hook_data_size = data_of_hook,
	.find_stubs = arm64_find_stubs,
	.veneer_target = arm64_veneer_target,
	.without_signature = without_signature,
	.flags_after_test = FLAG_BORROW,
};

const struct arch arm64_arch = {
	.id = ARCH_ARM64,
	.name = "aarch64",
	.source_folder = "arch/arm64",
	.kernel = ARCH_ARM64,
	.elf_machine = EM_AARCH64,
	.ifunc_relocation = R_AARCH64_IRELATIVE,
	.insn_size = ARM64_INSN_SIZE,
	.call_size = ARM64_INSN_SIZE,
	.hook_offset = ARM64_INSN_SIZE,
	.register_count = ARRAY_SIZE(names),
	.register_names = names,
	.dwarf_numbers = in_order,
	.result = 0,
	.stack_pointer = ARM64_SP,
	.frame_pointer = ARM64_FP,
	.link = ARM64_LR,
	.argument_count = 8,
	.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.caller_saved = (BIT(19) - 1) | BIT(ARM64_LR),
	.hook_clobbers = (BIT(18) - BIT(9)) | BIT(ARM64_LR),
	.saved = { in_order, .flags = 33, .pc = 32, .awaits_pad = PSTATE_BTYPE, .count = 34 },
	.ops = &ops,
};
