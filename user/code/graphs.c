// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "code/graphs.h"

struct graph *graphs_get(struct graphs *graphs, struct machine *machine, uint64_t start)
{
	uintptr_t symbol = (uintptr_t)machine_site(machine, 0, start)->symbol;
	struct graph *graph = map_get(&graphs->by_function, symbol, start);

	if (!graph && (graph = graph_read(machine, start)))
		map_put(&graphs->by_function, symbol, start, graph);
	if (graph)
		graph->machine = machine; /* each file of one kernel has its own */
	return graph;
}

void graphs_free(struct graphs *graphs)
{
	map_for_each(slot, &graphs->by_function)
		graph_free(slot->value);
	map_free(&graphs->by_function);
}
