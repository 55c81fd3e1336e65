// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The text of `perf script -F brstack`, as perf 6.1 prints it. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_BRSTACK_H
#define BRANCHSNOOP_VIEW_EXPORT_BRSTACK_H

#include "base/writer.h"
#include "model/sample.h"

/* One line, newest branch first. Only places without an address need to be located. */
void export_brstack(struct writer *out, const struct sample *sample);

#endif
