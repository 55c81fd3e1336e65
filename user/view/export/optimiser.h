// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One binary's counts, for the tools that optimise with them. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_OPTIMISER_H
#define BRANCHSNOOP_VIEW_EXPORT_OPTIMISER_H

#include "analysis/profile/feedback.h"
#include "base/writer.h"

/* BOLT's pre-aggregated profile, of addresses as linked. */
void export_bolt(struct writer *out, const struct feedback *feedback);

/* AutoFDO's text profile, of offsets in the file. */
void export_autofdo(struct writer *out, const struct feedback *feedback);

/* llvm-profgen's unsymbolized profile, of offsets in the code segment. */
void export_profgen(struct writer *out, const struct feedback *feedback);

#endif
