// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/bits.h"

#include <criterion/criterion.h>

Test(bits, fields_of_every_extreme_width)
{
	cr_expect_eq(bit_field(0xabcd, 4, 8), 0xbc);
	cr_expect_eq(bit_field(UINT64_MAX, 0, 0), 0);
	cr_expect_eq(bit_field(UINT64_MAX, 0, 64), UINT64_MAX);
	cr_expect_eq(bit_field(UINT64_MAX, 63, 1), 1);
}

Test(bits, sign_extension_ignores_upper_bits)
{
	cr_expect_eq(sign_extend(0x1234800000000000, 48), 0xffff800000000000);
	cr_expect_eq(sign_extend(0xffff7fffffffffff, 48), 0x7fffffffffff);
	cr_expect_eq(sign_extend(1ULL << 63, 64), 1ULL << 63);
}
