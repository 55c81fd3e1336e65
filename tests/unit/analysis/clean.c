// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/clean.h"

#include "base/support.h"
#include "model/branch_filter.h"
#include "symbol/machine.h"

#define AT(offset) (0xffffffff81000000 + (offset))
#define CALLER(offset) AT(0x1000 + (offset))
#define TRACED(offset) AT(0x2000 + (offset))
#define HELPER(offset) AT(0x3000 + (offset))
#define THUNK AT(0x4000)
#define GLUE(offset) AT(0x5000 + (offset))
#define TAIL(offset) AT(0x6000 + (offset))
#define DEBUG_ENTRY(offset) AT(0x7000 + (offset))
#define IRET AT(0x8000)
#define GATE(offset) AT(0x9000 + (offset))
#define DISPATCH(offset) AT(0xa000 + (offset))
#define INT3(offset) AT(0xb000 + (offset))
#define TRAMPOLINE(offset) (0xffffffffc0000000 + (offset))
#define PROGRAM(offset) (0xffffffffc0100000 + (offset))

/* From the trampoline's start to the snapshot, as on a kernel whose helper has any name. */
#define TO_SNAPSHOT(at)                                                            \
	{ TRAMPOLINE((at) + 8), HELPER(0) }, { HELPER(9), TRAMPOLINE((at) + 13) }, \
	{                                                                          \
		TRAMPOLINE((at) + 20), PROGRAM(0)                                  \
	}

#define CLEAN(kind, ...)                                  \
	clean(kind, (const struct pair[]){ __VA_ARGS__ }, \
	      sizeof((struct pair[]){ __VA_ARGS__ }) / sizeof(struct pair))

struct pair {
	uint64_t from, to;
};

static struct capture capture = { .can.filter = PERF_SAMPLE_BRANCH_ANY | FILTER_BOTH_RINGS };
static struct cleaner cleaner;
static struct catalog *catalog;
static struct machine *machine;
static struct target target = { .via = VIA_FENTRY, .start = TRACED(0), .end = TRACED(0x1000) };
static struct branch branches[32];
static unsigned int extra_flags;
static uint8_t unproven;

static void set_up(void)
{
	struct error error;
	struct memory_file symbols = memory_file("ffffffff81000000 T _text\n"
						 "ffffffff81001000 T caller\n"
						 "ffffffff81002000 T traced\n"
						 "ffffffff81003000 T helper\n"
						 "ffffffff81004000 T __x86_return_thunk\n"
						 "ffffffff81005000 T __bpf_trace_event\n"
						 "ffffffff81006000 T tail\n"
						 "ffffffff81007000 T asm_exc_debug\n"
						 "ffffffff81008000 T native_irq_return_iret\n"
						 "ffffffff81009000 T asm_fred_entrypoint_kernel\n"
						 "ffffffff8100a000 T fred_entry_from_kernel\n"
						 "ffffffff8100b000 T exc_int3\n"
						 "ffffffff8100c000 T _etext\n");

	catalog = catalog_new();
	machine = machine_new(catalog);
	machine_set_arch(machine, ARCH_X86_64);
	cr_assert_eq(machine_load_kallsyms(machine, symbols.path, &error), 0);
	machine_add_generated_code(machine, "bpf_trampoline_1", TRAMPOLINE(0), 0x1000);
	machine_add_generated_code(machine, "bpf_prog_12_bsnoop_fentry", PROGRAM(0), 0x1000);
}

TestSuite(clean, .init = set_up);

static struct sample clean(enum target_kind kind, const struct pair *pairs, size_t count)
{
	struct sample sample = { &capture,
				 machine,
				 &target,
				 SAMPLE_IS_SNAPSHOT | extra_flags,
				 .branches = branches,
				 .count = count,
				 .ip = TRACED(0),
				 .unproven = unproven };

	target.kind = kind;
	for (size_t i = 0; i < count; i++)
		branches[i] = (struct branch){ pairs[i].from, pairs[i].to, .entries = 1 };
	clean_sample(&cleaner, &sample);
	return sample;
}

Test(clean, an_entry_ends_at_the_call)
{
	struct sample sample = CLEAN(TARGET_ENTRY, { 0, 0 }, { CALLER(7), TRACED(0) },
				     { TRACED(4), TRAMPOLINE(0) }, TO_SNAPSHOT(0));

	cr_assert_eq(sample.count, 1);
	cr_expect_eq(sample.branches[0].from, CALLER(7));
	cr_expect_eq(sample.removed[REMOVED_TRACER], 4);
	cr_expect_eq(sample.removed[REMOVED_EMPTY], 1);
}

