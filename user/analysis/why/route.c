// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/why/route.h"

#include "analysis/callchain.h"

#define OFF_THE_LINE UINT32_MAX

/* The line is one path, which runs back from the end along first arrivals. Its stops are marked
 * with their place on it, from 1. A move of it is certain unless another way leads around that
 * move. */
struct survey {
	struct route *route;
	VEC(struct stop *) line, pending;
	uint32_t furthest; /* that a way around reaches so far */
};

static void note_turn(struct route *route, const struct move *move, bool is_certain)
{
	if (vertex_is_conditional(move->from->vertex))
		vec_push(&route->turns,
			 (struct turn){ move->from->vertex->addr, move->is_taken, is_certain });
}

static void go_around(struct survey *survey, const struct move *first)
{
	for (const struct move *move = first; move || survey->pending.count; move = move->other) {
		if (!move)
			move = survey->pending.at[--survey->pending.count]->arrivals;
		note_turn(survey->route, move, false);
		if (!move->from->mark) {
			move->from->mark = OFF_THE_LINE;
			vec_push(&survey->pending, move->from);
		} else if (move->from->mark != OFF_THE_LINE) {
			survey->furthest = MAX(survey->furthest, move->from->mark);
		}
	}
}

static void reverse_legs(struct route *route)
{
	for (size_t i = 0, j = route->legs.count; i + 1 < j; i++) {
		struct leg swapped = route->legs.at[i];

		route->legs.at[i] = route->legs.at[--j];
		route->legs.at[j] = swapped;
	}
}

static void mark_gap(struct route *route)
{
	if (route->legs.count)
		route->legs.at[route->legs.count - 1].follows_gap = true;
}

void route_find(struct route *route, struct walk *walk)
{
	struct survey survey = { .route = route };

	*route = (struct route){ 0 };
	for (struct stop *stop = walk->end; stop;
	     stop = stop == walk->start ? NULL : stop->arrivals->from) {
		vec_push(&survey.line, stop);
		stop->mark = (uint32_t)survey.line.count;
	}
	for (size_t i = 0; i + 1 < survey.line.count; i++) {
		const struct stop *stop = survey.line.at[i];
		const struct move *move = stop->arrivals;

		go_around(&survey, move->other);

		bool is_certain = survey.furthest <= stop->mark;

		note_turn(route, move, is_certain);
		if (move->other || !is_certain)
			mark_gap(route);
		if (is_certain && (move->is_taken || move->from->vertex->is_call ||
				   vertex_is_conditional(move->from->vertex)))
			vec_push(&route->legs,
				 (struct leg){ move, move_destination(walk, move), false });
	}
	reverse_legs(route);
	vec_free(&survey.line);
	vec_free(&survey.pending);
}

void route_free(struct route *route)
{
	vec_free(&route->legs);
	vec_free(&route->turns);
}

static enum branch_type type_of(const struct leg *leg)
{
	const struct vertex *vertex = leg->move->from->vertex;

	if (vertex->is_call)
		return vertex->pointer == NO_REGISTER ? vertex->insn.type : BRANCH_IND_CALL;
	return vertex->pointer == NO_REGISTER || !leg->move->is_taken ? vertex->insn.type
								      : BRANCH_IND;
}

void route_branches(const struct route *route, const struct graph *graph,
		    struct branch_buffer *branches)
{
	bool has_gap = false;

	vec_for_each(leg, &route->legs) {
		const struct vertex *vertex = leg->move->from->vertex;
		bool fell_through = !leg->move->is_taken && !vertex->is_call;

		has_gap |= leg->follows_gap || !leg->to;
		if (!leg->to)
			continue;
		vec_push(
			branches,
			(struct branch){ vertex->addr, leg->to,
					 machine_edge(graph->machine, 0, vertex->addr, leg->to),
					 .flags = (uint16_t)((has_gap ? BRANCH_AFTER_GAP : 0) |
							     (fell_through ? BRANCH_NOT_TAKEN : 0)),
					 .entries = 1, .type = (uint8_t)type_of(leg) });
		has_gap = false;
	}
}
