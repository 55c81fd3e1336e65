// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Graphs, each read once. */
#ifndef BRANCHSNOOP_CODE_GRAPHS_H
#define BRANCHSNOOP_CODE_GRAPHS_H

#include "base/map.h"
#include "code/graph.h"

/* A zeroed one is ready. */
struct graphs {
	struct map by_function;
};

/* As graph_read(). The graph lasts as long as @graphs. */
struct graph *graphs_get(struct graphs *graphs, struct machine *machine, uint64_t start);
void graphs_free(struct graphs *graphs);

#endif
