// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/html/layout.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
	NODES = 30,
	LINKS = 60
};

static bool overlap(const struct box *a, const struct box *b)
{
	return fabs(a->centre.x - b->centre.x) < (a->size.x + b->size.x) / 2 &&
	       fabs(a->centre.y - b->centre.y) < (a->size.y + b->size.y) / 2;
}

static void expect_tidy(const struct graph_layout *layout)
{
	vec_for_each(box, &layout->boxes) {
		cr_assert(box->centre.x >= box->size.x / 2 && box->centre.y >= box->size.y / 2);
		cr_assert(box->centre.x + box->size.x / 2 <= layout->size.x);
		cr_assert(box->centre.y + box->size.y / 2 <= layout->size.y);
		for (const struct box *other = layout->boxes.at; other < box; other++)
			cr_assert_not(overlap(box, other));
	}
	vec_for_each(route, &layout->routes)
		if (route->earlier != route->later)
			cr_assert_eq(layout->boxes.at[route->earlier].layer,
				     layout->boxes.at[route->later].layer + route->waypoints + 1);
}

/* With cycles, loops, parallel links and lone nodes. */
Test(layout, no_boxes_overlap_in_any_graph)
{
	for (uint64_t seed = 1; seed <= LINKS; seed += 3) {
		struct call_node nodes[NODES];
		struct call_link links[LINKS];
		struct point sizes[NODES], labels[LINKS];
		struct call_graph graph = { 0 };
		struct graph_layout layout;

		for (size_t i = 0; i < NODES; i++) {
			nodes[i] = (struct call_node){ .index = i };
			sizes[i] = (struct point){ (double)(60 + hash_pair(seed, i) % 200), 38 };
			vec_push(&graph.nodes, &nodes[i]);
		}
		for (size_t i = 0; i < seed; i++) {
			links[i] = (struct call_link){ .from = &nodes[hash_pair(i, seed) % NODES],
						       .to = &nodes[hash_pair(~i, seed) % NODES] };
			labels[i] = (struct point){ 40, 14 };
			vec_push(&graph.links, &links[i]);
		}
		layout_graph(&layout, &graph, sizes, labels);
		expect_tidy(&layout);
		layout_free(&layout);
		call_graph_free(&graph);
	}
}
