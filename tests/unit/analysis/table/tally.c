// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/table/fixture.h"
#include "analysis/table/rollup.h"
#include "analysis/table/table.h"

#define ENTER STEP(CALL, OUTER(0x80), TRACED(0))

static struct fixture fixture;
static struct listing listing;

static void set_up(void)
{
	fixture_init(&fixture, (struct tally_options){ 0 });
}

TestSuite(tally, .init = set_up);

static const struct table_row *rows_of(enum table_kind by, size_t expected)
{
	listing_take(&listing, fixture.tally, by, NULL);
	cr_assert_eq(listing.rows.count, expected, "%zu rows", listing.rows.count);
	return listing.rows.at;
}

static struct table_row sum_of(enum table_kind by)
{
	struct table_row sum = { 0 };

	listing_take(&listing, fixture.tally, by, NULL);
	vec_for_each(row, &listing.rows) {
		sum.count += row->count;
		sum.mispredicted += row->mispredicted;
		sum.timed += row->timed;
		sum.share += row->share;
	}
	return sum;
}

/* Every tenth hit is the same, so one row is far the commonest. */
static void check_random_hits(void)
{
	uint64_t seed = 7, mispredicted = 0;

	for (size_t i = 0; i < 5000; i++) {
		uint64_t noise = next_random(&seed), offset = i % 10 ? noise % 3000 : 1;
		uint16_t missed = noise >> 63 ? BRANCH_MISPREDICTED : 0;

		HIT(&fixture,
		    STEP(CALL, OUTER(offset), TRACED(0), .cycles = (uint16_t)(noise >> 20),
			 .flags = BRANCH_HAS_CYCLES | BRANCH_HAS_PREDICTION | missed));
		mispredicted += missed != 0;
	}
	for (enum table_kind by = TABLE_BRANCH; by <= TABLE_PATH; by++)
		cr_expect_eq(sum_of(by).count, 5000, "%s", table_names[by]);
	cr_expect_eq(sum_of(TABLE_TYPE).count, 5000);

	struct table_row sum = sum_of(TABLE_BRANCH);

	cr_expect(sum.mispredicted == mispredicted && sum.timed == 5000);
	cr_expect(sum.share > 0.999999 && sum.share < 1.000001);
	cr_expect(listing.rows.at->subject.from.addr == OUTER(1) && listing.rows.at->count >= 500);
}

Test(tally, rows_add_up_to_the_totals)
{
	check_random_hits();
	cr_expect_not(listing.rows.at[listing.rows.count - 1].subject.is_rest);
}

Test(tally, past_the_memory_limit_rare_rows_merge_and_totals_stay_exact)
{
	fixture_init(&fixture, (struct tally_options){ .memory_limit = 64 << 10 });
	check_random_hits();
	cr_expect(listing.rows.at[listing.rows.count - 1].subject.is_rest);
	cr_expect_lt(listing.rows.count * sizeof(struct counter), 64 << 10);
}

Test(tally, lines_kept_late_hold_the_earlier_hits_even_those_that_were_merged)
{
	fixture.tally = tally_new(
		(struct tally_options){ .tables = BIT(TABLE_BRANCH), .memory_limit = 64 << 10 });
	for (size_t i = 0; i < 3000; i++)
		HIT(&fixture, STEP(CALL, OUTER(i), TRACED(0), .flags = BRANCH_HAS_CYCLES));
	tally_keep_lines(fixture.tally);
	for (size_t i = 0; i < 1000; i++)
		HIT(&fixture, STEP(CALL, OTHER(8), TRACED(0)));

	struct table_row sum = sum_of(TABLE_LINE);

	cr_expect(sum.count == 4000 && sum.timed == 3000 && listing.coverage.seen == 4000);
	cr_expect(sum.share > 0.999999 && sum.share < 1.000001);
	cr_assert_eq(listing.rows.count, 3);
	cr_expect(listing.rows.at[0].count == 1000 && listing.rows.at[2].subject.is_rest);
}

Test(tally, only_taken_and_verified_branches_count)
{
	HIT(&fixture, STEP(COND, OUTER(1), OUTER(9), .flags = BRANCH_UNVERIFIED),
	    STEP(COND, OUTER(0x10), OUTER(0x12), .flags = BRANCH_NOT_TAKEN), ENTER);
	cr_expect_eq(rows_of(TABLE_BRANCH, 1)->subject.to.addr, TRACED(0));
	cr_expect(listing.coverage.unverified == 1 && listing.coverage.entries == 2);

	const struct table_row *cond = rows_of(TABLE_COND, 1);

	cr_expect(cond->taken == 0 && cond->not_taken == 1);
}

