// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What to do when one run of `why` did not get to the bottom. */
#ifndef BRANCHSNOOP_CMD_WHY_NEXT_H
#define BRANCHSNOOP_CMD_WHY_NEXT_H

#include "cmd/why_plan.h"

/* The command line that looks further into @lead, to be freed; or NULL, with a note of what stands
 * in the way. */
char *why_next_command(const struct why_plan *why, const struct lead *lead);

#endif
