// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which branches the hardware records: a mask of PERF_SAMPLE_BRANCH_*. */
#ifndef BRANCHSNOOP_MODEL_BRANCH_FILTER_H
#define BRANCHSNOOP_MODEL_BRANCH_FILTER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "model/branch.h"

#define FILTER_BOTH_RINGS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)

/* Adds the names in @list, as -j takes them, to *@filter. */
int branch_filter_parse(const char *list, uint64_t *filter, struct error *error);

/* @filter, with any branch if it names no kind, and with @rings if it names none. */
uint64_t branch_filter_complete(uint64_t filter, uint64_t rings);

/* False if @filter leaves out branches of @type. Hardware differs on the far ones, which pass. */
bool branch_filter_admits(uint64_t filter, enum branch_type type);

/* True if every taken branch is recorded, so that the code between two entries ran straight. */
static inline bool branch_filter_keeps_all(uint64_t filter)
{
	uint64_t by_transaction = PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX;

	return filter & PERF_SAMPLE_BRANCH_ANY && !(filter & by_transaction);
}

#endif
