// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding the tracer's entries under a filter that hides the edges at which a detour starts and
 * ends. It goes by the functions that the tracer was seen to run through in a trial. */
#ifndef BRANCHSNOOP_ANALYSIS_FOOTPRINT_H
#define BRANCHSNOOP_ANALYSIS_FOOTPRINT_H

#include "base/map.h"
#include "model/sample.h"

/* A zeroed one is ready. */
struct footprint {
	struct map functions; /* by symbol */
};

/* Remembers where the entries of @sample that are marked for removal lie. */
void footprint_learn(struct footprint *footprint, const struct sample *sample);

/* Marks the tracer's entries, as analysis/sieve.h does. When in doubt, it marks. */
void mark_footprint(const struct footprint *footprint, struct sample *sample);

void footprint_free(struct footprint *footprint);

#endif
