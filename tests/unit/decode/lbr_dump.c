// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From the lines of a dump to branches in order. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/bits.h"
#include "decode/lbr.h"

static void add_line(struct lbr_dump *dump, const char *text)
{
	struct error error;
	char line[160];

	snprintf(line, sizeof(line), "%s", text);
	cr_assert_eq(lbr_dump_add_line(dump, line, 0, &error), 0, "%s", text);
}

static void set(struct lbr_dump *dump, uint32_t msr, uint64_t value)
{
	char line[64];

	snprintf(line, sizeof(line), "%x %" PRIx64, msr, value);
	add_line(dump, line);
}

static struct lbr_stack decoded(const struct lbr_dump *dump, const char *cpuid, const char *format)
{
	struct lbr_stack stack;
	struct error error;

	cr_assert_eq(lbr_dump_decode(dump, (struct lbr_hints){ cpuid, format, "" }, &stack, &error),
		     0, "%s", error.what);
	return stack;
}

/* @want has each branch's source, oldest first, after a ? if a gap comes before it. */
static void expect_order(const struct lbr_dump *dump, const char *cpuid, const char *format,
			 const char *want)
{
	struct lbr_stack stack = decoded(dump, cpuid, format);
	char got[1024] = "";

	for (size_t i = 0; i < stack.count; i++)
		sprintf(got + strlen(got), "%s%s%" PRIx64, i ? " " : "",
			stack.branches[i].flags & BRANCH_AFTER_GAP ? "?" : "",
			stack.branches[i].from);
	cr_expect_str_eq(got, want, "got '%s', not '%s'", got, want);
}

static void set_intel(struct lbr_dump *dump, uint32_t slot, uint64_t from)
{
	set(dump, 0x680 + slot, from);
	set(dump, 0x6c0 + slot, from ? 0x9000 : 0);
}

static void set_arch(struct lbr_dump *dump, uint32_t slot, uint64_t from)
{
	set(dump, 0x1500 + slot, from);
	set(dump, 0x1600 + slot, from ? 0x9000 : 0);
}

static void set_amd(struct lbr_dump *dump, uint32_t slot, uint64_t from, uint64_t to)
{
	set(dump, 0xc0010300 + 2 * slot, from);
	set(dump, 0xc0010301 + 2 * slot, to);
}

