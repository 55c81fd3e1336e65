// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Feeds snapshots from memory through cleaning and the branch table, and prints the hits a second.
 *
 * The kernel is made up: many functions that each take a conditional, call a leaf that returns
 * through the return thunk, and call the next function through a register. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/clean.h"
#include "analysis/fold.h"
#include "analysis/table/tally.h"
#include "base/bits.h"
#include "base/clock.h"
#include "base/map.h"
#include "model/branch_filter.h"
#include "symbol/machine.h"

#define TEXT 0xffffffff81000000
#define TRAMPOLINE 0xffffffffc0000000
#define PROGRAM 0xffffffffc0100000

enum {
	DEPTH = 32,
	TRACER_ENTRIES = 12,
	ENTRIES_PER_FUNCTION = 5,
	FUNCTIONS_PER_HIT = (DEPTH - TRACER_ENTRIES) / ENTRIES_PER_FUNCTION,
	FOLDED_PER_HIT = FUNCTIONS_PER_HIT * (ENTRIES_PER_FUNCTION - 1),
	SNAPSHOTS = 512,
	HITS = 1000000,
};

/* Functions by number, and the places within a plain one. */
enum {
	THUNK = 1,
	LEAF,
	HELPER,
	TARGET,
	FIRST_PLAIN,
	FUNCTIONS = 256,
	FUNCTION_SIZE = 0x40,
	AT_COND = 0x10,
	AT_CALL = 0x20,
	AFTER_CALL = 0x25,
	AT_INDIRECT = 0x30,
};

struct bench {
	uint8_t text[FUNCTIONS * FUNCTION_SIZE];
	struct branch snapshots[SNAPSHOTS][DEPTH];
};

static uint64_t start_of(uint64_t function)
{
	return TEXT + function * FUNCTION_SIZE;
}

static void put_relative(struct bench *bench, uint64_t addr, uint8_t opcode, uint64_t to)
{
	uint32_t distance = (uint32_t)(to - addr - 5);

	bench->text[addr - TEXT] = opcode;
	memcpy(&bench->text[addr - TEXT + 1], &distance, sizeof(distance));
}

static void write_text(struct bench *bench)
{
	static const uint8_t jne[] = { 0x75, AT_CALL - AT_COND - 2 }, call_rax[] = { 0xff, 0xd0 };

	memset(bench->text, 0x90, sizeof(bench->text));
	bench->text[start_of(THUNK) - TEXT] = 0xc3;
	put_relative(bench, start_of(LEAF), 0xe9, start_of(THUNK));
	for (uint64_t function = FIRST_PLAIN; function < FUNCTIONS; function++) {
		uint8_t *code = &bench->text[start_of(function) - TEXT];

		memcpy(code + AT_COND, jne, sizeof(jne));
		put_relative(bench, start_of(function) + AT_CALL, 0xe8, start_of(LEAF));
		memcpy(code + AT_INDIRECT, call_rax, sizeof(call_rax));
	}
}

static bool read_text(void *context, uint64_t addr, void *bytes, size_t size)
{
	const struct bench *bench = context;

	if (addr < TEXT || addr - TEXT + size > sizeof(bench->text))
		return false;
	memcpy(bytes, &bench->text[addr - TEXT], size);
	return true;
}

static struct branch entry(uint64_t from, uint64_t to, uint64_t seed)
{
	uint64_t noise = hash_pair(from, seed);

	return (struct branch){ .from = from,
				.to = to,
				.entries = 1,
				.cycles = (uint16_t)(1 + noise % (noise >> 60 ? 20 : 400)),
				.flags = BRANCH_HAS_CYCLES | BRANCH_HAS_PREDICTION |
					 ((noise >> 32) % 16 ? 0 : BRANCH_MISPREDICTED) };
}

static uint64_t some_function(uint64_t seed, uint64_t step)
{
	return start_of(FIRST_PLAIN + hash_pair(seed, step) % (FUNCTIONS - FIRST_PLAIN));
}

