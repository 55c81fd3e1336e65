// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/brstack.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#include "symbol/site.h"

Test(brstack_export, numbers_of_every_length_read_as_printf_writes_them)
{
	struct writer *out = writer_new(-1);
	struct edge edge = { 0 };

	for (unsigned int shift = 0; shift < 64; shift++) {
		struct branch branch = { 0xfedcba9876543210 >> (shift == 1 ? 0 : shift),
					 shift == 63 ? 0 : 0x123456789abcdef1ULL >> shift,
					 &edge,
					 .cycles = (uint16_t)(UINT16_MAX >> shift % 17),
					 .flags = BRANCH_HAS_CYCLES | BRANCH_IN_TX,
					 .type = BRANCH_IND_CALL };
		char want[128];
		int length = snprintf(want, sizeof(want),
				      " 0x%" PRIx64 "/0x%" PRIx64 "/-/X/-/%u/IND_CALL \n",
				      branch.from, branch.to, branch.cycles);

		out->used = 0;
		export_brstack(out, &(struct sample){ .branches = &branch, .count = 1 }, true);
		cr_assert_eq(out->used, (size_t)length, "%s", want);
		cr_assert_arr_eq(out->buffer, want, out->used, "%s", want);
	}
	free(out);
}
