// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Paths joined into trees that grow backwards from their targets. */
#ifndef BRANCHSNOOP_ANALYSIS_TABLE_TREE_H
#define BRANCHSNOOP_ANALYSIS_TABLE_TREE_H

#include "analysis/table/listing.h"

struct tree_node {
	/* Its branch, and the hits that came through it. A root has no branch. The key is that of
	 * the first path through the node, with the node's depth as its last word. */
	struct table_row row;
	struct tree_node *parent, *first_child, *last_child, *next_sibling;
};

/* Returns the parent of the roots, one for each target, all in @arena. Only the first @shown of
 * @paths get nodes, in their order, but all are counted. */
struct tree_node *tree_grow(struct arena *arena, const struct table_row *paths, size_t count,
			    size_t shown);

#endif
