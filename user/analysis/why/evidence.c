// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/why/evidence.h"

struct gatherer {
	struct evidence *evidence;
	const struct graph *graph;
	bool is_inside; /* the function has been running straight since the last sighting */
	bool is_unbroken; /* no branch is missing since then */
	bool has_loss;
	bool has_landed; /* the last sighting is only where a branch came down */
};

static struct sighting *last_sighting(const struct gatherer *gatherer)
{
	struct evidence *evidence = gatherer->evidence;

	return evidence->sightings.count ? &evidence->sightings.at[evidence->sightings.count - 1]
					 : NULL;
}

static struct sighting *add_sighting(struct gatherer *gatherer, const struct vertex *vertex,
				     const struct clue *clue)
{
	struct sighting *last = last_sighting(gatherer);

	if (!gatherer->has_landed || !last || last->vertex != vertex) {
		if (last && !last->inside.end)
			last->inside.end = clue;
		vec_push(&gatherer->evidence->sightings,
			 (struct sighting){ .vertex = vertex,
					    .is_straight = gatherer->is_inside,
					    .follows_loss = gatherer->has_loss });
		last = last_sighting(gatherer);
	}
	last->inside = (struct span){ clue, vertex && vertex_calls_out(vertex) ? NULL : clue, 0 };
	gatherer->has_loss = gatherer->has_landed = gatherer->is_inside = false;
	gatherer->is_unbroken = true;
	return last;
}

/* The last sighting, if it is a call by @call that has not been seen to return. */
static struct sighting *open_call(const struct gatherer *gatherer, const struct vertex *call)
{
	struct sighting *last = last_sighting(gatherer);

	return last && last->vertex == call && !last->inside.end ? last : NULL;
}

static bool is_interruption(enum branch_type type)
{
	return type > BRANCH_COND_RET;
}

static void land(struct gatherer *gatherer, const struct clue *clue, const struct vertex *vertex)
{
	const struct vertex *call =
		clue->type == BRANCH_RET ? graph_call_before(gatherer->graph, clue->to) : NULL;
	struct sighting *open = call ? open_call(gatherer, call) : NULL;
	const struct sighting *last = last_sighting(gatherer);
	const struct clue *since = last ? last->inside.end : gatherer->evidence->span.first;

	gatherer->is_inside = false;
	if (open && (gatherer->is_unbroken || (open->call && !gatherer->has_loss))) {
		open->inside.end = clue + 1;
	} else if (call && !open) {
		add_sighting(gatherer, call, clue)->inside =
			(struct span){ since ? since : clue, clue + 1, 0 };
	} else if (vertex != gatherer->graph->entry || last) {
		add_sighting(gatherer, vertex, clue);
		gatherer->has_landed = true;
	}
	gatherer->is_inside = gatherer->is_unbroken = true;
}

static void take_branch(struct gatherer *gatherer, const struct clue *clue)
{
	const struct vertex *from = graph_vertex_at(gatherer->graph, clue->from),
			    *to = graph_vertex_at(gatherer->graph, clue->to);

	if (from && !is_interruption(clue->type)) {
		struct sighting *sighting = add_sighting(gatherer, from, clue);

		sighting->was_taken = true;
		sighting->to = clue->to;
		gatherer->is_inside = to && !from->is_call;
	} else if (to) {
		land(gatherer, clue, to);
	} else {
		gatherer->is_inside = false;
	}
}

static void take_call(struct gatherer *gatherer, const struct clue *clue)
{
	const struct vertex *vertex = graph_call_before(gatherer->graph, clue->call->returns_to);
	struct sighting *sighting = vertex ? open_call(gatherer, vertex) : NULL;

	gatherer->is_inside = false;
	if (!vertex)
		return;
	if (!sighting || sighting->call || gatherer->has_loss)
		sighting = add_sighting(gatherer, vertex, clue);
	sighting->call = clue->call;
}

static void take_probe(struct gatherer *gatherer, const struct clue *clue)
{
	const struct vertex *vertex = graph_vertex_at(gatherer->graph, clue->from);

	if (vertex)
		add_sighting(gatherer, vertex, clue)->to = clue->to;
}

static bool is_own(const struct graph *graph, const struct clue *clue)
{
	if (clue->kind == CLUE_CALL)
		return graph_call_before(graph, clue->call->returns_to);
	return graph_vertex_at(graph, clue->from) || graph_vertex_at(graph, clue->to);
}

/* Going back, a run ends at the function's entry, or at the way out of an earlier or inner one. */
static const struct clue *start_of_run(const struct graph *graph, struct span span)
{
	bool has_seen_any = false;

	for (const struct clue *clue = span.end; clue-- > span.first;) {
		if (clue->kind == CLUE_BRANCH) {
			const struct vertex *from = graph_vertex_at(graph, clue->from);

			if (clue->to == graph->start && (!from || from->is_call))
				return from ? clue + 1 : clue;
			if (from && from->way_out != WAY_STAYS && has_seen_any &&
			    !is_interruption(clue->type))
				return clue + 1;
		}
		has_seen_any |= is_own(graph, clue);
	}
	return span.first;
}

static const struct call *tail_callee(struct span span)
{
	for (const struct clue *clue = span.end; clue-- > span.first;)
		if (clue->kind == CLUE_CALL && clue->call->returns_to == span.returns_to)
			return clue->call;
	return NULL;
}

static void take_clue(struct gatherer *gatherer, const struct clue *clue, bool trusts_branches)
{
	if (clue->kind == CLUE_CALL) {
		take_call(gatherer, clue);
	} else if (clue->kind == CLUE_PROBE) {
		take_probe(gatherer, clue);
	} else if (clue->kind == CLUE_BRANCH && trusts_branches) {
		take_branch(gatherer, clue);
	} else {
		gatherer->is_inside = gatherer->is_unbroken = gatherer->has_landed = false;
		gatherer->has_loss |= clue->kind == CLUE_LOSS;
	}
}

void evidence_gather(struct evidence *evidence, const struct graph *graph, struct span span,
		     const struct call_coverage *coverage)
{
	bool trusts_branches =
		!coverage || !address_set_has(&coverage->probed_functions, graph->start);
	const struct clue *start = start_of_run(graph, span);
	struct gatherer gatherer = { .evidence = evidence, .graph = graph };

	/* Where the run was cut short of its entry, so were its calls. */
	gatherer.has_loss = start != span.first && (start == span.end || start->to != graph->start);
	span.first = start;
	*evidence = (struct evidence){ .coverage = coverage, .span = span };
	for (const struct clue *clue = span.first; clue < span.end; clue++)
		take_clue(&gatherer, clue, trusts_branches);
	gatherer.has_landed = false;
	add_sighting(&gatherer, NULL, span.end)->call = tail_callee(span);
}

void evidence_none(struct evidence *evidence)
{
	*evidence = (struct evidence){ 0 };
	vec_push(&evidence->sightings, (struct sighting){ 0 });
}

struct span evidence_around(const struct evidence *evidence, size_t index,
			    const struct vertex *call)
{
	const struct sighting *sighting = &evidence->sightings.at[index],
			      *before = sighting - (index != 0);
	const struct clue *first = before->vertex && before->vertex->callee == call->callee
					   ? before->inside.end
					   : before->inside.first;

	return (struct span){ index ? first : evidence->span.first, sighting->inside.end, 0 };
}

void evidence_free(struct evidence *evidence)
{
	vec_free(&evidence->sightings);
}
