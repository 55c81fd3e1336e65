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
static struct target target = { .start = TRACED(0), .end = TRACED(0x1000) };
static struct branch branches[32];
static unsigned int extra_flags;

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
						 "ffffffff81007000 T _etext\n");

	catalog = catalog_new();
	machine = machine_new(catalog);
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
				 .count = count };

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
