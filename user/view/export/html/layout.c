// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Sugiyama's steps: break the cycles, assign layers, then order and place each layer by the mean of
 * its neighbours. Every other layer holds only links, which gives their labels room. */
#include "view/export/html/layout.h"

#include <math.h>

enum {
	SWEEPS = 9, /* odd, so that the last one spreads out from the targets */
	GAP_ACROSS = 14,
	GAP_ALONG = 26,
	MARGIN = 28,
	PAGE_WIDTH = 1200,
};

enum visit {
	UNVISITED,
	VISITING,
	VISITED
};

static void break_cycles_from(struct graph_layout *layout, size_t node, uint8_t *visits)
{
	visits[node] = VISITING;
	vec_for_each(route, &layout->routes) {
		if (route->later != node || route->earlier == node || route->runs_backwards)
			continue;
		if (visits[route->earlier] == VISITING)
			*route =
				(struct link_route){ route->earlier, node, .runs_backwards = true };
		else if (visits[route->earlier] == UNVISITED)
			break_cycles_from(layout, route->earlier, visits);
	}
	visits[node] = VISITED;
}

static void break_cycles(struct graph_layout *layout, const struct call_graph *graph)
{
	uint8_t *visits = xcalloc(graph->nodes.count + 1, sizeof(*visits));

	for (size_t i = 0; i < graph->nodes.count; i++)
		if (graph->nodes.at[i]->target && visits[i] == UNVISITED)
			break_cycles_from(layout, i, visits);
	for (size_t i = 0; i < graph->nodes.count; i++)
		if (visits[i] == UNVISITED)
			break_cycles_from(layout, i, visits);
	free(visits);
}

static void assign_layers(struct graph_layout *layout)
{
	layout->layers = 1;
	for (bool has_moved = true; has_moved;) {
		has_moved = false;
		vec_for_each(route, &layout->routes) {
			struct box *earlier = &layout->boxes.at[route->earlier];
			size_t least = layout->boxes.at[route->later].layer + 2;

			if (route->earlier == route->later || earlier->layer >= least)
				continue;
			earlier->layer = least;
			layout->layers = MAX(layout->layers, least + 1);
			has_moved = true;
		}
	}
}

static void add_waypoints(struct graph_layout *layout, struct link_route *route, struct point label)
{
	size_t first = layout->boxes.at[route->later].layer + 1;

	route->first_waypoint = layout->boxes.count;
	for (size_t layer = first; layer < layout->boxes.at[route->earlier].layer; layer++)
		vec_push(&layout->boxes, (struct box){ .layer = layer });
	route->waypoints = layout->boxes.count - route->first_waypoint;
	if (!route->waypoints)
		return;
	route->label = route->first_waypoint + route->waypoints / 4 * 2;
	layout->boxes.at[route->label].size = label;
}

static double breadth(const struct graph_layout *layout, const struct box *box)
{
	return (layout->is_sideways ? box->size.y : box->size.x) + GAP_ACROSS;
}

static double depth(const struct graph_layout *layout, const struct box *box)
{
	return (layout->is_sideways ? box->size.x : box->size.y) + GAP_ALONG;
}

/* The boxes of @route, from its later end on. */
static size_t box_on(const struct link_route *route, size_t step)
{
	if (!step)
		return route->later;
	return step > route->waypoints ? route->earlier : route->first_waypoint + step - 1;
}

/* The mean of @box's neighbours in the layer @beside, or where it is if it has none. */
static double wanted_place(const struct graph_layout *layout, size_t box, size_t beside)
{
	double sum = 0, count = 0;

	vec_for_each(route, &layout->routes) {
		size_t first = layout->boxes.at[route->later].layer;
		size_t step = layout->boxes.at[box].layer - first, neighbour = beside - first;

		if (route->waypoints && MAX(step, neighbour) <= route->waypoints + 1 &&
		    box_on(route, step) == box) {
			sum += layout->boxes.at[box_on(route, neighbour)].across;
			count++;
		}
	}
	return count > 0 ? sum / count : layout->boxes.at[box].across;
}

static int by_wanted_place(const void *a, const void *b)
{
	const struct box *left = *(const struct box *const *)a;
	const struct box *right = *(const struct box *const *)b;

	if (left->wanted != right->wanted)
		return COMPARE(left->wanted, right->wanted);
	return left->across != right->across ? COMPARE(left->across, right->across)
					     : COMPARE(left, right);
}

