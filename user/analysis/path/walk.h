// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Every path through a function that fits the evidence, as one graph. A node on it is an
 * instruction together with how many observations came before. */
#ifndef BRANCHSNOOP_ANALYSIS_PATH_WALK_H
#define BRANCHSNOOP_ANALYSIS_PATH_WALK_H

#include "analysis/path/evidence.h"
#include "analysis/path/state.h"

enum {
	MOST_NODES = 100000
};

/* One way to get to a node: by running the instruction of the node before. */
struct move {
	struct walk_node *from;
	const struct vertex *to; /* NULL at the end */
	struct move *other; /* another way to the same node */
	const struct observation *observation; /* that this run of the instruction is; or NULL */
	bool is_taken;
};

struct walk_node {
	const struct vertex *vertex; /* NULL at the end */
	size_t observed;
	struct state state; /* before the instruction */
	struct move *arrivals; /* the first of them leads back to the start */
	bool is_queued;
	uint32_t mark; /* for whoever reads the walk */
};

struct walk {
	const struct graph *graph;
	const struct evidence *evidence;
	struct walk_node *start,
		*end; /* @end is NULL if no path fits, or there are too many nodes */
	struct map nodes;
	struct arena memory;
};

void walk_make(struct walk *walk, const struct graph *graph, const struct evidence *evidence);
void walk_free(struct walk *walk);

/* Leaves only the paths that make @gate, unless that lies in a loop. */
void walk_narrow(struct walk *walk, const struct move *gate);

/* Where @move leads: the next instruction, or the function that it calls. 0 if unknown. */
uint64_t move_destination(const struct walk *walk, const struct move *move);

/* The logged call that @move, which calls out, made; or NULL. */
const struct call *call_made_by(const struct walk *walk, const struct move *move);

/* True if the function might not return @result, were the conditional @vertex to go as @is_taken
 * says from @state. */
bool walk_can_differ(const struct graph *graph, const struct vertex *vertex, bool is_taken,
		     const struct state *state, struct value result);

/* The same for what follows from @first on. */
bool walk_can_differ_from(const struct graph *graph, const struct vertex *first,
			  const struct state *state, struct value result);

static inline bool move_calls_out(const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;

	return vertex->is_call || (move->is_taken && vertex->way_out > WAY_RETURN);
}

#define for_each_arrival(move, node) \
	for (const struct move *(move) = (node)->arrivals; (move); (move) = (move)->other)

#endif