static void make_snapshot(struct branch *next, uint64_t seed)
{
	for (uint64_t i = 0; i < FUNCTIONS_PER_HIT; i++) {
		uint64_t here = some_function(seed, i);
		uint64_t callee =
			i + 1 < FUNCTIONS_PER_HIT ? some_function(seed, i + 1) : start_of(TARGET);

		*next++ = entry(here + AT_COND, here + AT_CALL, seed);
		*next++ = entry(here + AT_CALL, start_of(LEAF), seed);
		*next++ = entry(start_of(LEAF), start_of(THUNK), seed);
		*next++ = entry(start_of(THUNK), here + AFTER_CALL, seed);
		*next++ = entry(here + AT_INDIRECT, callee, seed);
	}
	*next++ = entry(start_of(TARGET), TRAMPOLINE, seed);
	for (uint64_t i = 1; i <= (TRACER_ENTRIES - 2) / 2; i++) {
		*next++ = entry(TRAMPOLINE + 8 * i, start_of(HELPER), seed);
		*next++ = entry(start_of(HELPER) + 9, TRAMPOLINE + 8 * i + 5, seed);
	}
	*next = entry(TRAMPOLINE + 0x80, PROGRAM, seed);
}

static int load_symbols(struct machine *machine, struct error *error)
{
	int fd = memfd_create("kallsyms", 0);
	char path[32];

	dprintf(fd, "%" PRIx64 " T _text\n", start_of(0));
	dprintf(fd, "%" PRIx64 " T __x86_return_thunk\n", start_of(THUNK));
	for (uint64_t function = LEAF; function < FUNCTIONS; function++)
		dprintf(fd, "%" PRIx64 " T f%" PRIu64 "\n", start_of(function), function);
	dprintf(fd, "%" PRIx64 " T _etext\n", start_of(FUNCTIONS));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	int result = machine_load_kallsyms(machine, path, error);

	close(fd);
	machine_add_generated_code(machine, "bpf_trampoline_1", TRAMPOLINE, 0x1000);
	machine_add_generated_code(machine, "bpf_prog_12_bsnoop_fentry", PROGRAM, 0x1000);
	return result;
}

/* Returns how many branches reached the table. */
static uint64_t feed(const struct bench *bench, struct machine *machine)
{
	struct capture capture = { .can = { DEPTH, .filter = PERF_SAMPLE_BRANCH_ANY |
							     FILTER_BOTH_RINGS } };
	struct target target = { "f4", .via = VIA_FENTRY, .start = start_of(TARGET),
				 .end = start_of(TARGET + 1) };
	struct tally *tally = tally_new((struct tally_options){ .tables = BIT(TABLE_BRANCH) });
	struct cleaner cleaner = { 0 };
	uint64_t counted = 0;

	for (size_t i = 0; i < HITS; i++) {
		struct branch branches[DEPTH];
		struct sample sample = { &capture,
					 machine,
					 &target,
					 SAMPLE_IS_SNAPSHOT,
					 .branches = branches,
					 .count = DEPTH,
					 .delivered = DEPTH };

		memcpy(branches, bench->snapshots[i % SNAPSHOTS], sizeof(branches));
		clean_sample(&cleaner, &sample);
		classify_sample(&sample);
		fold_sample(&sample);
		tally_add(tally, &sample);
		counted += sample.count;
	}
	cleaner_free(&cleaner);
	tally_free(tally);
	return counted;
}

static int measure(struct bench *bench, struct machine *machine, struct error *error)
{
	if (load_symbols(machine, error))
		return -1;
	write_text(bench);
	machine_set_kernel_reader(machine, read_text, bench);
	for (size_t i = 0; i < SNAPSHOTS; i++)
		make_snapshot(bench->snapshots[i], i + 1);

	uint64_t start = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t counted = feed(bench, machine);
	uint64_t spent = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start;

	if (counted != (uint64_t)HITS * FOLDED_PER_HIT)
		return fail(error, "%" PRIu64 " branches were counted, not %d a hit", counted,
			    FOLDED_PER_HIT);
	printf("%llu\n", HITS * NS_PER_SECOND / spent);
	return 0;
}

int main(void)
{
	struct bench *bench = xcalloc(1, sizeof(*bench));
	struct catalog *catalog = catalog_new();
	struct machine *machine = machine_new(catalog);
	struct error error;
	int result = measure(bench, machine, &error);

	if (result)
		error_print(&error, "error");
	machine_free(machine);
	catalog_free(catalog);
	free(bench);
	return result != 0;
}
