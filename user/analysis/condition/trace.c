// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/condition/trace.h"

enum {
	MOST_DETOUR_MOVES = 1 << 18,
	NAMED_STEPS = 1500, /* before the check. Variables are not looked for further back */
	REALIGNED = -(1 << 19),
};

/* The line is one path, along first arrivals. Other ways to a node on it are detours. */
struct term_tracer {
	struct symbolic_trace *trace;
	VEC(const struct move *) line; /* the last move first */
	struct map places; /* by node, its move in @line */
	struct map seen; /* by node, the meeting point whose detours last passed it */
	VEC(const struct move *) pending;
	size_t detour_moves;
};

static bool lay_line(struct term_tracer *tracer, const struct move *last, const struct move *wanted)
{
	const struct walk *walk = tracer->trace->walk;
	bool has_wanted = false;

	tracer->line.count = 0;
	for (const struct move *move = last; move;
	     move = move->from == walk->start ? NULL : move->from->arrivals) {
		vec_push(&tracer->line, move);
		has_wanted |= move == wanted;
	}
	return has_wanted;
}

static void forget_stores(struct symbolic_state *state, const struct walk_node *node)
{
	const struct effect *effect = &node->vertex->effect;
	bool is_push = effect->operation == OP_PUSH;
	storage_t slot = is_push ? state_top_of_stack(&node->state, -WORD_BYTES)
				 : state_storage_of(&node->state, &effect->to);

	if (!is_push && !node->vertex->is_call &&
	    (effect->to.kind != OPERAND_MEMORY || effect_compares(effect)))
		return;
	state->writes++;
	if (slot >= 0 || node->vertex->is_call)
		symbolic_forget_slots(state, MIN(node->state.escaped, 0), INT64_MAX);
	else
		symbolic_forget_slots(
			state, slot,
			slot + (is_push ? WORD_BYTES : effect->to.bytes * (1 + effect->is_pair)));
}

/* Returns the registers that @move writes. */
static uint32_t forget_move(struct symbolic_state *state, const struct move *move)
{
	const struct effect *effect = &move->from->vertex->effect;

	forget_stores(state, move->from);
	if (effect->sets_flags)
		state->flags = (struct symbolic_flags){ .step = state->terms->step };
	return effect->clobbers;
}

/* Goes back along the detours to @node, whose move is @at in the line, until they leave the line.
 * What they write, and what the line writes from there on, may differ at @node. */
static uint32_t forget_detours(struct term_tracer *tracer, const struct walk_node *node, size_t at)
{
	struct symbolic_state *state = &tracer->trace->state;
	size_t furthest = at;
	uint32_t written = 0;

	tracer->pending.count = 0;
	vec_push(&tracer->pending,
		 node == tracer->trace->walk->start ? node->arrivals : node->arrivals->other);
	while (tracer->pending.count) {
		const struct move *move = tracer->pending.at[--tracer->pending.count];

		for (; move; move = move->other) {
			const struct move **place =
				map_get(&tracer->places, (uintptr_t)move->from, 0);

			if (++tracer->detour_moves > MOST_DETOUR_MOVES) {
				state->slots.count = 0;
				state->writes++;
				state->flags = (struct symbolic_flags){ 0 };
				return UINT32_MAX;
			}
			written |= forget_move(state, move);
			if (place && place >= tracer->line.at + at) {
				furthest = MAX(furthest, (size_t)(place - tracer->line.at));
			} else if (map_get(&tracer->seen, (uintptr_t)move->from, 0) != node) {
				map_put(&tracer->seen, (uintptr_t)move->from, 0, (void *)node);
				vec_push(&tracer->pending, move->from->arrivals);
			}
		}
	}
	while (furthest > at)
		written |= forget_move(state, tracer->line.at[furthest--]);
	return written;
}

static void meet(struct term_tracer *tracer, const struct walk_node *node, size_t at)
{
	struct symbolic_state *state = &tracer->trace->state;
	uint32_t written = forget_detours(tracer, node, at);

	for (unsigned int reg = 0; reg < state->arch->register_count; reg++) {
		struct value known = node->state.registers[reg];

		if (!(written & BIT(reg)))
			continue;
		if (known.knowledge == KNOWN_STACK && known.number > REALIGNED)
			state->registers[reg] = symbolic_frame(state, known.number);
		else if (known.knowledge == KNOWN_CONSTANT && known.bytes == WORD_BYTES &&
			 !known.is_observed)
			state->registers[reg] =
				term_constant(state->terms, (uint64_t)known.number, WORD_BYTES);
		else
			state->registers[reg] = term_unknown(state->terms);
	}
}

static void take_step(struct symbolic_trace *trace, const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;
	struct symbolic_state *state = &trace->state;
	bool has_own_test =
		effect_tests_itself(&vertex->effect) || effect_spreads_sign(&vertex->effect);
	struct traced_step step = { move, .compare = has_own_test ? trace->terms.step
								  : state->flags.step };

	if (move->observation && move->observation->values)
		step.registers = arena_copy(&trace->terms.memory, state->registers,
					    sizeof(state->registers));
	symbolic_step(state, vertex, vertex->is_call ? move_destination(trace->walk, move) : 0,
		      move->from->state.escaped);
	step.condition = state->condition;
	step.pointer = state->pointer;
	step.loaded = state->loaded;
	step.call = vertex->is_call ? state->registers[vertex->result_register] : NULL;
	vec_push(&trace->steps, step);
	if (!move->to && vertex->way_out == WAY_RETURN)
		trace->result = state->registers[state->arch->result];
}

static void run_line(struct term_tracer *tracer, const struct move *wanted)
{
	struct symbolic_trace *trace = tracer->trace;
	size_t check = 0;

	vec_for_each(move, &tracer->line) {
		map_put(&tracer->places, (uintptr_t)(*move)->from, 0, move);
		check = *move == wanted ? (size_t)(move - tracer->line.at) : check;
	}
	for (size_t at = tracer->line.count; at--; trace->terms.step++) {
		const struct walk_node *node = tracer->line.at[at]->from;

		if (node->arrivals && (node->arrivals->other || node == trace->walk->start))
			meet(tracer, node, at);
		if (at >= check && at - check < NAMED_STEPS)
			bindings_update(&trace->bindings, &trace->state,
					graph_place(trace->walk->graph, node->vertex->addr).site);
		take_step(trace, tracer->line.at[at]);
	}
}

void symbolic_trace_make(struct symbolic_trace *trace, const struct walk *walk,
			 const struct move *move)
{
	struct term_tracer tracer = { .trace = trace };

	*trace = (struct symbolic_trace){ .walk = walk };
	symbolic_begin(&trace->state, walk->graph->arch, &trace->terms);
	if (!walk->end || !lay_line(&tracer, walk->end->arrivals, move))
		lay_line(&tracer, move, move);
	run_line(&tracer, move);
	if (walk->end && walk->end->arrivals->other)
		trace->result = NULL;
	vec_free(&tracer.line);
	vec_free(&tracer.pending);
	map_free(&tracer.places);
	map_free(&tracer.seen);
}

void symbolic_trace_free(struct symbolic_trace *trace)
{
	symbolic_free(&trace->state);
	bindings_free(&trace->bindings);
	vec_free(&trace->steps);
	arena_free(&trace->terms.memory);
}

const struct traced_step *traced_step_of(const struct symbolic_trace *trace,
					 const struct move *move)
{
	vec_for_each(step, &trace->steps)
		if (step->move == move)
			return step;
	return NULL;
}
