// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/sheet.h"

#include "analysis/table/fixture.h"

static struct fixture fixture;

static void set_up(void)
{
	fixture_init(&fixture, (struct tally_options){ 0 });
	for (uint16_t i = 0; i < 3; i++)
		HIT(&fixture, STEP(COND, i ? OUTER(0x10) : OUTER(0x20), OUTER(0x70)),
		    STEP(CALL, OUTER(0x80), TRACED(0), .cycles = i ? 4 : 7,
			 .flags = BRANCH_HAS_CYCLES));
	HIT(&fixture, STEP(UNCOND, OTHER(8), TRACED(0)));
}

TestSuite(sheet, .init = set_up);

static void expect_text(struct sheet_query query, const char *expected)
{
	struct writer *out = output_new();
	struct sheet *sheet = sheet_new(fixture.tally, &query);

	tally_reset(fixture.tally); /* a sheet is a copy */
	sheet_write_text((struct pen){ .out = out }, sheet);
	sheet_free(sheet);
	expect_output(out, expected);
}

static struct row_key first_key(enum table_kind by)
{
	return sheet_row_key(sheet_new(fixture.tally, &(struct sheet_query){ .by = by }), 0);
}

Test(sheet, absent_values_are_dashes_and_empty_columns_are_left_out)
{
	expect_text((struct sheet_query){ .limit = 2 },
		    "branches (seen in 4 of 4 hits)\n"
		    "COUNT  SHARE  CYCLES  P50  P99  TYPE  FROM        TO\n"
		    "    3  42.9%     5.0    4    7  call  outer+0x80  traced\n"
		    "    2  28.6%       -    -    -  cond  outer+0x10  outer+0x70\n"
		    "2 more rows; --limit 0 shows all\n");
}

Test(sheet, paths_grow_backwards_and_count_those_left_out)
{
	expect_text((struct sheet_query){ .by = TABLE_PATH, .ascii = true, .limit = 2 },
		    "paths (seen in 4 of 4 hits)\n"
		    "COUNT   SHARE  PATH\n"
		    "    4  100.0%  traced\n"
		    "    3   75.0%  ` outer+0x80 -> traced\n"
		    "    2   50.0%    + outer+0x10 -> +0x70\n"
		    "    1   25.0%    ` outer+0x20 -> +0x70\n"
		    "1 more path; --limit 0 shows all\n");
}

Test(sheet, a_search_keeps_the_shares_and_names_sort_from_a_to_z)
{
	expect_text(
		(struct sheet_query){ .by = TABLE_FUNCTION, .search = "TRACED", .sort = "From" },
		"calls between functions (seen in 4 of 4 hits)\n"
		"COUNT  SHARE  CALLER  CALLEE\n"
		"    1  25.0%  other   traced\n"
		"    3  75.0%  outer   traced\n");
}

Test(sheet, a_branch_holds_its_cycles)
{
	struct row_key key = first_key(TABLE_BRANCH);

	expect_text((struct sheet_query){ .inside = &key }, "cycles before outer+0x80 -> traced\n"
							    "COUNT  SHARE  CYCLES  UP TO\n"
							    "    2  66.7%       4      4\n"
							    "    1  33.3%       7      7\n");
}

Test(sheet, a_caller_holds_only_its_own_paths)
{
	struct row_key key = first_key(TABLE_CALLER);

	expect_text(
		(struct sheet_query){
			.by = TABLE_CALLER, .inside = &key, .ascii = true, .limit = 1 },
		"paths from outer+0x80\n"
		"COUNT   SHARE  PATH\n"
		"    3  100.0%  traced\n"
		"    3  100.0%  ` outer+0x80 -> traced\n"
		"    2   66.7%    outer+0x10 -> +0x70\n"
		"1 more path; --limit 0 shows all\n");
}

Test(sheet, json_has_null_for_what_was_not_measured)
{
	struct writer *out = output_new();

	sheet_write_json(out, sheet_new(fixture.tally, &(struct sheet_query){ .limit = 1 }),
			 &fixture.capture, &(struct totals){ 0 });

	char *text = output_take(out);

	cr_expect(strstr(text, "\"samples\":4,\"entries\":7,") &&
		  strstr(text, "\"rows_left_out\":3,"));
	cr_expect(
		strstr(text, "\"mispredicted\":null,\"mispredict_rate\":null,\"cycles_mean\":5,"));
	free(text);
}
