// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/lbr_place.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

#define DIGITS "0123456789"

static const struct {
	const char *word;
	uint32_t msr; /* 0 if it has none of its own */
	enum lbr_control control;
} controls[] = {
	{ "TOS", 0x1c9, LBR_TOS },
	{ "LBR_SELECT", 0x1c8, LBR_SELECT },
	{ "LBR_SELECT", 0xc000010e, LBR_SELECT },
	{ "DEBUGCTL", 0x1d9, LBR_DEBUGCTL },
	{ "DEBUGCTLMSR", 0, LBR_DEBUGCTL },
	{ "PERF_CAPABILITIES", 0x345, LBR_CAPABILITIES },
	{ "PERF_CAP", 0, LBR_CAPABILITIES },
	{ "LBR_CTL", 0x14ce, LBR_ARCH_CTL },
	{ "LBR_DEPTH", 0x14cf, LBR_ARCH_DEPTH },
	{ "DBG_EXTN_CFG", 0xc000010f, LBR_AMD_CONFIG },
	{ "CPUID", 0, LBR_CPUID },
};

static const struct range {
	uint32_t base, count, stride;
	enum lbr_bank bank;
	enum lbr_register reg;
} ranges[] = {
	{ 0x40, 8, 1, BANK_MODEL_SPECIFIC, LBR_FROM },
	{ 0x60, 8, 1, BANK_MODEL_SPECIFIC, LBR_TO },
	{ 0x680, 32, 1, BANK_MODEL_SPECIFIC, LBR_FROM },
	{ 0x6c0, 32, 1, BANK_MODEL_SPECIFIC, LBR_TO },
	{ 0xdc0, 32, 1, BANK_MODEL_SPECIFIC, LBR_INFO },
	{ 0x1500, 64, 1, BANK_ARCH, LBR_FROM },
	{ 0x1600, 64, 1, BANK_ARCH, LBR_TO },
	{ 0x1200, 64, 1, BANK_ARCH, LBR_INFO },
	{ 0xc0010300, 16, 2, BANK_AMD, LBR_FROM },
	{ 0xc0010301, 16, 2, BANK_AMD, LBR_TO },
};

static struct lbr_place place_by_number(uint64_t msr)
{
	for (const struct range *range = ranges; range < ranges + ARRAY_SIZE(ranges); range++) {
		uint64_t distance = msr - range->base, slot = distance / range->stride;

		if (distance % range->stride == 0 && slot < range->count)
			return (struct lbr_place){ PLACE_SLOT, range->bank, (unsigned int)slot,
						   range->reg };
	}
	for (size_t i = 0; msr && i < ARRAY_SIZE(controls); i++)
		if (msr == controls[i].msr)
			return (struct lbr_place){ PLACE_CONTROL, .reg = controls[i].control };
	return (struct lbr_place){ .kind = PLACE_NONE };
}

/* Not inside a longer word: the TOS of CENTOS is no register. */
static bool has_word(const char *name, const char *word)
{
	for (const char *at = name; (at = strstr(at, word)); at++)
		if ((at == name || !isalpha((unsigned char)at[-1])) &&
		    !isalpha((unsigned char)at[strlen(word)]))
			return true;
	return false;
}

/* LBR_REGISTER_COUNT if it is none. Format 0's one register is MSR_LASTBRANCH_n. */
static enum lbr_register register_named(const char *name)
{
	if (has_word(name, "INFO"))
		return LBR_INFO;
	if (has_word(name, "TO"))
		return LBR_TO;
	return has_word(name, "FROM") || has_word(name, "LASTBRANCH") ? LBR_FROM
								      : LBR_REGISTER_COUNT;
}

static enum lbr_bank bank_named(const char *name)
{
	if (has_word(name, "ARCH") || has_word(name, "IA32_LBR"))
		return BANK_ARCH;
	return has_word(name, "AMD") ? BANK_AMD : BANK_NONE;
}

/* The last number, since IA32 and AMD64 come first. */
static unsigned long slot_named(const char *name)
{
	unsigned long slot = LBR_MAX_DEPTH;

	for (char *end; (name = strpbrk(name, DIGITS)); name = end)
		slot = strtoul(name, &end, text_starts(name, "0X") ? 16 : 10);
	return slot;
}

/* The manuals' names and the kernel's: MSR_LASTBRANCH_3_FROM_IP, IA32_LBR_3_INFO,
 * MSR_ARCH_LBR_TO_3, LBR_FROM[3]. */
static struct lbr_place place_by_name(const char *name)
{
	const char *prefix = strstr(name, "IA32");
	unsigned long slot = slot_named(prefix ? prefix + strlen("IA32") : name);
	enum lbr_register reg = register_named(name);

	for (size_t i = 0; i < ARRAY_SIZE(controls); i++)
		if (has_word(name, controls[i].word))
			return (struct lbr_place){ PLACE_CONTROL, .reg = controls[i].control };
	if (slot >= LBR_MAX_DEPTH || reg == LBR_REGISTER_COUNT)
		return (struct lbr_place){ .kind = PLACE_NONE };
	return (struct lbr_place){ PLACE_SLOT, bank_named(name), (unsigned int)slot, reg };
}

struct lbr_place lbr_place_of(const char *word)
{
	uint64_t msr;

	return lbr_parse_hex(word, &msr) ? place_by_number(msr) : place_by_name(word);
}