Test(clean, without_the_leaving_edge_nothing_is_shown)
{
	cr_expect_eq(CLEAN(TARGET_ENTRY, { HELPER(1), HELPER(3) }, { HELPER(9), TRAMPOLINE(13) },
			   { TRAMPOLINE(20), PROGRAM(0) })
			     .count,
		     0);
	cr_expect_eq(CLEAN(TARGET_EXIT, { HELPER(1), HELPER(3) }, { HELPER(9), TRAMPOLINE(13) },
			   { TRAMPOLINE(20), PROGRAM(0) })
			     .count,
		     0);
}

Test(clean, an_exit_loses_its_entry_probe_and_marks_the_gap)
{
	struct sample sample =
		CLEAN(TARGET_EXIT, { CALLER(7), TRACED(0) }, { TRACED(0), TRAMPOLINE(0) },
		      { TRAMPOLINE(8), HELPER(0) }, { HELPER(9), TRAMPOLINE(13) },
		      { TRAMPOLINE(30), TRACED(5) }, { TRACED(20), TRACED(40) },
		      { TRACED(50), THUNK }, { THUNK, TRAMPOLINE(35) }, TO_SNAPSHOT(40));

	cr_assert_eq(sample.count, 2);
	cr_expect_eq(sample.branches[0].flags, 0);
	cr_expect_eq(sample.branches[1].from, TRACED(20));
	cr_expect_eq(sample.branches[1].flags, BRANCH_AFTER_GAP);
}

Test(clean, under_fred_an_earlier_kprobe_goes_and_an_interrupt_stays)
{
	struct sample sample = CLEAN(
		TARGET_ENTRY, { CALLER(1), CALLER(4) }, { CALLER(6), GATE(0) },
		{ GATE(9), DISPATCH(0) }, { DISPATCH(9), INT3(0) }, { INT3(9), GATE(14) },
		{ GATE(30), CALLER(7) }, { CALLER(8), GATE(0) }, { GATE(9), DISPATCH(0) },
		{ DISPATCH(20), HELPER(0) }, { HELPER(1), HELPER(2) }, { HELPER(3), HELPER(4) },
		{ HELPER(5), HELPER(6) }, { HELPER(9), GATE(14) }, { GATE(30), CALLER(8) },
		{ CALLER(9), TRACED(0) }, { TRACED(4), TRAMPOLINE(0) }, TO_SNAPSHOT(0));

	cr_assert_eq(sample.count, 10);
	cr_expect_eq(sample.branches[0].from, CALLER(1));
	cr_expect_eq(sample.branches[1].from, CALLER(8));
	cr_expect_eq(sample.branches[1].flags, BRANCH_AFTER_GAP);
}

static bool read_call_of_body(void *context, uint64_t addr, void *bytes, size_t size)
{
	int32_t distance = (int32_t)(TRACED(5) - TRAMPOLINE(35));

	(void)context;
	*(uint8_t *)bytes = 0xe8;
	memcpy((uint8_t *)bytes + 1, &distance, sizeof(distance));
	return addr == TRAMPOLINE(30) && size == 5;
}

Test(clean, a_tail_call_exit_is_known_by_the_trampolines_code)
{
	machine_set_kernel_reader(machine, read_call_of_body, NULL);

	struct sample sample = CLEAN(TARGET_EXIT, { TAIL(2), TAIL(8) }, { TAIL(9), TRAMPOLINE(35) },
				     TO_SNAPSHOT(40));

	cr_assert_eq(sample.count, 1);
	cr_expect_eq(sample.branches[0].from, TAIL(2));
}

Test(clean, the_previous_tracepoint_hit_is_removed)
{
	struct sample sample =
		CLEAN(TARGET_TRACEPOINT, { HELPER(1), HELPER(5) }, { HELPER(9), CALLER(25) },
		      { CALLER(30), CALLER(10) }, { CALLER(20), GLUE(0) }, { GLUE(8), PROGRAM(0) });

	cr_assert_eq(sample.count, 1);
	cr_expect_eq(sample.branches[0].from, CALLER(30));
}

Test(clean, leftovers_that_do_not_lead_on_are_cut)
{
	struct sample sample = CLEAN(TARGET_ENTRY, { TAIL(1), TAIL(5) }, { CALLER(7), TRACED(0) },
				     { TRACED(0), TRAMPOLINE(0) }, TO_SNAPSHOT(0));

	cr_expect_eq(sample.count, 1);
	cr_expect_eq(sample.removed[REMOVED_STALE], 1);
}

