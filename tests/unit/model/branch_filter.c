// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/branch_filter.h"

#include <criterion/criterion.h>

static uint64_t completed(const char *list)
{
	struct error error;
	uint64_t filter = 0;

	return branch_filter_parse(list, &filter, &error)
		       ? 0
		       : branch_filter_complete(filter, FILTER_BOTH_RINGS);
}

/* The bits are those of linux/perf_event.h: 0 user, 1 kernel, 3 any, 4 any_call, 5 any_return. */
Test(branch_filter, names_and_defaults)
{
	cr_expect_eq(completed("any"), 0xb);
	cr_expect_eq(completed("k"), 0xa);
	cr_expect_eq(completed("ANY_CALL, u"), 0x11);
	cr_expect_eq(completed("any_return"), 0x23);
	cr_expect_eq(completed("any_ret"), 0x23);
	cr_expect_eq(completed(""), 0);
	cr_expect_eq(completed("an"), 0);
}
