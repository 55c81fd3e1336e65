// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Entries that record nothing that ran on the way to this hit: empty slots, the wrong path,
 * leftovers of earlier snapshots, and whatever a stopped or hijacked recording holds. */
#ifndef BRANCHSNOOP_ANALYSIS_UNTRUE_H
#define BRANCHSNOOP_ANALYSIS_UNTRUE_H

#include <stdbool.h>

#include "model/sample.h"

/* These three run in this order. The first goes by addresses alone, which spares naming leftovers.
 * The second needs a located sample, and the third a classified one. */
void remove_untrue_entries(struct sample *sample);
void remove_unconnected_entries(struct sample *sample);
void remove_foreign_entries(struct sample *sample);

/* True if the code ran straight from the newest entry of the located @sample to its `ip`. */
bool ends_at_the_hit(const struct sample *sample);

#endif
