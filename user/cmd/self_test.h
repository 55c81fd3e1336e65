// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* doctor --self-test: are the branches that this machine gives us the ones that ran? */
#ifndef BRANCHSNOOP_CMD_SELF_TEST_H
#define BRANCHSNOOP_CMD_SELF_TEST_H

#include "symbol/machine.h"
#include "view/doctor.h"

/* Adds a check for each mechanism that @checkup has found to work, and for each filter. Returns
 * false if any showed a wrong branch. */
bool self_test(struct checkup *checkup, struct machine *machine);

#endif
