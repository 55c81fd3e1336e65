// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <criterion/criterion.h>

#include "decode/lbr.h"

/* The first seven are the processors of Fuchsia's tests, with the bases that Linux uses. */
Test(lbr_model, a_signature_gives_format_depth_bases_and_modes)
{
	static const struct {
		uint32_t signature;
		const char *name;
		enum lbr_format format;
		unsigned int depth, from_base, to_base;
		bool has_filter, has_call_stack;
	} cpus[] = {
		{ 0x006f0, "Core 2", 2, 4, 0x40, 0x60, false, false },
		{ 0x406c0, "Airmont", 1, 8, 0x40, 0x60, true, false },
		{ 0x106a0, "Nehalem", 3, 16, 0x680, 0x6c0, true, false },
		{ 0x306d0, "Broadwell", 4, 16, 0x680, 0x6c0, true, true },
		{ 0x906e0, "Skylake", 5, 32, 0x680, 0x6c0, true, true },
		{ 0x506c0, "Goldmont", 6, 32, 0x680, 0x6c0, true, true },
		{ 0x706a0, "Goldmont Plus", 7, 32, 0x680, 0x6c0, true, true },
		{ 0x106ca, "Bonnell", LBR_FORMAT_UNKNOWN, 8, 0x40, 0x60, false, false },
		{ 0x806f8, "Sapphire", LBR_FORMAT_ARCH, 0, 0x1500, 0x1600, true, true },
		{ 0xa00f11, "Zen 3", LBR_FORMAT_BRS, 16, 0xc0010300, 0xc0010301, false, false },
		{ 0xa10f11, "Zen 4", LBR_FORMAT_AMD, 16, 0xc0010300, 0xc0010301, true, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		const struct lbr_model *got = lbr_model_of_signature(cpus[i].signature);

		cr_assert(got && strstr(got->name, cpus[i].name), "%s", cpus[i].name);
		cr_expect(got->format == cpus[i].format && got->depth == cpus[i].depth &&
				  got->from_base == cpus[i].from_base &&
				  got->to_base == cpus[i].to_base &&
				  got->has_filter == cpus[i].has_filter &&
				  got->has_call_stack == cpus[i].has_call_stack,
			  "%s", cpus[i].name);
	}
}

Test(lbr_model, others_have_no_records)
{
	/* Nonsense, nothing, an early Bonnell, Core Duo, Pentium 4, Zen 2. */
	static const uint32_t signatures[] = { 0x11111111, 0, 0x106c9, 0x6e8, 0xf41, 0x830f10 };

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		cr_expect_null(lbr_model_of_signature(signatures[i]), "%#x", signatures[i]);
}
