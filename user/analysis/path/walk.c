// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/path/walk.h"

struct explorer {
	struct walk *walk;
	VEC(struct walk_node *) queue;
	const struct value *expected; /* if set, the walk ends at the first other result */
	bool has_differed;
};

/* One run of an instruction, before it is known which way it goes. */
struct walk_step {
	struct walk_node *from;
	const struct observation *observation;
	struct state after;
};

static struct walk_node *new_node(struct walk *walk, const struct vertex *vertex, size_t observed)
{
	struct walk_node *node = arena_alloc(&walk->memory, sizeof(*node));

	node->vertex = vertex;
	node->observed = observed;
	map_put(&walk->nodes, (uintptr_t)vertex, observed, node);
	return node;
}

static void enqueue(struct explorer *walker, struct walk_node *node)
{
	if (!node->is_queued && node->vertex)
		vec_push(&walker->queue, node);
	node->is_queued = true;
}

static void add_arrival(struct walk *walk, struct walk_node *node, struct move move)
{
	struct move **last = &node->arrivals;

	for (; *last; last = &(*last)->other)
		if ((*last)->from == move.from && (*last)->is_taken == move.is_taken &&
		    (*last)->observation == move.observation)
			return;
	*last = arena_copy(&walk->memory, &move, sizeof(move));
}

static void arrive(struct explorer *walker, const struct walk_step *step, bool is_taken,
		   const struct vertex *vertex)
{
	struct walk *walk = walker->walk;
	size_t observed = step->from->observed + (step->observation != NULL);
	struct walk_node *node = map_get(&walk->nodes, (uintptr_t)vertex, observed);

	node = node ? node : new_node(walk, vertex, observed);
	add_arrival(walk, node,
		    (struct move){ step->from, vertex, NULL, step->observation, is_taken });
	if (!node->arrivals->other && node != walk->start)
		node->state = step->after;
	else if (!state_merge(&node->state, &step->after))
		return;
	enqueue(walker, node);
	if (!vertex)
		walk->end = node;
}

static const struct observation *next_observation(const struct explorer *walker,
						  const struct walk_step *step)
{
	return &walker->walk->evidence->observations
			.at[step->from->observed + (step->observation != NULL)];
}

static bool is_logged(const struct explorer *walker, const struct vertex *vertex)
{
	const struct call_coverage *coverage = walker->walk->evidence->coverage;

	return coverage && address_set_has(&coverage->functions, vertex->callee);
}

static bool fits_the_end(const struct explorer *walker, const struct walk_step *step)
{
	const struct vertex *vertex = step->from->vertex;
	const struct observation *end = next_observation(walker, step);

	if (end->vertex)
		return false;
	if (vertex->way_out == WAY_RETURN)
		return !end->call;
	if (end->is_straight && !step->observation)
		return false;
	return !is_logged(walker, vertex) ||
	       (end->call ? end->call->function == vertex->callee : end->follows_loss);
}

static void leave(struct explorer *walker, const struct walk_step *step)
{
	struct value result = state_result(&step->after);

	if (!fits_the_end(walker, step))
		return;
	if (walker->expected &&
	    ((step->from->vertex->way_out != WAY_RETURN && !step->from->vertex->result_bytes) ||
	     result.knowledge != KNOWN_CONSTANT || !constants_agree(result, *walker->expected)))
		walker->has_differed = true;
	arrive(walker, step, true, NULL);
}

static void jump(struct explorer *walker, const struct walk_step *step)
{
	const struct vertex *vertex = step->from->vertex;
	const struct observation *observation = step->observation;

	if (vertex->way_out != WAY_STAYS) {
		leave(walker, step);
		return;
	}
	if (!(observation && observation->was_taken) && next_observation(walker, step)->is_straight)
		return;
	for (size_t i = 0; i < vertex->target_count; i++)
		if (!observation || !observation->to || observation->to == vertex->targets[i]->addr)
			arrive(walker, step, true, vertex->targets[i]);
}

/* After a ud2, a WARN() goes on and a BUG() does not. Each use takes the side on which it claims
 * less. */
static bool goes_on(const struct explorer *walker, const struct walk_step *step)
{
	const struct vertex *vertex = step->from->vertex;

	if (step->observation && step->observation->was_taken && vertex_is_conditional(vertex))
		return false;
	return vertex->next && !(walker->expected && vertex->insn.flags & INSN_TRAPS);
}