Test(tally, a_rate_is_of_the_entries_that_have_the_field)
{
	HIT(&fixture, ENTER);
	HIT(&fixture, STEP(CALL, OUTER(0x80), TRACED(0),
			   .flags = BRANCH_HAS_PREDICTION | BRANCH_MISPREDICTED));
	cr_expect(rows_of(TABLE_BRANCH, 1)->mispredict_rate > 0.99);
}

Test(tally, a_function_counts_only_its_probed_indirect_branches)
{
	HIT(&fixture, STEP(IND_CALL, OUTER(0x80), TRACED(0)));
	fixture.sample.flags = SAMPLE_IS_INDIRECT_SITE;
	for (size_t i = 0; i < 4; i++)
		HIT(&fixture, STEP(IND_CALL, TRACED(8), i ? HELPER(0) : OTHER(0)));
	HIT(&fixture, STEP(IND, TRACED(0x20), OTHER(0)));

	const struct table_row *rows = rows_of(TABLE_INDIRECT, 3);

	cr_expect(rows[0].count == 3 && rows[0].whole == 4 && rows[2].whole == 1);
	cr_expect(tally_samples(fixture.tally) == 1 && rows_of(TABLE_BRANCH, 1)->count == 1);
}

Test(tally, returned_calls_loop_rounds_and_user_space_do_not_split_a_path)
{
	struct branch round = STEP(COND, OUTER(0x30), OUTER(0x10)),
		      leave = STEP(COND, OUTER(0x40), OUTER(0x70));
	struct branch start = STEP(CALL, OTHER(8), OUTER(0));

	HIT(&fixture, start, leave, ENTER);
	HIT(&fixture, start, round, round, round, leave, ENTER);
	HIT(&fixture, start, STEP(CALL, OUTER(0x20), HELPER(0)), STEP(COND, HELPER(1), HELPER(9)),
	    STEP(RET, HELPER(9), OUTER(0x25)), round, leave, ENTER);
	HIT(&fixture, STEP(CALL, 0x1000, 0x2000), STEP(SYSCALL, 0x2008, OTHER(0)), start, leave,
	    ENTER);
	cr_expect_eq(rows_of(TABLE_PATH, 1)->subject.branch_count, 3);
}

Test(tally, a_path_never_crosses_a_gap)
{
	HIT(&fixture, STEP(CALL, OTHER(8), OUTER(0)),
	    STEP(CALL, OUTER(0x80), TRACED(0), .flags = BRANCH_AFTER_GAP));
	cr_expect_eq(rows_of(TABLE_PATH, 1)->subject.branch_count, 1);
}

Test(tally, a_tail_call_is_the_caller_though_the_stack_hides_it)
{
	struct frame stack[] = { { .addr = TRACED(5) }, { .addr = OUTER(0x85) } };

	fixture.sample.stack = stack;
	fixture.sample.stack_depth = 2;
	HIT(&fixture, STEP(UNCOND, OTHER(8), TRACED(0)));
	add_hit(&fixture, NULL, 0);

	const struct table_row *rows = rows_of(TABLE_CALLER, 2);

	cr_expect(rows[0].subject.from.addr == OUTER(0x85) &&
		  rows[1].subject.from.addr == OTHER(8));
}

static bool read_code(void *context, uint64_t addr, void *bytes, size_t size)
{
	(void)context;
	/* nops, and a `jne +0x10` at each multiple of 0x10 */
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = (uint8_t[]){ 0x75, 0x0e, 0x90 }[MIN((addr + i) % 0x10, 2U)];
	return true;
}

Test(tally, a_straight_run_counts_as_not_taken_unless_entries_may_be_missing)
{
	struct branch first = STEP(COND, OUTER(0), OUTER(0x10));

	machine_set_arch(fixture.sample.machine, ARCH_X86_64);
	machine_set_kernel_reader(fixture.sample.machine, read_code, NULL);
	HIT(&fixture, first, STEP(COND, OUTER(0x20), OUTER(0x30)));
	HIT(&fixture, first, STEP(COND, OUTER(0x20), OUTER(0x30), .flags = BRANCH_AFTER_GAP));
	fixture.capture.can.filter = PERF_SAMPLE_BRANCH_COND | FILTER_BOTH_RINGS;
	HIT(&fixture, first, STEP(COND, OUTER(0x20), OUTER(0x30)));

	const struct table_row *passed = &rows_of(TABLE_COND, 3)[2];

	cr_expect(passed->subject.from.addr == OUTER(0x10) && passed->not_taken == 1 &&
		  !passed->taken);
}
