// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The text of `perf script -F brstack`, as perf 6.1 prints it. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_BRSTACK_H
#define BRANCHSNOOP_VIEW_EXPORT_BRSTACK_H

#include "base/writer.h"
#include "model/sample.h"

/* One line, newest branch first. With @as_delivered, only the types that the source gave. */
void export_brstack(struct writer *out, const struct sample *sample, bool as_delivered);

#endif
