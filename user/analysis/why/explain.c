// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/why/explain.h"

#include <errno.h>

#include "analysis/why/foresee.h"

/* One function of the chain, while it is being worked out. */
struct inquiry {
	const struct explainer *explainer;
	uint64_t function;
	struct span span;
	struct value result;
	bool is_failure;
	unsigned int depth;
};

struct study {
	struct graph *graph;
	struct evidence evidence;
	struct walk walk;
	struct route route;
};

static void explain(struct explanation *out, const struct inquiry *inquiry);

static const char *name_of(struct machine *machine, uint64_t function)
{
	const struct symbol *symbol = function ? machine_site(machine, 0, function)->symbol : NULL;

	return symbol ? symbol->name : NULL;
}

/* False if the code cannot be read, or no path fits. Free @study either way. */
static bool study_begin(struct study *study, const struct explainer *explainer, uint64_t function,
			struct span span)
{
	*study = (struct study){ .graph = graphs_get(explainer->graphs, explainer->machine,
						     function) };
	if (!study->graph)
		return false;
	evidence_gather(&study->evidence, study->graph, span, explainer->coverage);
	walk_make(&study->walk, study->graph, &study->evidence);
	return study->walk.end;
}

static void study_free(struct study *study)
{
	route_free(&study->route);
	walk_free(&study->walk);
	evidence_free(&study->evidence);
}

static void give_up(struct explanation *out, const struct inquiry *inquiry,
		    const struct graph *graph, enum doubt doubt)
{
	out->decided_at.doubt = doubt;
	if (doubt == DOUBT_UNSEEN || doubt == DOUBT_NO_FIT || doubt == DOUBT_AMBIGUOUS)
		out->lead = (struct lead){ inquiry->function, out->chain.at->function,
					   inquiry->result.number, graph && !graph->has_hook };
}

/* The callee of @move, with all that the log and the records hold of it. */
static struct inquiry inquiry_into(const struct inquiry *outer, const struct study *study,
				   const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;
	const struct call *call = call_made_by(&study->walk, move);
	struct inquiry inner = *outer;

	inner.depth++;
	inner.function = move_destination(&study->walk, move);
	if (call && call->function == inner.function) {
		inner.span = span_of(call);
	} else {
		inner.span = evidence_around(&study->evidence, move->from->sighted, vertex);
		inner.span.returns_to =
			vertex->is_call ? vertex_end(vertex) : outer->span.returns_to;
	}
	if (call && is_errno((int64_t)call->result))
		inner.result = error_value((int64_t)call->result);
	return inner;
}

static void take_over(struct explanation *out, struct explanation *inner)
{
	vec_for_each(level, &inner->chain)
		vec_push(&out->chain, *level);
	struct explanation outer = *out;

	out->decided_at = inner->decided_at;
	out->branches = inner->branches;
	inner->decided_at = outer.decided_at;
	inner->branches = outer.branches;
}

/* Moves the decision into the callee of @move, if it can be found there. Returns the doubt if not.
 */
static enum doubt follow(struct explanation *out, const struct inquiry *inner, struct frame call)
{
	struct explanation found = { 0 };

	explain(&found, inner);
	enum doubt doubt = found.decided_at.doubt;

	out->lead = found.lead;
	out->decided_at.returns_argument = found.decided_at.returns_argument;
	out->decided_at.argument = found.decided_at.argument;
	if (!doubt || (doubt == DOUBT_COMPUTED && out->decided_at.kind == DECIDED_BY_CALLEE)) {
		out->chain.at->call = call;
		if (out->decided_at.kind != DECIDED_BY_CALLEE)
			out->chain.at->test = out->decided_at.from;
		take_over(out, &found);
	}
	explanation_free(&found);
	return doubt;
}

/* An error that is only tested, or changed on its way, is known only if it was logged. */
static enum doubt consider_callee(struct explanation *out, const struct inquiry *inquiry,
				  const struct study *study, const struct move *move,
				  bool is_returned)
{
	const struct call *call = call_made_by(&study->walk, move);
	struct inquiry inner = inquiry_into(inquiry, study, move);
	struct verdict_place *place = &out->decided_at;
	/* -1 also stands for "none", as in an invalid user id. */
	bool is_vague = call && (int32_t)call->result == -EPERM && inquiry->result.number != -EPERM;
	bool has_failed = call && is_errno((int64_t)call->result) && !is_vague;

	place->callee = name_of(study->graph->machine, inner.function);
	place->knows_callee_result =
		is_returned || (call && is_telling_result(call->result) && !is_vague);
	place->callee_result = is_returned ? inquiry->result.number
			       : call	   ? (int32_t)call->result
					   : 0;
	if (!inner.function && place->kind == DECIDED_BY_CALLEE)
		out->lead = (struct lead){ inquiry->function, out->chain.at->function,
					   inquiry->result.number, !study->graph->has_hook };
	if (!inner.function || !inquiry->is_failure || !(is_returned || has_failed) ||
	    inner.depth == MOST_LEVELS)
		return DOUBT_UNSEEN;
	return follow(out, &inner, graph_place(study->graph, move->from->vertex->addr));
}

