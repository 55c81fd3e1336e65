// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Entries that record nothing that ran: empty slots, the wrong path, and leftovers. */
#ifndef BRANCHSNOOP_ANALYSIS_UNTRUE_H
#define BRANCHSNOOP_ANALYSIS_UNTRUE_H

#include "model/sample.h"

void remove_untrue_entries(struct sample *sample);

#endif