Test(clean, a_cpu_that_was_not_recording_shows_nothing)
{
	extra_flags = SAMPLE_NOT_RECORDING;
	cr_expect_eq(CLEAN(TARGET_ENTRY, { CALLER(7), TRACED(0) }, { TRACED(0), TRAMPOLINE(0) })
			     .removed[REMOVED_STALE],
		     2);
}

Test(clean, a_breakpoint_keeps_every_entry)
{
	target.via = VIA_BREAKPOINT;
	cr_expect_eq(CLEAN(TARGET_ENTRY, { CALLER(1), CALLER(5) }, { CALLER(7), TRACED(0) }).count,
		     2);
}

Test(clean, a_recorded_debug_exception_is_the_tracers)
{
	target.via = VIA_BREAKPOINT;

	struct sample sample = CLEAN(TARGET_ENTRY, { CALLER(7), TRACED(0) },
				     { TRACED(0), DEBUG_ENTRY(0) }, { DEBUG_ENTRY(9), PROGRAM(0) });

	cr_expect_eq(sample.count, 1);
	cr_expect_eq(sample.removed[REMOVED_TRACER], 2);
}

Test(clean, the_previous_breakpoints_way_out_is_removed)
{
	target.via = VIA_BREAKPOINT;

	struct sample sample =
		CLEAN(TARGET_ENTRY, { PROGRAM(9), DEBUG_ENTRY(20) }, { DEBUG_ENTRY(30), IRET },
		      { IRET, CALLER(2) }, { CALLER(7), TRACED(0) });

	cr_assert_eq(sample.count, 1);
	cr_expect_eq(sample.branches[0].from, CALLER(7));
}

Test(clean, a_record_that_ends_elsewhere_is_frozen)
{
	struct pair loop = { TAIL(9), TAIL(1) };
	struct sample sample =
		CLEAN(TARGET_ENTRY, { CALLER(7), TRACED(0) }, { TRACED(0), TRAMPOLINE(0) },
		      { TRAMPOLINE(4), TAIL(0) }, loop, loop, loop, loop, loop, loop, loop, loop);

	cr_expect_eq(sample.count, 0);
	cr_expect(sample.flags & SAMPLE_IS_FROZEN);
}

Test(clean, entries_that_never_lead_on_came_from_another_filter)
{
	struct pair call = { CALLER(7), TRACED(0) };

	target.via = VIA_BREAKPOINT;

	struct sample sample =
		CLEAN(TARGET_ENTRY, call, call, call, call, call, call, call, call, call, call);

	cr_expect_eq(sample.count, 0);
	cr_expect(sample.flags & SAMPLE_HAS_FOREIGN_FILTER);
}

Test(clean, under_a_filter_repeats_and_unproven_entries_are_unverified)
{
	struct pair first = { CALLER(7), HELPER(0) }, second = { HELPER(7), TAIL(0) },
		    last = { TAIL(7), TRACED(0) };

	capture.can.filter = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_KERNEL;

	struct sample sample = CLEAN(TARGET_ENTRY, first, first, second, last);

	cr_assert_eq(sample.count, 4);
	cr_expect_eq(sample.branches[0].flags, BRANCH_UNVERIFIED);
	cr_expect_eq(sample.branches[1].flags, 0);
	unproven = 2;
	sample = CLEAN(TARGET_ENTRY, first, second, last);
	cr_expect_eq(sample.branches[1].flags, BRANCH_UNVERIFIED);
	cr_expect_eq(sample.branches[2].flags, 0);
}

Test(clean, under_a_filter_the_learnt_functions_go)
{
	cleaner.is_learning = true;
	CLEAN(TARGET_ENTRY, { CALLER(7), TRACED(0) }, { TRACED(0), TRAMPOLINE(0) }, TO_SNAPSHOT(0));
	cleaner.is_learning = false;
	capture.can.filter = PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_KERNEL;

	struct sample sample =
		CLEAN(TARGET_ENTRY, { TAIL(1), TAIL(5) }, { PROGRAM(1), PROGRAM(9) },
		      { HELPER(1), HELPER(5) }, { CALLER(1), CALLER(5) }, { HELPER(1), HELPER(5) });

	cr_assert_eq(sample.count, 1);
	cr_expect_eq(sample.branches[0].from, CALLER(1));
}
