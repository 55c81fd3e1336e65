// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

struct unit {
	const char *name;
	double factor;
};

/* Reads the digits at *@text and steps past them. */
static bool take_unsigned(const char **text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, 10);
	*text = end;
	return errno == 0;
}

bool parse_unsigned(const char *text, uint64_t *value)
{
	return take_unsigned(&text, value) && !*text;
}

static bool parse_quantity(const char *text, const struct unit *units, uint64_t *value)
{
	char *name;
	double number = strtod(text, &name);

	for (; name != text && units->name; units++) {
		double scaled = number * units->factor;

		if (strcasecmp(name, units->name) == 0 && scaled >= 0 && scaled < 0x1p62) {
			*value = (uint64_t)scaled;
			return true;
		}
	}
	return false;
}

bool parse_duration(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "", 1e9 },   { "ns", 1 },	{ "us", 1e3 },	 { "ms", 1e6 }, { "s", 1e9 },
		{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { 0 },
	};

	return parse_quantity(text, units, ns);
}

bool parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	  { "k", 0x1p10 }, { "kb", 0x1p10 }, { "m", 0x1p20 },
		{ "mb", 0x1p20 }, { "g", 0x1p30 }, { "gb", 0x1p30 }, { 0 },
	};

	return parse_quantity(text, units, bytes);
}

bool parse_cpu_list(const char *text, struct cpu_set *set)
{
	for (;; text++) {
		uint64_t first, last;

		if (!take_unsigned(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_unsigned(&text, &last))
				return false;
		}
		if (first > last || last >= MAX_CPUS)
			return false;
		for (uint64_t cpu = first; cpu <= last; cpu++)
			set->words[cpu / 64] |= 1ULL << cpu % 64;
		if (*text != ',')
			return !*text;
	}
}
