// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A line for each register, as people paste them. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/bits.h"
#include "base/text.h"
#include "decode/lbr.h"

#define SEPARATORS " \t=:,;|\"'"
#define DIGITS "0123456789"

struct place {
	enum {
		PLACE_NONE,
		PLACE_OTHER,
		PLACE_SLOT,
		PLACE_CONTROL
	} kind;
	int bank;
	unsigned int slot, reg; /* for a control, @reg is which */
};

static const struct {
	const char *word;
	uint32_t msr;
	enum lbr_control control;
} controls[] = {
	{ "TOS", 0x1c9, LBR_TOS },
	{ "LBR_SELECT", 0x1c8, LBR_SELECT },
	{ "LBR_SELECT", 0xc000010e, LBR_SELECT },
	{ "DEBUGCTL", 0x1d9, LBR_DEBUGCTL },
	{ "PERF_CAP", 0x345, LBR_CAPABILITIES },
	{ "LBR_CTL", 0x14ce, LBR_ARCH_CTL },
	{ "LBR_DEPTH", 0x14cf, LBR_ARCH_DEPTH },
	{ "DBG_EXTN_CFG", 0xc000010f, LBR_AMD_CONFIG },
	{ "CPUID", UINT32_MAX, LBR_CPUID },
};

bool lbr_parse_hex(const char *text, uint64_t *value)
{
	char digits[32], *end;
	size_t count = 0;

	/* Debuggers group digits with these. */
	for (; *text && count < sizeof(digits) - 1; text++)
		if (*text != '_' && *text != '`')
			digits[count++] = *text;
	digits[count] = '\0';
	errno = 0;
	*value = strtoull(digits, &end, 16);
	return isxdigit((unsigned char)digits[0]) && !errno && !*text &&
	       (!*end || text_equal(end, "H") || text_equal(end, "h"));
}

static struct place place_by_number(uint64_t msr)
{
	static const struct {
		uint32_t base, count, stride;
		int bank;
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

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		uint64_t distance = msr - ranges[i].base;

		if (distance % ranges[i].stride == 0 &&
		    distance / ranges[i].stride < ranges[i].count)
			return (struct place){ PLACE_SLOT, ranges[i].bank,
					       (unsigned int)(distance / ranges[i].stride),
					       ranges[i].reg };
	}
	for (size_t i = 0; i < ARRAY_SIZE(controls); i++)
		if (msr == controls[i].msr)
			return (struct place){ PLACE_CONTROL, .reg = controls[i].control };
	return (struct place){ .kind = PLACE_OTHER };
}

/* Takes the manuals' names and the kernel's, such as MSR_LASTBRANCH_3_FROM_IP, IA32_LBR_3_INFO,
 * MSR_ARCH_LBR_TO_3 and LBR_FROM[3]. */
static struct place place_by_name(const char *name)
{
	const char *rest = strstr(name, "IA32") ? strstr(name, "IA32") + strlen("IA32") : name;
	const char *number = strpbrk(rest, DIGITS);
	struct place place = { PLACE_SLOT, BANK_NONE,
			       number ? (unsigned int)MIN(strtoul(number, NULL, 10), LBR_MAX_DEPTH)
				      : LBR_MAX_DEPTH,
			       LBR_TO };

	for (size_t i = 0; i < ARRAY_SIZE(controls); i++)
		if (strstr(name, controls[i].word))
			return (struct place){ PLACE_CONTROL, .reg = controls[i].control };
	if (place.slot >= LBR_MAX_DEPTH || (!strstr(name, "FROM") && !strstr(name, "INFO") &&
					    !strstr(name, "_TO") && !text_starts(name, "TO")))
		return (struct place){ .kind = PLACE_NONE };
	place.reg = strstr(name, "FROM") ? LBR_FROM : strstr(name, "INFO") ? LBR_INFO : LBR_TO;
	if (strstr(name, "ARCH") || text_starts(rest, "_LBR_"))
		place.bank = BANK_ARCH;
	else if (strstr(name, "AMD"))
		place.bank = BANK_AMD;
	return place;
}

static int store(struct lbr_dump *dump, struct place place, uint64_t value, struct error *error)
{
	if (place.kind == PLACE_CONTROL) {
		dump->controls[place.reg] = value;
		dump->has_controls |= BIT(place.reg);
		return 0;
	}
	if ((place.bank && dump->bank && (int)dump->bank != place.bank) ||
	    (dump->slot_has[place.slot] & BIT(place.reg) &&
	     dump->slots[place.slot][place.reg] != value)) {
		fail(error, "line %u contradicts an earlier line", dump->lines);
		error_cause(error,
			    "it gives a register another value, or is of another kind of LBR");
		return error_fix(error, "keep one dump, of one CPU");
	}
	dump->bank = place.bank ? (unsigned int)place.bank : dump->bank;
	dump->slots[place.slot][place.reg] = value;
	dump->slot_has[place.slot] |= (uint8_t)BIT(place.reg);
	return 0;
}

/* Leaves the register and its value, in upper case. A read that faulted has no value. */
static char *strip(char *line)
{
	for (char *c = line; *c; c++)
		*c = (char)toupper((unsigned char)*c);

	char *event = strstr(line, "READ_MSR:"), *slashes = strstr(line, "//");

	if (strstr(line, "WRITE_MSR:") || (event && strstr(event, "#GP")))
		line[0] = '\0';
	else if (event)
		line = event + strlen("READ_MSR:");
	if (slashes)
		*slashes = '\0';
	line[strcspn(line, "#")] = '\0';
	return line[strspn(line, " \t")] == ';' ? line + strlen(line) : line;
}

int lbr_dump_add_line(struct lbr_dump *dump, char *line, struct error *error)
{
	char *state, *name = strtok_r(strip(line), SEPARATORS, &state);
	uint64_t msr, value;

	dump->lines++;
	if (name && (text_equal(name, "MSR") || text_equal(name, "RDMSR")))
		name = strtok_r(NULL, SEPARATORS, &state);
	if (!name)
		return 0;

	bool is_number = lbr_parse_hex(name, &msr);
	struct place place = is_number ? place_by_number(msr) : place_by_name(name);
	const char *text = strtok_r(NULL, SEPARATORS, &state);

	if (text && text_equal(text, "VALUE"))
		text = strtok_r(NULL, SEPARATORS, &state);

	bool has_value = text && lbr_parse_hex(text, &value);

	dump->other_registers += place.kind == PLACE_OTHER && has_value;
	if (place.kind == PLACE_NONE || place.kind == PLACE_OTHER)
		return 0;
	if (has_value)
		return store(dump, place, value, error);
	fail(error, "line %u: %s has %s value", dump->lines, name,
	     text ? "an invalid" : "a truncated line, with no");
	return error_fix(error,
			 "write a register and then its value, in hexadecimal of at most 64 bits");
}
