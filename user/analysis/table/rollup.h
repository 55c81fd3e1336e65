// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tables worked out from the branch table at the end, which is far cheaper than counting each
 * entry into all of them. They do not know how many samples they were seen in. */
#ifndef BRANCHSNOOP_ANALYSIS_TABLE_ROLLUP_H
#define BRANCHSNOOP_ANALYSIS_TABLE_ROLLUP_H

#include "analysis/profile/ranges.h"
#include "analysis/table/tally.h"
#include "base/arena.h"

/* Adds the function and type tables to @tally, and the cond table unless it was counted. @tally
 * must get no more samples. @sites must last as long as it does. */
void tally_roll_up(struct tally *tally, const struct code_ranges *ranges, struct arena *sites);

#endif
