// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/branch.h"

#include "base/macros.h"

const char *branch_type_name(enum branch_type type)
{
	static const char *const names[BRANCH_TYPE_COUNT] = {
		[BRANCH_COND] = "cond",
		[BRANCH_UNCOND] = "uncond",
		[BRANCH_IND] = "ind",
		[BRANCH_CALL] = "call",
		[BRANCH_IND_CALL] = "ind_call",
		[BRANCH_RET] = "ret",
		[BRANCH_SYSCALL] = "syscall",
		[BRANCH_SYSRET] = "sysret",
		[BRANCH_COND_CALL] = "cond_call",
		[BRANCH_COND_RET] = "cond_ret",
		[BRANCH_ERET] = "eret",
		[BRANCH_IRQ] = "irq",
		[BRANCH_SERROR] = "serror",
		[BRANCH_NO_TX] = "no_tx",
		[BRANCH_FAULT_ALIGN] = "fault_algn",
		[BRANCH_FAULT_DATA] = "fault_data",
		[BRANCH_FAULT_INST] = "fault_inst",
		[BRANCH_ARCH_1] = "arch_1",
		[BRANCH_ARCH_2] = "arch_2",
		[BRANCH_ARCH_3] = "arch_3",
		[BRANCH_ARCH_4] = "arch_4",
		[BRANCH_ARCH_5] = "arch_5",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

const char *speculation_name(enum speculation speculation)
{
	static const char *const names[] = { NULL, "spec_wrong_path", "non_spec_correct_path",
					     "spec_correct_path" };

	return speculation < ARRAY_SIZE(names) ? names[speculation] : NULL;
}

const char *privilege_name(enum privilege privilege)
{
	static const char *const names[] = { NULL, "user", "kernel", "hypervisor" };

	return privilege < ARRAY_SIZE(names) ? names[privilege] : NULL;
}
