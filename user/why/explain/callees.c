// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Going on from a function into the callee whose result it returned or tested. */
#include <errno.h>

#include "base/bits.h"
#include "why/explain/helpers.h"
#include "why/explain/parts.h"

const char *function_name_at(struct machine *machine, uint64_t function)
{
	const struct symbol *symbol = function ? machine_site(machine, 0, function)->symbol : NULL;

	return symbol ? symbol->name : NULL;
}

static bool is_error(struct value result)
{
	return result.knowledge && result.bytes >= sizeof(int32_t) && is_errno(result.number);
}

/* Above a bool, the register may look like an error. So may the low half of a pointer. */
static struct value as_tested(uint64_t raw, unsigned int bytes)
{
	uint32_t high = (uint32_t)(raw >> 32);
	uint64_t low = bit_field(raw, 0, (bytes ? bytes : sizeof(int32_t)) * 8);

	if ((!bytes || bytes >= sizeof(int32_t)) && is_errno((int64_t)raw) &&
	    (!high || high == UINT32_MAX))
		return error_value((int64_t)raw);
	return low <= 1 ? constant_value((int64_t)low, bytes ? bytes : 1) : (struct value){ 0 };
}

struct value callee_result(const struct query *query, const struct function_run *run,
			   struct used_call used)
{
	const struct call *call = call_made_by(&run->walk, used.move);
	const struct vertex *vertex = used.move->from->vertex;

	if (used.is_returned)
		return query->result;
	if (call)
		return as_tested(call->result, used.bytes);
	if (!run->evidence.is_exact || !vertex->is_call)
		return (struct value){ 0 };

	const struct observation *after = used.move->observation + 1;

	if (after->values && after->values->known & BIT(vertex->result_register))
		return as_tested(after->values->registers[vertex->result_register], used.bytes);
	wish_for_step(query->explainer->wishes, after);
	return (struct value){ 0 };
}

/* -1 also stands for "none", as in an invalid user id. */
static bool is_plain(const struct query *query, struct value result)
{
	return is_error(result) && result.number == -EPERM &&
	       (query->is_plain || query->result.number != -EPERM);
}

void callee_name(struct decision_site *place, const struct query *query,
		 const struct function_run *run, struct used_call used)
{
	struct value result = callee_result(query, run, used);

	place->callee =
		function_name_at(run->graph->machine, move_destination(&run->walk, used.move));
	place->knows_callee_result = result.knowledge && !is_plain(query, result);
	place->callee_result = result.number;
}

/* The callee of @move, with all that is known of its inside. */
static struct query query_into(const struct query *outer, const struct function_run *run,
			       const struct move *move, struct value result)
{
	const struct vertex *vertex = move->from->vertex;
	const struct call *call = call_made_by(&run->walk, move);
	struct query inner = *outer;

	inner.depth++;
	inner.function = move_destination(&run->walk, move);
	inner.result = call && is_errno((int64_t)call->result) && is_error(result)
			       ? error_value((int64_t)call->result)
			       : result;
	inner.is_plain = is_plain(outer, inner.result);
	if (call && call->function == inner.function) {
		inner.span = span_of(call);
	} else if (run->evidence.is_exact) {
		inner.span = (struct span){ 0 };
	} else {
		inner.span = evidence_around(&run->evidence, move->from->observed, vertex);
		inner.span.returns_to =
			vertex->is_call ? vertex_end(vertex) : outer->span.returns_to;
	}
	return inner;
}

/* Returns false if the callee has yet to be seen, and someone will go and look. */
static bool is_ready(const struct query *inner, const struct function_run *run,
		     const struct move *move)
{
	struct wishes *wishes = inner->explainer->wishes;

	if (!wishes || call_made_by(&run->walk, move))
		return inner->function;
	if (inner->function)
		wish_for_callee(wishes, move, inner->result);
	else
		wish_for_step(wishes, move->observation);
	return false;
}

