// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/event_name.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

static const struct {
	const char *name;
	uint32_t type;
	uint64_t config;
} generic_events[] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
};

static bool parse_value(const char *text, int base, uint64_t *value)
{
	char *end;

	*value = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end;
}

static bool parse_plain(const char *name, struct perf_event_attr *attr)
{
	uint64_t config;

	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		if (strcasecmp(name, generic_events[i].name) == 0) {
			attr->type = generic_events[i].type;
			attr->config = generic_events[i].config;
			return true;
		}
	}
	if (name[0] != 'r' || !parse_value(name + 1, 16, &config))
		return false;
	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return true;
}

/* A PMU says where each term goes in a file such as format/event: "config:0-7,32-35". */
static bool place_term(const char *pmu, const char *term, uint64_t value,
		       struct perf_event_attr *attr)
{
	char *path = xasprintf("%s/format/%s", pmu, term);
	char format[64] = "config:0-63";
	struct cpu_set bits = { 0 };
	bool is_known = text_equal(term, "config") || file_read_line(path, format, sizeof(format));

	free(path);
	if (!is_known || !text_starts(format, "config:") ||
	    !parse_cpu_list(format + strlen("config:"), &bits))
		return false;
	for (unsigned int bit = 0; bit < 64; bit++) {
		if (cpu_set_has(&bits, bit)) {
			attr->config |= (value & 1) << bit;
			value >>= 1;
		}
	}
	return value == 0;
}

static bool parse_terms(const char *pmu, char *terms, struct perf_event_attr *attr)
{
	char path[PATH_MAX + sizeof("/type")];

	snprintf(path, sizeof(path), "%s/type", pmu);

	long type = file_read_number(path, -1);

	attr->type = (uint32_t)type;
	attr->config = 0;
	for (char *text; type >= 0 && (text = strsep(&terms, ","));) {
		const char *term = strsep(&text, "=");
		uint64_t value = 1;

		if ((text && !parse_value(text, 0, &value)) || !place_term(pmu, term, value, attr))
			return false;
	}
	return type >= 0;
}

static bool parse_modifiers(const char *modifiers, struct perf_event_attr *attr)
{
	if (!modifiers || !*modifiers)
		return true;
	attr->exclude_user = !strchr(modifiers, 'u');
	attr->exclude_kernel = !strchr(modifiers, 'k');
	return modifiers[strspn(modifiers, "uk")] == '\0';
}

static bool parse(char *rest, const char *pmu_folder, struct perf_event_attr *attr)
{
	char pmu[PATH_MAX];

	if (!strchr(rest, '/'))
		return parse_plain(strsep(&rest, ":"), attr) && parse_modifiers(rest, attr);
	snprintf(pmu, sizeof(pmu), "%s/%s", pmu_folder, strsep(&rest, "/"));
	return parse_terms(pmu, strsep(&rest, "/"), attr) && parse_modifiers(rest, attr);
}

int event_name_parse(const char *name, const char *pmu_folder, struct perf_event_attr *attr,
		     struct error *error)
{
	char *copy = xstrdup(name);
	bool is_valid = parse(copy, pmu_folder, attr);

	free(copy);
	if (is_valid)
		return 0;
	fail_usage(error, "unknown event '%s'", name);
	return error_fix(
		error,
		"use cycles, instructions, branches, branch-misses, cache-misses, cpu-clock, a raw code such as r20c4, or cpu/event=0xc4,umask=0x20/; :u or :k may follow");
}
