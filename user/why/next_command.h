// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What to do when one run of `why` did not get to the bottom. */
#ifndef BRANCHSNOOP_WHY_NEXT_COMMAND_H
#define BRANCHSNOOP_WHY_NEXT_COMMAND_H

#include "model/failure.h"
#include "why/plan/plan.h"

/* The command line that looks further into @frontier, to be freed; or NULL, with a note of what
 * stands in the way. */
char *next_command(const struct subject *subject, const struct why_plan *plan,
		   const struct frontiers *earlier, const struct frontier *frontier);

/* The command that explains @failure, or one like it, with every function armed. */
char *wide_command(const struct subject *subject, const struct failure *failure,
		   struct machine *machine);

/* The one that has probes on the checks that may have dropped a packet; likewise. */
char *drops_command(const struct subject *subject);

#endif