/* With @keeps_test, the outer check stays as a cause: it too could have gone the other way. */
static void take_over(struct explanation *out, struct explanation *inner, bool keeps_test)
{
	struct explanation outer = *out;

	vec_for_each(level, &inner->chain)
		vec_push(&out->chain, *level);
	out->decided_at = inner->decided_at;
	out->other_causes = inner->other_causes;
	out->branches = inner->branches;
	out->says_little = inner->says_little;
	out->checks_passed += inner->checks_passed;
	inner->decided_at = keeps_test ? (struct decision_site){ 0 } : outer.decided_at;
	inner->other_causes = outer.other_causes;
	inner->branches = outer.branches;
	if (keeps_test)
		vec_push(&out->other_causes, outer.decided_at);
}

/* A truth value or NULL is followed only to a check that says more than the test of it. */
static bool is_better(const struct explanation *out, const struct explanation *found,
		      const struct query *inner, bool is_predicate)
{
	const struct decision_site *place = &found->decided_at;

	if (is_predicate)
		return decision_is_check(place) && !found->says_little;
	return !place->doubt || place->doubt == DOUBT_PATCHED ||
	       (place->doubt == DOUBT_COMPUTED && out->decided_at.kind == DECIDED_BY_CALLEE &&
		!inner->is_plain);
}

static enum doubt follow(struct explanation *out, const struct query *inner,
			 const struct function_run *run, struct used_call used)
{
	bool is_predicate = !used.is_returned && (!is_error(inner->result) || inner->is_plain);
	bool is_tested = out->decided_at.kind != DECIDED_BY_CALLEE;
	struct explanation found = { 0 };

	explain_query(&found, inner);

	enum doubt doubt = found.decided_at.doubt;

	if (!is_predicate) {
		out->frontier = found.frontier;
		out->decided_at.returns_argument = found.decided_at.returns_argument;
		out->decided_at.argument = found.decided_at.argument;
	}
	if (is_better(out, &found, inner, is_predicate)) {
		out->chain.at->call = graph_place(run->graph, used.move->from->vertex->addr);
		if (is_tested)
			out->chain.at->test = out->decided_at.from;
		take_over(out, &found, is_tested && run->evidence.is_exact);
	}
	explanation_free(&found);
	return doubt;
}

/* A log keeps the inside of those callees only that gave an error. */
static bool is_worth_entering(const struct query *inner, const struct function_run *run,
			      struct used_call used, const char *name)
{
	if (!inner->result.knowledge || !inner->is_failure || inner->depth == MOST_LEVELS)
		return false;
	if (!run->evidence.is_exact)
		return used.is_returned || (is_error(inner->result) && !inner->is_plain);
	if (used.is_returned && is_error(inner->result))
		return true;
	return !is_library_helper(name) && (inner->result.number || !is_lookup(name));
}

enum doubt callee_consider(struct explanation *out, const struct query *query,
			   const struct function_run *run, struct used_call used)
{
	struct query inner = query_into(query, run, used.move, callee_result(query, run, used));
	struct decision_site *place = &out->decided_at;

	callee_name(place, query, run, used);
	if (!inner.function && place->kind == DECIDED_BY_CALLEE)
		out->frontier = (struct frontier){ query->function, out->chain.at->function,
						   query->result.number, !run->graph->has_hook };
	if (!is_worth_entering(&inner, run, used, place->callee) ||
	    !is_ready(&inner, run, used.move))
		return DOUBT_UNSEEN;
	return follow(out, &inner, run, used);
}

static bool is_called_again(const struct walk *walk, const struct move *const *calls, size_t count)
{
	uint64_t function = move_destination(walk, *calls);

	for (size_t i = 1; function && i < count; i++)
		if (move_destination(walk, calls[i]) == function)
			return true;
	return false;
}

const struct move *callee_that_got_furthest(const struct query *query,
					    const struct function_run *run,
					    const struct move *const *calls, size_t count)
{
	const struct move *best = NULL;
	size_t most = 0;

	for (size_t i = 0; i < count && query->depth + 1 < MOST_LEVELS; i++) {
		struct query inner = query_into(query, run, calls[i], query->result);
		struct explanation found = { 0 };

		if (is_called_again(&run->walk, calls + i, count - i) ||
		    !is_ready(&inner, run, calls[i]))
			continue;
		inner.counts_checks = true;
		explain_query(&found, &inner);
		if (decision_is_check(&found.decided_at) && (!best || found.checks_passed > most)) {
			best = calls[i];
			most = found.checks_passed;
		}
		explanation_free(&found);
	}
	return best;
}
