// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/file.h"

#include "base/support.h"

Test(file, reads_the_first_line_or_number)
{
	struct memory_file file = memory_file("-1 apples\nmore\n");
	char line[32];

	cr_assert(file_read_line(file.path, line, sizeof(line)));
	cr_expect_str_eq(line, "-1 apples");
	cr_expect_eq(file_read_number(file.path, 7), -1);
	memory_file_set(&file, "none\n");
	cr_expect_eq(file_read_number(file.path, 7), 7);
	cr_expect_eq(file_read_number("/no/such/file", 7), 7);
}
