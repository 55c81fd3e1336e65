// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/parse.h"

#include <criterion/criterion.h>

static uint64_t duration(const char *text)
{
	uint64_t ns;

	return parse_duration(text, &ns) ? ns : UINT64_MAX;
}

Test(parse, durations)
{
	cr_expect_eq(duration("2"), 2000000000);
	cr_expect_eq(duration("1.5s"), 1500000000);
	cr_expect_eq(duration("200MS"), 200000000);
	cr_expect_eq(duration("5m"), 300000000000);
	cr_expect_eq(duration("-1"), UINT64_MAX);
	cr_expect_eq(duration("nan"), UINT64_MAX);
	cr_expect_eq(duration("1e30"), UINT64_MAX);
	cr_expect_eq(duration("s"), UINT64_MAX);
}

Test(parse, numbers_must_be_whole_and_fit)
{
	uint64_t value;

	cr_expect(parse_unsigned("18446744073709551615", &value) && value == UINT64_MAX);
	cr_expect_not(parse_unsigned("18446744073709551616", &value));
	cr_expect_not(parse_unsigned("-1", &value));
	cr_expect_not(parse_unsigned("1x", &value));
	cr_expect(parse_size("64k", &value) && value == 65536);
}

Test(parse, cpu_lists)
{
	struct cpu_set set = { 0 };

	cr_assert(parse_cpu_list("0,2-4,64", &set));
	cr_expect_eq(set.words[0], 0x1d);
	cr_expect_eq(set.words[1], 1);
	cr_expect_not(parse_cpu_list("4-2", &set));
	cr_expect_not(parse_cpu_list("1,", &set));
	cr_expect_not(parse_cpu_list("8192", &set));
}