/* Returns false if it turns out that the callee has but one result, and so decides nothing. */
static bool describe(struct explanation *out, const struct inquiry *inquiry, struct study *study,
		     struct decision decision)
{
	const struct move *move = decision.move, *setter = flags_setter(move);
	const struct move *tested = setter ? tested_call(setter) : NULL;
	/* Above a bool, the register may look like an error. */
	bool is_word = setter && setter->from->vertex->effect.to.bytes >= sizeof(int32_t);
	const struct vertex *vertex = move->from->vertex;
	uint64_t to = decision.kind == DECIDED_BY_SELECT ? 0 : move_destination(&study->walk, move);
	struct verdict_place *place = &out->decided_at;

	*place = (struct verdict_place){ decision.kind,
					 .from = graph_place(study->graph, vertex->addr),
					 .is_taken = move->is_taken };
	if (to)
		place->to = graph_place(study->graph, to);
	if (decision.kind == DECIDED_BY_CALLEE)
		return consider_callee(out, inquiry, study, move, decision.is_copied) !=
			       DOUBT_UNCONDITIONAL ||
		       !decision.is_copied || !learn_constant_callee(study->graph, vertex->callee);
	checks_find(&place->checks, study->graph, &study->route, move);
	place->is_conclusive =
		!inquiry->depth && is_conclusive(study->graph, move, inquiry->result);
	/* A compiler may give a select the line of any statement that it was made from. */
	if (decision.kind == DECIDED_BY_SELECT && setter && (setter = operand_setter(setter)))
		place->operand = graph_place(study->graph, setter->from->vertex->addr);
	if (tested && is_word)
		consider_callee(out, inquiry, study, tested, false);
	else if (tested)
		place->callee =
			name_of(study->graph->machine, move_destination(&study->walk, tested));
	return true;
}

/* Which of several sites made a call need not be known, to go on into that call. */
static bool all_name_one_call(const struct decisions *found, const struct walk *walk)
{
	vec_for_each(decision, found)
		if (decision->kind != DECIDED_BY_CALLEE || !decision->is_copied ||
		    !call_made_by(walk, decision->move) ||
		    call_made_by(walk, decision->move) != call_made_by(walk, found->at->move) ||
		    move_destination(walk, decision->move) !=
			    move_destination(walk, found->at->move))
			return false;
	return found->count > 1;
}

static void describe_call_from_anywhere(struct explanation *out, const struct inquiry *inquiry,
					const struct study *study, const struct move *move)
{
	out->decided_at =
		(struct verdict_place){ DECIDED_BY_CALLEE,
					.to = graph_place(study->graph,
							  move_destination(&study->walk, move)) };
	consider_callee(out, inquiry, study, move, true);
	out->chain.at->call = (struct frame){ 0 };
}

/* If the function's own probes did not settle it, the result of a callee may. */
static void lead_to_unlogged_callee(struct explanation *out, const struct inquiry *inquiry,
				    const struct study *study, const struct decisions *found)
{
	const struct explainer *explainer = inquiry->explainer;

	if (!explainer->coverage ||
	    !address_set_has(&explainer->coverage->probed_functions, inquiry->function))
		return;
	vec_for_each(decision, found) {
		uint64_t callee = decision->kind == DECIDED_BY_CALLEE &&
						  !call_made_by(&study->walk, decision->move)
					  ? move_destination(&study->walk, decision->move)
					  : 0;
		const struct graph *graph =
			callee ? graphs_get(explainer->graphs, explainer->machine, callee) : NULL;

		if (graph && graph->has_hook)
			out->lead =
				(struct lead){ callee, graph->name, inquiry->result.number, false };
	}
}

static enum doubt doubt_about(const struct decisions *found)
{
	if (found->count != 1)
		return found->count ? DOUBT_AMBIGUOUS : DOUBT_NO_FIT;
	if (found->at->kind != DECIDED_UNKNOWN)
		return DOUBT_NONE;
	return found->at->move ? DOUBT_COMPUTED : DOUBT_UNCONDITIONAL;
}

static void note_route(struct explanation *out, struct study *study)
{
	route_find(&study->route, &study->walk);
	route_branches(&study->route, study->graph, &out->branches);
	vec_for_each(turn, &study->route.turns)
		vec_push(&out->turns, *turn);
}

