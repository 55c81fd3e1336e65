// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The graph in Graphviz's language. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_DOT_H
#define BRANCHSNOOP_VIEW_EXPORT_DOT_H

#include "analysis/profile/call_graph.h"
#include "base/writer.h"

void export_dot(struct writer *out, const struct call_graph *graph, const char *subject);

#endif
