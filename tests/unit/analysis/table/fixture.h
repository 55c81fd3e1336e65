// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A small kernel, and hits on it, for the tests of tables and their views. */
#ifndef BRANCHSNOOP_TESTS_UNIT_ANALYSIS_TABLE_FIXTURE_H
#define BRANCHSNOOP_TESTS_UNIT_ANALYSIS_TABLE_FIXTURE_H

#include "analysis/table/listing.h"
#include "base/bits.h"
#include "base/support.h"
#include "model/branch_filter.h"
#include "symbol/machine.h"

#define AT(offset) (0xffffffff81000000 + (offset))
#define OUTER(offset) AT(0x1000 + (offset))
#define OTHER(offset) AT(0x2000 + (offset))
#define HELPER(offset) AT(0x3000 + (offset))
#define TRACED(offset) AT(0x4000 + (offset))

#define STEP(kind, source, destination, ...)                                                \
	{                                                                                   \
		.from = (source), .to = (destination), .type = BRANCH_##kind, .entries = 1, \
		__VA_ARGS__                                                                 \
	}
#define HIT(fixture, ...)                                  \
	add_hit(fixture, (struct branch[]){ __VA_ARGS__ }, \
		sizeof((struct branch[]){ __VA_ARGS__ }) / sizeof(struct branch))

struct fixture {
	struct capture capture;
	struct target target;
	struct sample sample; /* what the next hit is made from */
	struct tally *tally;
};

static inline void fixture_init(struct fixture *fixture, struct tally_options options)
{
	struct error error;
	struct memory_file symbols = memory_file("ffffffff81000000 T _text\n"
						 "ffffffff81001000 T outer\n"
						 "ffffffff81002000 T other\n"
						 "ffffffff81003000 T helper\n"
						 "ffffffff81004000 T traced\n"
						 "ffffffff81005000 T _etext\n");

	options.tables = BIT(TABLE_KIND_COUNT) - 1;
	*fixture = (struct fixture){
		.capture.can.filter = PERF_SAMPLE_BRANCH_ANY | FILTER_BOTH_RINGS,
		.target = { .name = "traced", .start = TRACED(0), .end = TRACED(0x1000) },
		.sample = { &fixture->capture, machine_new(catalog_new()),
			    .target = &fixture->target },
		.tally = tally_new(options),
	};
	cr_assert_eq(machine_load_kallsyms(fixture->sample.machine, symbols.path, &error), 0);
}

static inline void add_hit(const struct fixture *fixture, struct branch *branches, size_t count)
{
	struct sample sample = fixture->sample;

	sample.branches = branches;
	sample.count = count;
	machine_locate(&sample);
	tally_add(fixture->tally, &sample);
}

#endif
