// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From hardware entries to the branches that the source code meant. Both need a located sample. */
#ifndef BRANCHSNOOP_ANALYSIS_FOLD_H
#define BRANCHSNOOP_ANALYSIS_FOLD_H

#include "model/sample.h"

/* Gives each branch a type: the hardware's where that can be believed, else its instruction's. */
void classify_sample(struct sample *sample);

/* Makes one branch of the entries that a thunk or trampoline spread it over. */
void fold_sample(struct sample *sample);

#endif
