// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/explain/explain.h"

#include "analysis/path/all_paths.h"
#include "why/explain/causes.h"
#include "why/explain/parts.h"
#include "why/explain/vm_fault.h"

/* False if the code cannot be read, or no path fits. Free @run either way. */
static bool function_run_begin(struct function_run *run, const struct explainer *explainer,
			       uint64_t function, struct span span)
{
	*run = (struct function_run){ .graph = graphs_get(explainer->graphs, explainer->machine,
							  function) };
	if (!run->graph)
		return false;
	evidence_gather(&run->evidence, run->graph, span, explainer->coverage);
	walk_make(&run->walk, run->graph, &run->evidence);
	return run->walk.end;
}

static void function_run_free(struct function_run *run)
{
	route_free(&run->route);
	walk_free(&run->walk);
	evidence_free(&run->evidence);
}

static void give_up(struct explanation *out, const struct query *query, const struct graph *graph,
		    enum doubt doubt)
{
	out->decided_at.doubt = doubt;
	if (doubt == DOUBT_UNSEEN || doubt == DOUBT_NO_FIT || doubt == DOUBT_AMBIGUOUS)
		out->frontier =
			(struct frontier){ query->function, out->chain.at->function,
					   query->result.number, graph && !graph->has_hook };
}

/* The call whose result the check @move tests; its move is NULL if there is none. */
static struct used_call tested_by(const struct move *move)
{
	const struct move *call = call_tested_by(move);

	return (struct used_call){ call, false,
				   call ? flags_setter(move)->from->vertex->effect.to.bytes : 0 };
}

static void read_check(struct decision_site *place, const struct query *query,
		       const struct function_run *run, const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;

	if (!query->explainer->wishes) {
		decision_site_read(place, &run->walk, &run->route, move);
		place->is_conclusive =
			!query->depth && is_conclusive(run->graph, move, query->result);
		return;
	}
	*place = (struct decision_site){ DECIDED_BY_BRANCH,
					 .from = graph_place(run->graph, vertex->addr) };
	wish_for_check(query->explainer->wishes, move);
}

/* Returns false if it turns out that the callee has but one result, and so decides nothing. */
static bool describe_callee(struct explanation *out, const struct query *query,
			    struct function_run *run, struct decision decision)
{
	const struct move *move = decision.move;
	const struct vertex *vertex = move->from->vertex;
	uint64_t to = move_destination(&run->walk, move);

	out->decided_at = (struct decision_site){ DECIDED_BY_CALLEE,
						  .from = graph_place(run->graph, vertex->addr),
						  .is_taken = move->is_taken };
	if (to)
		out->decided_at.to = graph_place(run->graph, to);
	return callee_consider(out, query, run,
			       (struct used_call){ move, decision.is_copied, 0 }) !=
		       DOUBT_UNCONDITIONAL ||
	       !decision.is_copied || !learn_constant_callee(run->graph, vertex->callee);
}

/* Returns likewise. */
static bool describe_one(struct explanation *out, const struct query *query,
			 struct function_run *run, struct decision decision)
{
	if (decision.kind == DECIDED_BY_CALLEE)
		return describe_callee(out, query, run, decision);

	struct used_call tested = tested_by(decision.move);

	read_check(&out->decided_at, query, run, decision.move);
	if (tested.move)
		callee_consider(out, query, run, tested);
	return true;
}

static void read_cause(struct decision_site *place, const struct query *query,
		       const struct function_run *run, const struct move *move)
{
	struct used_call tested = tested_by(move);

	read_check(place, query, run, move);
	if (tested.move)
		callee_name(place, query, run, tested);
}

static void add_other_causes(struct explanation *out, const struct query *query,
			     const struct function_run *run, const struct moves *checks)
{
	vec_for_each(move, checks) {
		struct decision_site place;

		if (out->other_causes.count >= MOST_CAUSES - 1)
			return;
		read_cause(&place, query, run, *move);
		vec_push(&out->other_causes, place);
	}
}

static void find_causes(struct causes *causes, const struct query *query,
			const struct function_run *run, const struct exact_path *path,
			struct decision last)
{
	struct moves declined = { 0 };

	declined_calls_find(&declined, path);

	const struct move *furthest =
		callee_that_got_furthest(query, run, declined.at, declined.count);

	vec_free(&declined);
	if (furthest)
		*causes = (struct causes){ .lead = { DECIDED_BY_CALLEE, furthest,
						     .is_copied = true } };
	else
		causes_find(causes, path, last);
}

/* With an exact path, the checks before the @last one can be weighed too. Returns likewise. */
static bool describe(struct explanation *out, const struct query *query, struct function_run *run,
		     struct decision last)
{
	struct exact_path path;
	struct causes causes;