static void run(struct explorer *walker, struct walk_node *node,
		const struct observation *observation)
{
	const struct vertex *vertex = node->vertex;
	const struct call *call = observation ? observation->call : NULL;
	struct walk_step step = { node, observation, node->state };
	enum verdict verdict = vertex_is_conditional(vertex)
				       ? state_verdict(&node->state, &vertex->effect)
				       : VERDICT_OPEN;

	state_step(&step.after, vertex,
		   call && is_telling_result(call->result) ? &call->result : NULL);
	if (verdict != VERDICT_FAILS && (vertex->target_count || vertex->way_out != WAY_STAYS))
		jump(walker, &step);
	if (verdict != VERDICT_HOLDS && goes_on(walker, &step))
		arrive(walker, &step, false, vertex->next);
}

static bool can_pass_unseen(const struct explorer *walker, const struct walk_node *node,
			    const struct observation *next)
{
	const struct call_coverage *coverage = walker->walk->evidence->coverage;

	if (next->is_straight && next->vertex == node->vertex)
		return false;
	return !coverage || next->follows_loss ||
	       !(address_set_has(&coverage->probes, node->vertex->addr) ||
		 (node->vertex->is_call && is_logged(walker, node->vertex)));
}

static void explore(struct explorer *walker, const struct vertex *first, const struct state *state)
{
	struct walk *walk = walker->walk;

	walk->start = new_node(walk, first, 0);
	walk->start->state = *state;
	enqueue(walker, walk->start);
	while (walker->queue.count && !walker->has_differed && walk->nodes.count < MOST_NODES) {
		struct walk_node *node = walker->queue.at[--walker->queue.count];
		const struct observation *next = &walk->evidence->observations.at[node->observed];

		node->is_queued = false;
		if (next->vertex == node->vertex)
			run(walker, node, next);
		if (can_pass_unseen(walker, node, next))
			run(walker, node, NULL);
	}
	if (walker->queue.count) {
		walk->end = NULL;
		walker->has_differed = true;
	}
	vec_free(&walker->queue);
}

void walk_make(struct walk *walk, const struct graph *graph, const struct evidence *evidence)
{
	struct state state = state_at_entry(graph->arch);

	*walk = (struct walk){ .graph = graph, .evidence = evidence };
	explore(&(struct explorer){ .walk = walk }, graph->entry, &state);
}

bool walk_can_differ_from(const struct graph *graph, const struct vertex *first,
			  const struct state *state, struct value result)
{
	struct evidence none;
	struct walk walk = { .graph = graph, .evidence = &none };
	struct explorer walker = { .walk = &walk, .expected = &result };

	evidence_none(&none);
	explore(&walker, first, state);
	evidence_free(&none);
	walk_free(&walk);
	return walker.has_differed;
}

bool walk_can_differ(const struct graph *graph, const struct vertex *vertex, bool is_taken,
		     const struct state *state, struct value result)
{
	struct value now = state_result(state);

	if (is_taken && vertex->way_out != WAY_STAYS)
		return vertex->way_out != WAY_RETURN || now.knowledge != KNOWN_CONSTANT ||
		       !constants_agree(now, result);
	return (is_taken || vertex->next) &&
	       walk_can_differ_from(graph, is_taken ? vertex->targets[0] : vertex->next, state,
				    result);
}

const struct call *call_made_by(const struct walk *walk, const struct move *move)
{
	const struct evidence *evidence = walk->evidence;

	if (!move->from->vertex->is_call)
		return evidence->observations.at[evidence->observations.count - 1].call;
	return move->observation ? move->observation->call : NULL;
}

uint64_t move_destination(const struct walk *walk, const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;
	uint64_t seen = move->observation ? move->observation->to : 0;

	if (move_calls_out(move)) {
		const struct call *call = call_made_by(walk, move);

		return vertex->callee ? vertex->callee : seen ? seen : call ? call->function : 0;
	}
	if (!move->is_taken)
		return vertex_end(vertex);
	return move->to ? move->to->addr : 0;
}

void walk_free(struct walk *walk)
{
	map_free(&walk->nodes);
	arena_free(&walk->memory);
}
