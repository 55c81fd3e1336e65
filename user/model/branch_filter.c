// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "model/branch_filter.h"

#include <string.h>
#include <strings.h>

#define SEPARATORS ", "

static const struct filter_name {
	const char *name;
	uint64_t bit;
} names[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "any_return", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "ind_jump", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "call_stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX },
};

static uint64_t bit_named(const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strlen(names[i].name) == length &&
		    strncasecmp(names[i].name, name, length) == 0)
			return names[i].bit;
	return 0;
}

int branch_filter_parse(const char *list, uint64_t *filter, struct error *error)
{
	do {
		size_t length = strcspn(list, SEPARATORS);
		uint64_t bit = bit_named(list, length);

		if (!bit) {
			fail_usage(error, "unknown branch filter '%.*s'", (int)length, list);
			return error_fix(
				error,
				"use any, any_call, any_ret, call, ind_call, ind_jmp, cond, stack, u, k, in_tx, no_tx or abort_tx");
		}
		*filter |= bit;
		list += length + strspn(list + length, SEPARATORS);
	} while (*list);
	return 0;
}

bool branch_filter_admits(uint64_t filter, enum branch_type type)
{
	const uint64_t calls = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_CALL_STACK;
	const uint64_t admitted_by[] = {
		[BRANCH_COND] = PERF_SAMPLE_BRANCH_COND,
		[BRANCH_IND] = PERF_SAMPLE_BRANCH_IND_JUMP,
		[BRANCH_CALL] = calls | PERF_SAMPLE_BRANCH_CALL,
		[BRANCH_IND_CALL] = calls | PERF_SAMPLE_BRANCH_IND_CALL,
		[BRANCH_RET] = PERF_SAMPLE_BRANCH_ANY_RETURN,
	};

	return type == BRANCH_UNKNOWN || type >= ARRAY_SIZE(admitted_by) ||
	       filter & (PERF_SAMPLE_BRANCH_ANY | admitted_by[type]);
}

uint64_t branch_filter_complete(uint64_t filter, uint64_t rings)
{
	uint64_t not_kinds =
		FILTER_BOTH_RINGS | PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX;

	if (!(filter & ~not_kinds))
		filter |= PERF_SAMPLE_BRANCH_ANY;
	return filter & FILTER_BOTH_RINGS ? filter : filter | rings;
}