	if (!run->evidence.is_exact || !query->is_failure)
		return describe_one(out, query, run, last);
	exact_path_make(&path, &run->walk, query->result);
	find_causes(&causes, query, run, &path, last);
	out->says_little = causes.says_little;
	if (query->counts_checks)
		out->checks_passed = checks_passed_before(&path, causes.lead.move);

	bool is_done = causes.is_near_miss || describe_one(out, query, run, causes.lead);

	if (causes.is_near_miss)
		read_cause(&out->decided_at, query, run, causes.lead.move);
	add_other_causes(out, query, run, &causes.others);
	vec_free(&causes.others);
	vec_free(&path.moves);
	return is_done;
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

static void describe_call_from_anywhere(struct explanation *out, const struct query *query,
					const struct function_run *run, const struct move *move)
{
	out->decided_at = (struct decision_site){
		DECIDED_BY_CALLEE, .to = graph_place(run->graph, move_destination(&run->walk, move))
	};
	callee_consider(out, query, run, (struct used_call){ move, true, 0 });
	out->chain.at->call = (struct frame){ 0 };
}

/* If the function's own probes did not settle it, the result of a callee may. */
static void point_at_unlogged_callee(struct explanation *out, const struct query *query,
				     const struct function_run *run, const struct decisions *found)
{
	const struct explainer *explainer = query->explainer;

	if (!explainer->coverage ||
	    !address_set_has(&explainer->coverage->probed_functions, query->function))
		return;
	vec_for_each(decision, found) {
		uint64_t callee = decision->kind == DECIDED_BY_CALLEE &&
						  !call_made_by(&run->walk, decision->move)
					  ? move_destination(&run->walk, decision->move)
					  : 0;
		const struct graph *graph =
			callee ? graphs_get(explainer->graphs, explainer->machine, callee) : NULL;

		if (graph && graph->has_hook)
			out->frontier = (struct frontier){ callee, graph->name,
							   query->result.number, false };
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

static void note_route(struct explanation *out, const struct query *query, struct function_run *run)
{
	if (query->explainer->wishes)
		return;
	route_find(&run->route, &run->walk);
	route_branches(&run->route, run->graph, &out->branches);
	vec_for_each(direction, &run->route.directions)
		vec_push(&out->directions, *direction);
}

static void describe_doubt(struct explanation *out, const struct query *query,
			   const struct function_run *run, const struct decisions *found)
{
	enum doubt doubt = doubt_about(found);

	if (doubt == DOUBT_UNCONDITIONAL && !found->at->is_copied &&
	    has_patched_check(run->graph, query->result))
		doubt = DOUBT_PATCHED;
	if (all_name_one_call(found, &run->walk)) {
		describe_call_from_anywhere(out, query, run, found->at->move);
		return;
	}
	if (doubt == DOUBT_AMBIGUOUS && run->evidence.is_exact)
		wish_for_choices(query->explainer->wishes, &run->walk);
	if (doubt == DOUBT_COMPUTED) {
		out->decided_at.from = graph_place(run->graph, found->at->move->from->vertex->addr);
		wish_for_step(query->explainer->wishes, found->at->move->observation);
	}
	out->decided_at.returns_argument = doubt == DOUBT_UNCONDITIONAL && found->at->is_copied;
	out->decided_at.argument = found->count ? found->at->argument : NO_STORAGE;
	give_up(out, query, run->graph, doubt);
	point_at_unlogged_callee(out, query, run, found);
}

/* A callee may hand back an error that it was given, as the look-up of a bad name does. */
static bool look_behind_passthrough(struct explanation *out, const struct query *query,
				    struct function_run *run, const struct move *move)
{
	struct decisions found = { 0 };
	bool is_done = true;

	decisions_find(&found, &run->walk, query->result,
		       (struct assumptions){ .passthrough = { move, out->decided_at.argument } });
	if (!doubt_about(&found)) {
		decision_site_free(&out->decided_at);
		is_done = describe(out, query, run, *found.at);
	} else if (doubt_about(&found) == DOUBT_UNCONDITIONAL && found.at->is_copied) {
		out->decided_at = (struct decision_site){ 0 };
		describe_doubt(out, query, run, &found);
	}
	vec_free(&found);
	return is_done;
}

/* The check on the result of @call, if that result may stand for a failure; or NULL. */
static const struct move *test_of_failed_call(const struct query *query,
					      const struct function_run *run,
					      const struct move *call)
{
	const struct move *test = NULL;

	for (const struct move *move = run->walk.end->arrivals; move != call;
	     move = move->from->arrivals)
		if (vertex_is_conditional(move->from->vertex) && call_tested_by(move) == call)
			test = move;
	return test && callee_result(query, run, tested_by(test)).knowledge ? test : NULL;
}

/* A variable whose address is taken may be written by any callee, for all that the code says. Most
 * are written by the function itself, or as `&err` by a callee that then returns NULL. */
static void look_into_variable(struct decisions *found, const struct query *query,
			       const struct function_run *run)
{
	struct decisions again = { 0 };
	const struct move *test;

	decisions_find(&again, &run->walk, query->result,
		       (struct assumptions){ .keeps_slots_private = true });
	if (!doubt_about(&again))
		*found->at = *again.at;
	else if (doubt_about(&again) == DOUBT_COMPUTED && again.at->move->from->vertex->is_call &&
		 (test = test_of_failed_call(query, run, again.at->move)))
		*found->at = (struct decision){ DECIDED_BY_BRANCH, .move = test };
	vec_free(&again);
}

static bool decide(struct explanation *out, const struct query *query, struct function_run *run)
{
	struct decisions found = { 0 };
	bool is_done = true;

	decisions_find(&found, &run->walk, query->result, (struct assumptions){ 0 });
	if (run->evidence.is_exact && doubt_about(&found) == DOUBT_COMPUTED &&
	    found.at->argument < 0)
		look_into_variable(&found, query, run);
	if (doubt_about(&found)) {
		note_route(out, query, run);
		describe_doubt(out, query, run, &found);
	} else {
		if (!found.at->is_repeated && !run->evidence.is_exact)
			walk_narrow(&run->walk, found.at->move);
		note_route(out, query, run);
		is_done = describe(out, query, run, *found.at);
		if (is_done && found.at->is_copied && out->decided_at.returns_argument)
			is_done = look_behind_passthrough(out, query, run, found.at->move);
	}
	out->decided_at.returns_argument &= out->decided_at.doubt == DOUBT_UNCONDITIONAL;
	vec_free(&found);
	return is_done;
}

static const char *fault_of(const struct query *query)
{
	const char *name = vm_fault_error(query->result.number);

	return name && !query->explainer->wishes &&
			       returns_vm_fault(query->explainer->machine, query->function)
		       ? name
		       : NULL;
}

void explain_query(struct explanation *out, const struct query *query)
{
	for (bool is_done = false; !is_done;) {
		struct function_run run;

		explanation_free(out);
		vec_push(&out->chain,
			 (struct level){ .function = function_name_at(query->explainer->machine,
								      query->function),
					 .start = query->function,
					 .result = query->result.number,
					 .fault = fault_of(query),
					 .is_plain = query->is_plain });
		is_done = !function_run_begin(&run, query->explainer, query->function, query->span);
		run.evidence.result = query->result;
		if (is_done)
			give_up(out, query, run.graph, run.graph ? DOUBT_NO_FIT : DOUBT_UNREADABLE);
		else
			is_done = decide(out, query, &run);
		function_run_free(&run);
	}
}

/* The kernel may get there by way of a dispatcher, which is logged too. */
static const struct call *find_call(const struct call *caller, uint64_t function,
				    unsigned int levels)
{
	const struct call *found = caller->function == function ? caller : NULL;

	vec_for_each(event, &caller->events)
		if (!found && levels && event->call)
			found = find_call(event->call, function, levels - 1);
	return found;
}

void explain_call(struct explanation *out, const struct explainer *explainer,
		  const struct call *call, struct value result, bool is_failure)
{
	*out = (struct explanation){ 0 };
	explain_query(out, &(struct query){ explainer, call->function, span_of(call), result,
					    .is_failure = is_failure });
}

void explain_system_call(struct explanation *out, const struct explainer *explainer,
			 const struct call *call, uint64_t function)
{
	const struct call *inside = function ? find_call(call, function, 2) : NULL;
	struct query query = { .function = function, .result = error_value((int64_t)call->result) };

	/* A signal can change the error on the way out. */
	if (inside && is_errno((int64_t)inside->result)) {
		explain_call(out, explainer, inside, error_value((int64_t)inside->result), true);
		return;
	}
	*out = (struct explanation){ 0 };
	vec_push(&out->chain,
		 (struct level){ .function = function_name_at(explainer->machine, function),
				 .result = query.result.number });
	give_up(out, &query, NULL, DOUBT_UNSEEN);
}

void explanation_end_at_callee(struct explanation *explanation, struct machine *machine)
{
	const struct frontier *frontier = &explanation->frontier;

	if (explanation->chain.count > 1 || !explanation->decided_at.doubt || !frontier->function)
		return;
	explanation->decided_at = (struct decision_site){
		DECIDED_BY_CALLEE,
		.to = { frontier->function, machine_site(machine, 0, frontier->function) },
		.callee = frontier->name,
		.knows_callee_result = true,
		.callee_result = frontier->result,
	};
}

void explanation_free(struct explanation *explanation)
{
	vec_free(&explanation->chain);
	decision_site_free(&explanation->decided_at);
	vec_for_each(place, &explanation->other_causes)
		decision_site_free(place);
	vec_free(&explanation->other_causes);
	vec_free(&explanation->branches);
	vec_free(&explanation->directions);
	*explanation = (struct explanation){ 0 };
}
