// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Folded stacks, which flame graph tools read: "outer;inner COUNT". */
#ifndef BRANCHSNOOP_VIEW_EXPORT_FOLDED_H
#define BRANCHSNOOP_VIEW_EXPORT_FOLDED_H

#include "analysis/profile/profile.h"
#include "analysis/table/listing.h"
#include "base/writer.h"

/* A frame for each function. */
void export_folded(struct writer *out, const struct profile *profile);

/* A frame for each branch of the rows of a path table. Rows beyond @limit, unless 0, are merged. */
void export_folded_branches(struct writer *out, const struct listing *paths, size_t limit);

#endif
