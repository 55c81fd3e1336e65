// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where to draw a graph's nodes and links: in layers, with the targets in the last. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_HTML_LAYOUT_H
#define BRANCHSNOOP_VIEW_EXPORT_HTML_LAYOUT_H

#include "analysis/profile/call_graph.h"

struct point {
	double x, y;
};

/* A node, or a place that a link passes through. */
struct box {
	struct point size, centre;
	size_t layer; /* counted from the last */
	double layer_depth; /* of the deepest box in that layer */
	double across, wanted; /* along its layer */
};

/* A link's boxes. Its waypoints are neighbours in the layout, in the order of their layers. */
struct link_route {
	size_t later, earlier; /* its ends, by layer */
	size_t first_waypoint, waypoints; /* none for a link from a node to itself */
	size_t label;
	bool runs_backwards; /* from @later to @earlier, as it closes a cycle */
};

struct graph_layout {
	VEC(struct box) boxes; /* the nodes first, by their index */
	VEC(struct link_route) routes; /* as the graph's links */
	size_t layers;
	bool is_sideways; /* layers run from left to right, not from top to bottom */
	struct point size;
};

/* @nodes and @labels are the sizes of the graph's nodes and of its links' labels. */
void layout_graph(struct graph_layout *layout, const struct call_graph *graph,
		  const struct point *nodes, const struct point *labels);
void layout_free(struct graph_layout *layout);

#endif
