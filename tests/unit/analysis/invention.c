// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whatever a snapshot holds, cleaning and folding only remove and join its entries. */
#include "analysis/clean.h"
#include "analysis/fold.h"
#include "analysis/untrue.h"
#include "base/support.h"
#include "model/branch_filter.h"
#include "symbol/machine.h"

#define FUNCTION(number) (0xffffffff81000000 + 0x1000 * (uint64_t)(number))
#define TRAMPOLINE 0xffffffffc0000000
#define PROGRAM 0xffffffffc0100000

enum {
	DEPTH = 32,
	ROUNDS = 20000
};

static const char kallsyms[] = "ffffffff81000000 T _text\n"
			       "ffffffff81001000 T traced\n"
			       "ffffffff81002000 T caller\n"
			       "ffffffff81003000 T __x86_return_thunk\n"
			       "ffffffff81004000 T __x86_indirect_thunk_rax\n"
			       "ffffffff81005000 T __bpf_trace_event\n"
			       "ffffffff81006000 T asm_exc_debug\n"
			       "ffffffff81007000 T _etext\n";

static struct machine *invent_machine(void)
{
	struct machine *machine = machine_new(catalog_new());
	struct memory_file symbols = memory_file(kallsyms);
	struct error error;

	cr_assert_eq(machine_load_kallsyms(machine, symbols.path, &error), 0);
	machine_add_generated_code(machine, "bpf_trampoline_1", TRAMPOLINE, 0x1000);
	machine_add_generated_code(machine, "bpf_prog_12_bsnoop_fentry", PROGRAM, 0x1000);
	return machine;
}

static uint64_t some_place(uint64_t *seed)
{
	static const uint64_t starts[] = { FUNCTION(1), FUNCTION(1), FUNCTION(2), FUNCTION(2),
					   FUNCTION(3), FUNCTION(4), FUNCTION(5), FUNCTION(6),
					   TRAMPOLINE,	PROGRAM,     0x400000 };
	uint64_t start = starts[next_random(seed) % ARRAY_SIZE(starts)];

	return next_random(seed) % 2 ? start : start + next_random(seed) % 64;
}

/* A walk with some breaks and void entries, which mostly ends as an entry probe's does. Each
 * entry's cycles are its place, from 1. */
static void make_snapshot(uint64_t *seed, struct branch *entries)
{
	const uint64_t ending[] = { FUNCTION(1), TRAMPOLINE, PROGRAM };
	uint64_t at = some_place(seed);
	bool has_ending = next_random(seed) % 8;

	for (size_t i = 0; i < DEPTH; i++) {
		bool is_ending = has_ending && i >= DEPTH - ARRAY_SIZE(ending);
		uint64_t fate = is_ending ? 3 : next_random(seed) % 40;

		entries[i] = (struct branch){ .from = fate == 0 ? some_place(seed) : at + 4,
					      .cycles = (uint16_t)(i + 1),
					      .flags = BRANCH_HAS_CYCLES,
					      .entries = 1 };
		entries[i].to =
			is_ending ? ending[i + ARRAY_SIZE(ending) - DEPTH] : some_place(seed);
		if (fate == 1)
			entries[i].from = entries[i].to = 0;
		else if (fate == 2)
			entries[i].speculation = SPECULATION_WRONG_PATH;
		else
			at = entries[i].to;
	}
}

static size_t entries_accounted_for(const struct sample *sample)
{
	size_t sum = 0;

	for (size_t i = 0; i < sample->count; i++)
		sum += sample->branches[i].entries;
	for (size_t why = 0; why < REMOVAL_COUNT; why++)
		sum += sample->removed[why];
	return sum;
}

static bool is_true_subsequence(const struct sample *sample, const struct branch *entries)
{
	for (size_t i = 0, place = 0; i < sample->count; place = sample->branches[i++].cycles) {
		const struct branch *kept = &sample->branches[i];

		if (kept->cycles <= place || kept->cycles > DEPTH)
			return false;

		const struct branch *entry = &entries[kept->cycles - 1];

		if (kept->from != entry->from || kept->to != entry->to || !entry->from ||
		    entry->speculation == SPECULATION_WRONG_PATH)
			return false;
	}
	return true;
}

static bool joins(const struct branch *whole, const struct branch *parts)
{
	unsigned int cycles = 0;

	for (size_t i = 0; i < whole->entries; i++)
		cycles += parts[i].cycles;
	return whole->from == parts->from && whole->to == parts[whole->entries - 1].to &&
	       whole->cycles == cycles;
}

/* Each branch stands for a run of @entries, and the runs follow one another. */
static bool is_made_of_runs(const struct sample *sample, const struct branch *entries, size_t count)
{
	size_t next = 0;

	for (size_t i = 0; i < sample->count; i++) {
		const struct branch *whole = &sample->branches[i];

		while (next + whole->entries <= count && !joins(whole, &entries[next]))
			next++;
		next += whole->entries;
	}
	return next <= count;
}

Test(invention, no_entry_is_made_up_changed_or_lost_without_a_count)
{
	struct capture capture = { .can.filter = PERF_SAMPLE_BRANCH_ANY | FILTER_BOTH_RINGS };
	struct target target = { .via = VIA_FENTRY, .start = FUNCTION(1), .end = FUNCTION(2) };
	struct machine *machine = invent_machine();
	struct cleaner cleaner = { 0 };
	size_t kept = 0, of_the_tracer = 0, folded_away = 0;

	for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
		struct branch entries[DEPTH], branches[DEPTH];
		struct sample sample = { &capture,	    machine,
					 &target,	    round % 4 ? SAMPLE_IS_SNAPSHOT : 0,
					 .ip = FUNCTION(1), .branches = branches,
					 .count = DEPTH };

		target.kind = round % 3 ? TARGET_ENTRY : TARGET_EXIT;
		make_snapshot(&seed, entries);
		memcpy(branches, entries, sizeof(entries));
		clean_sample(&cleaner, &sample);
		classify_sample(&sample);
		remove_foreign_entries(&sample);
		if (!is_true_subsequence(&sample, entries) ||
		    entries_accounted_for(&sample) != DEPTH)
			cr_assert_fail("cleaning, in round %lu", round);

		size_t count = sample.count;

		memcpy(entries, sample.branches, count * sizeof(*entries));
		fold_sample(&sample);
		if (!is_made_of_runs(&sample, entries, count) ||
		    entries_accounted_for(&sample) != DEPTH)
			cr_assert_fail("folding, in round %lu", round);
		kept += sample.flags & SAMPLE_IS_SNAPSHOT ? sample.count : 0;
		of_the_tracer += sample.removed[REMOVED_TRACER];
		folded_away += count - sample.count;
	}
	cr_expect(kept > ROUNDS && of_the_tracer > ROUNDS && folded_away > ROUNDS,
		  "the snapshots are too odd to test much: %zu, %zu, %zu", kept, of_the_tracer,
		  folded_away);
}