static void describe_doubt(struct explanation *out, const struct inquiry *inquiry,
			   const struct study *study, const struct decisions *found)
{
	enum doubt doubt = doubt_about(found);

	if (all_name_one_call(found, &study->walk)) {
		describe_call_from_anywhere(out, inquiry, study, found->at->move);
		return;
	}
	if (doubt == DOUBT_COMPUTED)
		out->decided_at.from =
			graph_place(study->graph, found->at->move->from->vertex->addr);
	out->decided_at.returns_argument = doubt == DOUBT_UNCONDITIONAL && found->at->is_copied;
	out->decided_at.argument = found->count ? found->at->argument : NO_HOME;
	give_up(out, inquiry, study->graph, doubt);
	lead_to_unlogged_callee(out, inquiry, study, found);
}

/* A callee may hand back an error that it was given, as the look-up of a bad name does. */
static bool look_behind_relay(struct explanation *out, const struct inquiry *inquiry,
			      struct study *study, const struct move *move)
{
	struct decisions found = { 0 };
	bool is_done = true;

	decisions_find(&found, &study->walk, inquiry->result,
		       (struct relay){ move, out->decided_at.argument });
	if (!doubt_about(&found)) {
		vec_free(&out->decided_at.checks);
		is_done = describe(out, inquiry, study, *found.at);
	} else if (doubt_about(&found) == DOUBT_UNCONDITIONAL && found.at->is_copied) {
		out->decided_at = (struct verdict_place){ 0 };
		describe_doubt(out, inquiry, study, &found);
	}
	vec_free(&found);
	return is_done;
}

static bool decide(struct explanation *out, const struct inquiry *inquiry, struct study *study)
{
	struct decisions found = { 0 };
	bool is_done = true;

	decisions_find(&found, &study->walk, inquiry->result, (struct relay){ 0 });
	if (doubt_about(&found)) {
		note_route(out, study);
		describe_doubt(out, inquiry, study, &found);
	} else {
		if (!found.at->is_repeated)
			walk_narrow(&study->walk, found.at->move);
		note_route(out, study);
		is_done = describe(out, inquiry, study, *found.at);
		if (is_done && found.at->is_copied && out->decided_at.returns_argument)
			is_done = look_behind_relay(out, inquiry, study, found.at->move);
	}
	out->decided_at.returns_argument &= out->decided_at.doubt == DOUBT_UNCONDITIONAL;
	vec_free(&found);
	return is_done;
}

static void explain(struct explanation *out, const struct inquiry *inquiry)
{
	for (bool is_done = false; !is_done;) {
		struct study study;

		explanation_free(out);
		vec_push(&out->chain,
			 (struct level){ .function = name_of(inquiry->explainer->machine,
							     inquiry->function),
					 .result = inquiry->result.number });
		is_done =
			!study_begin(&study, inquiry->explainer, inquiry->function, inquiry->span);
		if (is_done)
			give_up(out, inquiry, study.graph,
				study.graph ? DOUBT_NO_FIT : DOUBT_UNREADABLE);
		else
			is_done = decide(out, inquiry, &study);
		study_free(&study);
	}
}

/* The kernel may get there by way of a dispatcher, which is logged too. */
static const struct call *find_call(const struct call *caller, uint64_t function,
				    unsigned int levels)
{
	const struct call *found = caller->function == function ? caller : NULL;

	vec_for_each(clue, &caller->clues)
		if (!found && levels && clue->call)
			found = find_call(clue->call, function, levels - 1);
	return found;
}

void explain_call(struct explanation *out, const struct explainer *explainer,
		  const struct call *call, struct value result, bool is_failure)
{
	*out = (struct explanation){ 0 };
	explain(out, &(struct inquiry){ explainer, call->function, span_of(call), result,
					is_failure, 0 });
}

void explain_system_call(struct explanation *out, const struct explainer *explainer,
			 const struct call *call, uint64_t function)
{
	const struct call *inside = function ? find_call(call, function, 2) : NULL;
	struct inquiry inquiry = { .function = function,
				   .result = error_value((int64_t)call->result) };

	/* A signal can change the error on the way out. */
	if (inside && is_errno((int64_t)inside->result)) {
		explain_call(out, explainer, inside, error_value((int64_t)inside->result), true);
		return;
	}
	*out = (struct explanation){ 0 };
	vec_push(&out->chain, (struct level){ .function = name_of(explainer->machine, function),
					      .result = inquiry.result.number });
	give_up(out, &inquiry, NULL, DOUBT_UNSEEN);
}

void explanation_free(struct explanation *explanation)
{
	vec_free(&explanation->chain);
	vec_free(&explanation->decided_at.checks);
	vec_free(&explanation->branches);
	vec_free(&explanation->turns);
	*explanation = (struct explanation){ 0 };
}

void call_branches(struct branch_buffer *branches, const struct explainer *explainer,
		   const struct call *call)
{
	struct study study;

	branches->count = 0;
	if (study_begin(&study, explainer, call->function, span_of(call))) {
		route_find(&study.route, &study.walk);
		route_branches(&study.route, study.graph, branches);
	}
	study_free(&study);
}
