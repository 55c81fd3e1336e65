// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The words and colours of the graph, the same in the page and for Graphviz. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_GRAPH_TEXT_H
#define BRANCHSNOOP_VIEW_EXPORT_GRAPH_TEXT_H

#include "analysis/profile/call_graph.h"
#include "view/export/name.h"

enum {
	GRAPH_TEXT_SIZE = 256
};

enum miss_level {
	MISS_UNMEASURED,
	MISS_RARE,
	MISS_SOME,
	MISS_MANY,
	MISS_MOST,
	MISS_LEVEL_COUNT
};

enum miss_level miss_level(uint64_t predictions, double rate);
const char *miss_level_name(enum miss_level level); /* "1 to 5%" */

const char *name_of_node(struct location_text *out, const struct call_node *node);

/* The count, and the mispredict rate unless that is rare or unknown. */
void describe_link(char text[GRAPH_TEXT_SIZE], const struct call_link *link);

/* What the graph leaves out. False, with an empty @text, if it is whole. */
bool describe_omission(char text[GRAPH_TEXT_SIZE], const struct call_graph *graph);

static inline double link_thickness(const struct call_link *link)
{
	return 1 + 6 * link->weight;
}

#endif
