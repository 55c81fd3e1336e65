// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/value.h"

#include "model/error_code.h"

#include "base/support.h"

Test(value, reads_as_its_type_suggests)
{
	static const struct {
		enum value_kind kind;
		int64_t value;
		const char *text;
	} cases[] = {
		{ VALUE_SIGNED, -22, "-22 EINVAL" },
		{ VALUE_SIGNED, -512, "-512 ERESTARTSYS" },
		{ VALUE_SIGNED, -524, "-524 ENOTSUPP" },
		{ VALUE_SIGNED, -4000, "-4000" },
		{ VALUE_SIGNED, INT64_MIN, "-9223372036854775808" },
		{ VALUE_POINTER, -12, "-12 ENOMEM" },
		{ VALUE_POINTER, 0, "NULL" },
		{ VALUE_POINTER, -4096, "0xfffffffffffff000" },
		{ VALUE_BOOL, 1, "true" },
		{ VALUE_UNSIGNED, 4096, "4096" },
		{ VALUE_UNKNOWN, 0xffffffea, "0xffffffea" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pen pen = { .out = output_new() };

		write_value(pen, (struct value_type){ .kind = cases[i].kind }, cases[i].value);
		expect_output(pen.out, cases[i].text);
	}
}
