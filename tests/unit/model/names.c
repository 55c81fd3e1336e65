// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <criterion/criterion.h>
#include <linux/perf_event.h>

#include "model/branch.h"
#include "model/target.h"

Test(model, perfs_numbers_have_perfs_names)
{
	cr_expect_null(branch_type_name((enum branch_type)PERF_BR_UNKNOWN));
	cr_expect_str_eq(branch_type_name((enum branch_type)PERF_BR_COND), "cond");
	cr_expect_str_eq(branch_type_name((enum branch_type)PERF_BR_IND_CALL), "ind_call");
	cr_expect_str_eq(branch_type_name((enum branch_type)PERF_BR_ERET), "eret");
	cr_expect_str_eq(branch_type_name((enum branch_type)PERF_BR_NO_TX), "no_tx");
	cr_expect_null(branch_type_name(BRANCH_TYPE_COUNT));
	cr_expect_str_eq(speculation_name((enum speculation)PERF_BR_SPEC_WRONG_PATH),
			 "spec_wrong_path");
	cr_expect_str_eq(privilege_name((enum privilege)PERF_BR_PRIV_HV), "hypervisor");
	cr_expect_null(privilege_name(PRIVILEGE_UNKNOWN));
}

Test(model, every_mechanism_has_a_name_and_a_kind)
{
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++)
		cr_expect_not_null(mechanism_name(via));
	cr_expect_eq(mechanism_kind(VIA_KPROBE_MULTI), TARGET_ENTRY);
	cr_expect_eq(mechanism_kind(VIA_KRETPROBE), TARGET_EXIT);
	cr_expect_eq(mechanism_kind(VIA_TP_BTF), TARGET_TRACEPOINT);
}

Test(model, a_result_takes_only_its_own_bits_of_the_register)
{
	const uint64_t raw = 0x12345678ffffffea;

	cr_expect_eq(value_from_register((struct value_type){ VALUE_SIGNED, 4 }, raw), -22);
	cr_expect_eq(value_from_register((struct value_type){ VALUE_UNSIGNED, 4 }, raw),
		     0xffffffea);
	cr_expect_eq(value_from_register((struct value_type){ VALUE_BOOL, 1 }, 0xff00), 0);
	cr_expect_eq(value_from_register((struct value_type){ VALUE_UNKNOWN, 0 }, raw),
		     (int64_t)raw);
}