Test(lbr_dump, the_newest_is_at_tos_and_the_next_below_it)
{
	static const uint64_t tops[] = { 0, 17, 34, 51 };
	static const struct {
		const char *cpuid;
		uint32_t depth, from_base, to_base, newest[4], second[4];
	} cpus[] = {
		{ "6f0", 4, 0x40, 0x60, { 0, 1, 2, 3 }, { 3, 0, 1, 2 } },
		{ "406c0", 8, 0x40, 0x60, { 0, 1, 2, 3 }, { 7, 0, 1, 2 } },
		{ "106a0", 16, 0x680, 0x6c0, { 0, 1, 2, 3 }, { 15, 0, 1, 2 } },
		{ "906e0", 32, 0x680, 0x6c0, { 0, 17, 2, 19 }, { 31, 16, 1, 18 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpus) * ARRAY_SIZE(tops); i++) {
		size_t cpu = i / ARRAY_SIZE(tops), top = i % ARRAY_SIZE(tops);
		struct lbr_dump dump = { 0 };

		set(&dump, 0x1c9, tops[top]);
		for (uint32_t slot = 0; slot < cpus[cpu].depth; slot++) {
			bool is_a = slot == cpus[cpu].newest[top],
			     is_b = slot == cpus[cpu].second[top];

			set(&dump, cpus[cpu].from_base + slot,
			    is_a * 0x01234567U + is_b * 0x0123abcdU);
			set(&dump, cpus[cpu].to_base + slot,
			    is_a * 0x76543210U + is_b * 0xabcd0123U);
		}
		expect_order(&dump, cpus[cpu].cpuid, NULL, "123abcd 1234567");
		cr_expect_eq(decoded(&dump, cpus[cpu].cpuid, NULL).depth, cpus[cpu].depth);
		cr_expect_eq(decoded(&dump, NULL, "1").depth, cpus[cpu].depth);
	}
}

Test(lbr_dump, the_first_slots_alone_are_not_taken_for_the_whole_ring)
{
	struct lbr_dump dump = { 0 };

	set(&dump, 0x1c9, 17);
	for (uint32_t slot = 0; slot < 4; slot++)
		set_intel(&dump, slot, 0xa0 + slot);
	expect_order(&dump, NULL, "5", "a0 a1 a2 a3");
}

Test(lbr_dump, only_call_stack_mode_ends_at_an_empty_slot)
{
	struct lbr_dump dump = { 0 };

	set(&dump, 0x1c9, 2);
	set_intel(&dump, 0, 0xa0);
	set_intel(&dump, 1, 0);
	set_intel(&dump, 2, 0xa2);
	expect_order(&dump, NULL, "5", "a0 a2");
	set(&dump, 0x1c8, 0x3c5);
	expect_order(&dump, NULL, "5", "a2");
}

Test(lbr_dump, half_a_slot_is_a_gap)
{
	struct lbr_dump dump = { 0 };

	set_arch(&dump, 0, 0xa0);
	set(&dump, 0x1501, 0xa1);
	set_arch(&dump, 2, 0xa2);
	expect_order(&dump, NULL, NULL, "a2 ?a0");
	cr_expect_eq(decoded(&dump, NULL, NULL).incomplete, 1);
}

Test(lbr_dump, architectural_records_run_from_slot_0_to_the_first_empty_one)
{
	struct lbr_dump dump = { 0 };

	set_arch(&dump, 0, 0xa0);
	set_arch(&dump, 1, 0xa1);
	set_arch(&dump, 2, 0);
	set_arch(&dump, 3, 0xa3);
	set(&dump, 0x1200, 0x940000e400000019);
	set(&dump, 0x14cf, 32);
	expect_order(&dump, NULL, NULL, "a1 a0");

	struct lbr_stack stack = decoded(&dump, NULL, NULL);

	cr_expect_eq(stack.depth, 32);
	cr_expect_eq(stack.event_counts[1], 0 | 1 << 2 | 2 << 4 | 3 << 6);
	cr_expect_eq(stack.branches[0].flags, 0, "without INFO, nothing but the addresses");
	cr_expect_eq(stack.branches[0].type, BRANCH_UNKNOWN);
}

Test(lbr_dump, amd_goes_on_past_empty_and_bad_slots)
{
	struct lbr_dump dump = { 0 };

	set(&dump, 0xc000010f, 1 << 6);
	set_amd(&dump, 0, 0xa0, 0x8000000000009000);
	set_amd(&dump, 1, 0xa1, 0x0000000000009000);
	set_amd(&dump, 2, 0xa2, 0xa000000000009000);
	set_amd(&dump, 3, 0xa3, 0x4000000000009000);
	expect_order(&dump, NULL, NULL, "a3 a0");
}

Test(lbr_dump, brs_runs_down_from_before_the_next_slot)
{
	struct lbr_dump dump = { 0 };

	for (uint32_t slot = 0; slot < 16; slot++)
		set_amd(&dump, slot, 0xa0 + slot, slot == 12 ? 0xfffffffffffffffe : 0x9000);
	set(&dump, 0xc000010f, 0x3003c);
	expect_order(&dump, NULL, NULL, "a0 a1 a2");
	set(&dump, 0xc000010f, 0x0003c);
	expect_order(&dump, NULL, NULL, "ad ae af");
	set(&dump, 0xc000010f, 0x3001c);
	expect_order(&dump, NULL, NULL, "");
}

Test(lbr_dump, only_haswell_logs_an_abort_twice)
{
	struct lbr_dump dump = { 0 };

	set(&dump, 0x1c9, 2);
	set_intel(&dump, 0, 0x60000000000000a0);
	set_intel(&dump, 1, 0xa1);
	set_intel(&dump, 2, 0xa2);
	expect_order(&dump, "306c0", NULL, "a0 a2");
	expect_order(&dump, "306d0", NULL, "a0 a1 a2");
}

Test(lbr_dump, without_tsx_the_sign_of_an_address_is_no_abort)
{
	struct lbr_dump dump = { 0 };

	set(&dump, 0x1c9, 1);
	set_intel(&dump, 0, 0x7fffffff81000010);
	set_intel(&dump, 1, 0xa1);
	expect_order(&dump, "306c0", NULL, "ffffffff81000010 a1");
	cr_expect_eq(decoded(&dump, "306c0", NULL).branches[0].flags,
		     BRANCH_HAS_PREDICTION | BRANCH_HAS_TSX);
	/* This shows that the two bits are flags after all. */
	set_intel(&dump, 2, 0x1fffffff81000030);
	cr_expect(decoded(&dump, "306d0", NULL).branches[1].flags & BRANCH_TX_ABORT);
}

Test(lbr_dump, the_option_beats_the_dump_which_beats_the_model)
{
	struct lbr_dump dump = { 0 };

	set_intel(&dump, 0, 0xa0);
	cr_expect_eq(decoded(&dump, "906e0", NULL).format, 5);
	set(&dump, 0x345, 0x31c1);
	cr_expect_eq(decoded(&dump, "906e0", NULL).format, 1);
	cr_expect_eq(decoded(&dump, "906e0", "6").format, 6);
	cr_expect_eq(decoded(&dump, "50671", NULL).format, 3, "but the Xeon Phi misstates it");
}

Test(lbr_dump, a_line_may_be_written_in_many_ways)
{
	static const char *const lines[] = {
		"0x68c 0xffffffff81000010",
		"68C=FFFFFFFF81000010",
		"  0X68c:\t0xffff_ffff_8100_0010  # newest",
		"\"0x68c\",\"0xffffffff81000010\"",
		"68Ch ; 0FFFFFFFF81000010h // newest",
		"0x68c\u00a00xffffffff81000010",
		"msr[68c] = ffffffff`81000010",
		"MSR 0x0000068C = 0xFFFFFFFF81000010 (LBR_FROM_12)",
		"MSR_LASTBRANCH_12_FROM_IP: ffffffff81000010",
		"MSR_LASTBRANCH_12_FROM_IP (0x68c) = ffffffff81000010",
		"0x68c lbr_from[12] ffffffff81000010",
		"MSR_LBR_NHM_FROM+0xc ffffffff81000010",
		"[   12.345678] LBR_FROM_12 -> 0xffffffff81000010",
		"(XEN) IA32_LBR_12_FROM_IP ffffffff81000010",
		" perf-91 [000] d.h1. 5.1: read_msr: 68c, value ffffffff81000010",
		" perf 91 [000] 5.1: msr:read_msr: 68c, value ffffffff81000010",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		struct lbr_dump dump = { 0 };

		add_line(&dump, lines[i]);
		cr_expect(dump.slot_has[12] == BIT(LBR_FROM) &&
				  dump.slots[12][LBR_FROM] == 0xffffffff81000010,
			  "%s", lines[i]);
	}
}

Test(lbr_dump, names_tell_the_register_and_its_bank)
{
	struct lbr_dump dump = { 0 };

	add_line(&dump, "MSR_ARCH_LBR_TO_3 1");
	add_line(&dump, "IA32_LBR_3_INFO 2");
	add_line(&dump, "MSR_IA32_DEBUGCTLMSR 3");
	add_line(&dump, "IA32_PERF_CAPABILITIES 4");
	add_line(&dump, "MSR_LASTBRANCH_TOS 5");
	add_line(&dump, "CPUID.1:EAX = 6");
	cr_expect_eq(dump.bank, BANK_ARCH);
	cr_expect(dump.slots[3][LBR_TO] == 1 && dump.slots[3][LBR_INFO] == 2);
	cr_expect(dump.controls[LBR_DEBUGCTL] == 3 && dump.controls[LBR_CAPABILITIES] == 4);
	cr_expect(dump.controls[LBR_TOS] == 5 && dump.controls[LBR_CPUID] == 6);
}

Test(lbr_dump, other_lines_set_nothing_and_are_counted_by_cause)
{
	static const struct {
		const char *line;
		enum lbr_unused why; /* LBR_UNUSED_COUNT if it is not worth a word */
	} cases[] = {
		{ "0x680", LBR_LINE_TRUNCATED },
		{ "0x680 = 0x", LBR_LINE_TRUNCATED },
		{ "read_msr: 680, value", LBR_LINE_TRUNCATED },
		{ "0x680 0x40g000", LBR_LINE_INVALID },
		{ "0x680 -1", LBR_LINE_INVALID },
		{ "0x680 0x1ffffffff81000010", LBR_LINE_INVALID },
		{ "0x680,8.1E+10", LBR_LINE_INVALID },
		{ "MSR 0x680 = 0xffffffff:0x81000010", LBR_LINE_INVALID },
		{ "CentOS 7", LBR_LINE_OTHER },
		{ "total1 5", LBR_LINE_OTHER },
		{ "0x6a0 1", LBR_LINE_OTHER },
		{ "0 1", LBR_LINE_OTHER },
		{ "MSR_IA32_LER_FROM_LIP 1", LBR_LINE_OTHER },
		{ "", LBR_UNUSED_COUNT },
		{ " ; 0x680 1", LBR_UNUSED_COUNT },
		{ "# read_msr: 680, value 1", LBR_UNUSED_COUNT },
		{ "write_msr: 680, value 1", LBR_UNUSED_COUNT },
		{ "read_msr: 680, value 0 #GP", LBR_UNUSED_COUNT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct lbr_dump dump = { 0 };

		add_line(&dump, cases[i].line);
		cr_expect(!dump.has_controls && !dump.slot_has[0] && !dump.slot_has[1], "%s",
			  cases[i].line);
		for (enum lbr_unused why = 0; why < LBR_UNUSED_COUNT; why++)
			cr_expect_eq(dump.unused[why].count, why == cases[i].why, "%s",
				     cases[i].line);
	}
}
