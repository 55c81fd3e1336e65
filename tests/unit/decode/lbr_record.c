// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The vectors of formats 1 to 7 with user addresses are those of Fuchsia's tests; the others are
 * worked out from Linux's decoders. */
#include <criterion/criterion.h>

#include "decode/lbr.h"

#define A 0x01234567, 0x76543210
#define B 0x0123abcd, 0xabcd0123
#define K 0xffffffff81000010, 0xffffffff81000020

/* Each is a field that is present, with its value. */
enum {
	M0 = BRANCH_HAS_PREDICTION,
	M1 = M0 | BRANCH_MISPREDICTED,
	T0 = BRANCH_HAS_TSX,
	T1 = T0 | BRANCH_IN_TX,
	A0 = BRANCH_HAS_TSX,
	A1 = A0 | BRANCH_TX_ABORT,
	C = BRANCH_HAS_CYCLES
};

static const struct vector {
	enum lbr_format format;
	uint64_t registers[LBR_REGISTER_COUNT];
	struct branch want;
} vectors[] = {
	{ 0, { 0x7654321001234567 }, { A, .flags = 0 } },
	{ 0, { 0xabcd0123c123abcd }, { 0xc123abcd, 0xabcd0123, .flags = 0 } },
	{ 1, { A }, { A, .flags = 0 } },
	{ 1, { B }, { B, .flags = 0 } },
	{ 2, { A }, { A, .flags = 0 } },
	{ 2, { B }, { B, .flags = 0 } },
	{ 3, { A }, { A, .flags = M0 } },
	{ 3, { 0x800000000123abcd, 0xabcd0123 }, { B, .flags = M1 } },
	{ 3, { 0x7fffffff81000010, 0xffffffff81000020 }, { K, .flags = M0 } },
	{ 4, { 0xc000000001234567, 0x76543210 }, { A, .flags = M1 | T1 | A0 } },
	{ 4, { 0x600000000123abcd, 0xabcd0123 }, { B, .flags = M0 | T1 | A1 } },
	{ 4, { 0x9fffffff81000010, 0xffffffff81000020 }, { K, .flags = M1 | T0 | A0 } },
	{ 5, { A, 0xc000000000000007 }, { A, .cycles = 7, .flags = M1 | T1 | A0 | C } },
	{ 5, { B, 0x6000000000000019 }, { B, .cycles = 25, .flags = M0 | T1 | A1 | C } },
	/* Bits 60:56 are a type and a valid bit only in Architectural LBR. */
	{ 5, { A, 0x0500000000000019 }, { A, .cycles = 25, .flags = M0 | T0 | A0 | C } },
	{ 6, { 0x8000000001234567, 0x0007000076543210 }, { A, .cycles = 7, .flags = M1 | C } },
	{ 6, { 0x0123abcd, 0x00190000abcd0123 }, { B, .cycles = 25, .flags = M0 | C } },
	{ 6, { 0x7fffffff81000010, 0x0019ffff81000020 }, { K, .cycles = 25, .flags = M0 | C } },
	{ 7, { A, 0xc000000000000007 }, { A, .cycles = 7, .flags = M1 | C } },
	{ 7, { B, 0x6000000000000019 }, { B, .cycles = 25, .flags = M0 | C } },
	{ 1, { 0 }, { .flags = 0 } },
	{ 2, { 0 }, { .flags = 0 } },
	{ 3, { 0 }, { .flags = M0 } },
	{ 4, { 0 }, { .flags = M0 | T0 | A0 } },
	{ 5, { 0 }, { .flags = M0 | T0 | A0 | C } },
	{ 6, { 0 }, { .flags = M0 | C } },
	{ 7, { 0 }, { .flags = M0 | C } },
	{ LBR_FORMAT_ARCH,
	  { A, 0x940000e400000019 },
	  { A, .cycles = 25, .flags = M1 | T0 | A0 | C, .type = BRANCH_CALL } },
	{ LBR_FORMAT_ARCH,
	  { A, 0x0500000000000019 },
	  { A, .flags = M0 | T0 | A0, .type = BRANCH_RET } },
	{ LBR_FORMAT_AMD,
	  { 0xffffffff81000010, 0x9fffffff81000020 },
	  { K, .flags = M1, .speculation = 2 } },
	/* With 48 address bits, and with 57. */
	{ LBR_FORMAT_AMD,
	  { 0x0000ffff81000010, 0xc000ffff81000020 },
	  { K, .flags = M0, .speculation = 3 } },
	{ LBR_FORMAT_AMD,
	  { 0x00ff000000001000, 0x4111000000002000 },
	  { 0x00ff000000001000, 0xff11000000002000, .flags = M0, .speculation = 1 } },
	{ LBR_FORMAT_BRS, { 0xffffffff81000010, 0x1fffffff81000020 }, { K, .flags = 0 } },
};

Test(lbr_record, each_format_has_its_own_fields_and_no_others)
{
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		const struct branch *want = &vectors[i].want;
		struct branch got = lbr_decode_record(vectors[i].format, vectors[i].registers);

		cr_expect(got.from == want->from && got.to == want->to, "addresses of vector %zu",
			  i);
		cr_expect_eq(got.flags, want->flags, "vector %zu has flags %#x", i, got.flags);
		cr_expect(got.cycles == want->cycles && got.type == want->type &&
				  got.speculation == want->speculation && got.entries == 1,
			  "vector %zu", i);
	}
}

Test(lbr_record, architectural_types_become_perfs)
{
	/* PERF_BR_*; the reserved types and the "other" ones are unknown. */
	static const uint8_t want[16] = { 1, 3, 2, 5, 4, 6 };

	for (uint64_t type = 0; type < ARRAY_SIZE(want); type++) {
		const uint64_t registers[] = { A, type << 56 };

		cr_expect_eq(lbr_decode_record(LBR_FORMAT_ARCH, registers).type, want[type]);
	}
}