/* Boxes that would overlap move as one cluster, to the mean of what they want. */
static void spread(const struct graph_layout *layout, struct box **boxes, size_t count)
{
	struct cluster {
		size_t first, count;
		double sum;
	} *clusters = xcalloc(count + 1, sizeof(*clusters)), *last = clusters;
	double packed = 0;

	for (size_t i = 0; i < count; i++) {
		boxes[i]->across = packed + breadth(layout, boxes[i]) / 2;
		packed += breadth(layout, boxes[i]);
		*++last = (struct cluster){ i, 1, boxes[i]->wanted - boxes[i]->across };
		for (; last - 1 > clusters &&
		       last[-1].sum / (double)last[-1].count > last->sum / (double)last->count;
		     last--) {
			last[-1].count += last->count;
			last[-1].sum += last->sum;
		}
	}
	for (; last > clusters; last--)
		for (size_t i = 0; i < last->count; i++)
			boxes[last->first + i]->across += last->sum / (double)last->count;
	free(clusters);
}

static void place_layer(struct graph_layout *layout, size_t layer, size_t beside)
{
	VEC(struct box *) members = { 0 };

	for (size_t i = 0; i < layout->boxes.count; i++) {
		if (layout->boxes.at[i].layer != layer)
			continue;
		layout->boxes.at[i].wanted = wanted_place(layout, i, beside);
		vec_push(&members, &layout->boxes.at[i]);
	}
	vec_sort(&members, by_wanted_place);
	spread(layout, members.at, members.count);
	vec_free(&members);
}

/* Returns the breadth of the whole. */
static double place_across(struct graph_layout *layout)
{
	double least = INFINITY, most = -INFINITY;

	vec_for_each(box, &layout->boxes)
		box->across = 0;
	for (int sweep = 0; sweep < SWEEPS; sweep++)
		for (size_t i = 0; i < layout->layers; i++) {
			size_t layer = sweep % 2 ? layout->layers - 1 - i : i;

			place_layer(layout, layer, sweep % 2 ? layer + 1 : layer - 1);
		}
	vec_for_each(box, &layout->boxes) {
		least = fmin(least, box->across - breadth(layout, box) / 2);
		most = fmax(most, box->across + breadth(layout, box) / 2);
	}
	vec_for_each(box, &layout->boxes)
		box->across += MARGIN - least;
	return most - least + 2 * MARGIN;
}

static struct point orient(const struct graph_layout *layout, double along, double across)
{
	return layout->is_sideways ? (struct point){ along, across }
				   : (struct point){ across, along };
}

static void place(struct graph_layout *layout, bool is_sideways)
{
	layout->is_sideways = is_sideways;

	double whole_breadth = place_across(layout), along = GAP_ALONG;

	for (size_t layer = layout->layers; layer--;) {
		double deepest = 0;

		vec_for_each(box, &layout->boxes)
			if (box->layer == layer)
				deepest = fmax(deepest, depth(layout, box));
		vec_for_each(box, &layout->boxes) {
			if (box->layer != layer)
				continue;
			box->centre = orient(layout, along + deepest / 2, box->across);
			box->layer_depth = deepest - GAP_ALONG;
		}
		along += deepest;
	}
	layout->size = orient(layout, along + GAP_ALONG, whole_breadth);
}

void layout_graph(struct graph_layout *layout, const struct call_graph *graph,
		  const struct point *nodes, const struct point *labels)
{
	*layout = (struct graph_layout){ 0 };
	for (size_t i = 0; i < graph->nodes.count; i++)
		vec_push(&layout->boxes, (struct box){ .size = nodes[i] });
	vec_for_each(link, &graph->links)
		vec_push(&layout->routes, (struct link_route){ .later = (*link)->to->index,
							       .earlier = (*link)->from->index });
	if (!layout->boxes.count)
		return;
	break_cycles(layout, graph);
	assign_layers(layout);
	for (size_t i = 0; i < layout->routes.count; i++)
		add_waypoints(layout, &layout->routes.at[i], labels[i]);

	/* A page scrolls down more easily than across, so the narrower way wins unless both fit. */
	place(layout, false);

	double upright_width = layout->size.x;

	place(layout, true);
	if (layout->size.x > fmax(upright_width, PAGE_WIDTH))
		place(layout, false);
}

void layout_free(struct graph_layout *layout)
{
	vec_free(&layout->boxes);
	vec_free(&layout->routes);
}
