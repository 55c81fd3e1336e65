// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which processors have which branch records. */
#include "base/bits.h"
#include "decode/lbr.h"

#define OLD_BASES .from_base = 0x40, .to_base = 0x60
#define NEHALEM_BASES .from_base = 0x680, .to_base = 0x6c0
#define AMD_BASES .from_base = 0xc0010300, .to_base = 0xc0010301
#define ARCH .from_base = 0x1500, .to_base = 0x1600, LBR_FORMAT_ARCH, true, true

/* Formats 1 and 2 read alike. The Xeon Phi says 1, and writes 3. */
static const struct {
	uint8_t numbers[8];
	struct lbr_model model;
} intel_models[] = {
	{ { 0x0f, 0x16, 0x17, 0x1d }, { "Core 2", 4, OLD_BASES, 2, false, false } },
	{ { 0x1c, 0x26, 0x27, 0x35, 0x36 },
	  { "Bonnell or Saltwell", 8, OLD_BASES, LBR_FORMAT_UNKNOWN, false, false } },
	{ { 0x37, 0x4a, 0x4d, 0x4c, 0x5a },
	  { "Silvermont or Airmont", 8, OLD_BASES, 1, true, false } },
	{ { 0x57, 0x85 },
	  { "Xeon Phi", 8, NEHALEM_BASES, 3, true, false, QUIRK_MISSTATES_FORMAT } },
	{ { 0x1a, 0x1e, 0x2e, 0x25, 0x2c, 0x2f },
	  { "Nehalem or Westmere", 16, NEHALEM_BASES, 3, true, false } },
	{ { 0x2a, 0x2d, 0x3a, 0x3e },
	  { "Sandy Bridge or Ivy Bridge", 16, NEHALEM_BASES, LBR_FORMAT_UNKNOWN, true, false } },
	{ { 0x3c, 0x3f, 0x45, 0x46 },
	  { "Haswell", 16, NEHALEM_BASES, 4, true, true, QUIRK_LOGS_ABORT_TWICE } },
	{ { 0x3d, 0x47, 0x4f, 0x56 }, { "Broadwell", 16, NEHALEM_BASES, 4, true, true } },
	{ { 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6 },
	  { "Skylake to Comet Lake", 32, NEHALEM_BASES, 5, true, true } },
	{ { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 },
	  { "Ice, Tiger or Rocket Lake", 32, NEHALEM_BASES, LBR_FORMAT_UNKNOWN, true, true } },
	{ { 0x5c, 0x5f }, { "Goldmont", 32, NEHALEM_BASES, 6, true, true } },
	{ { 0x7a, 0x86, 0x96, 0x9c },
	  { "Goldmont Plus or Tremont", 32, NEHALEM_BASES, 7, true, true } },
	{ { 0x8f, 0xcf, 0xad, 0xae }, { "Sapphire to Granite Rapids", ARCH } },
	{ { 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xbe }, { "Alder or Raptor Lake", ARCH } },
	{ { 0xaa, 0xac, 0xb5, 0xc6, 0xc5, 0xbd }, { "Meteor, Arrow or Lunar Lake", ARCH } },
	{ { 0xaf, 0xb6 }, { "Crestmont", ARCH } },
	{ { 0xcc, 0xd7, 0xdd }, { "a recent Intel processor", ARCH } },
};

static const struct lbr_model *zen_model(unsigned int family, unsigned int model)
{
	static const struct lbr_model zens[] = {
		{ "Zen 3", 16, AMD_BASES, LBR_FORMAT_BRS, false, false },
		{ "Zen 4 or later", 16, AMD_BASES, LBR_FORMAT_AMD, true, false },
	};
	bool is_zen3 = family == 0x19 && (model < 0x10 || (model >= 0x20 && model < 0x60));

	return &zens[!is_zen3];
}

const struct lbr_model *lbr_model_of(unsigned int family, unsigned int model)
{
	if (family == 0x19 || family == 0x1a)
		return zen_model(family, model);
	if (family == 19)
		return &intel_models[ARRAY_SIZE(intel_models) - 1].model;
	for (size_t i = 0; family == 6 && model && i < ARRAY_SIZE(intel_models); i++)
		if (memchr(intel_models[i].numbers, (int)model, sizeof(intel_models[i].numbers)))
			return &intel_models[i].model;
	return NULL;
}

const struct lbr_model *lbr_model_of_signature(uint32_t signature)
{
	enum {
		BONNELL = 0x1c,
		FIRST_STEPPING_WITH_LBR = 10
	};
	uint32_t family = signature >> 8 & 0xf,
		 model = (signature >> 12 & 0xf0) | (signature >> 4 & 0xf);

	if (family == 6 && model == BONNELL && (signature & 0xf) < FIRST_STEPPING_WITH_LBR)
		return NULL;
	return lbr_model_of(family == 0xf ? family + (signature >> 20 & 0xff) : family, model);
}

int lbr_parse_cpuid(const char *text, const struct lbr_model **model, struct error *error)
{
	uint64_t signature;

	if (!lbr_parse_hex(text, &signature) || signature > UINT32_MAX) {
		fail_usage(error, "--cpuid cannot be '%s'", text);
		return error_fix(error, "give EAX of CPUID leaf 1, such as 0x906e0");
	}
	*model = lbr_model_of_signature((uint32_t)signature);
	return 0;
}
