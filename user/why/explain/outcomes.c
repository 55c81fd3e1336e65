// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/explain/outcomes.h"

#include <errno.h>

#include "model/error_code.h"
#include "why/explain/vm_fault.h"

enum {
	MOST_REMEMBERED_CALLS = 1 << 16,
	LARGEST_STATUS = 255,
};

/* Of a function whose type is not known, an int's upper half is clear. */
static bool is_error(struct value_type type, int64_t *result)
{
	if (type.kind == VALUE_UNKNOWN && *result == (uint32_t)*result &&
	    (int32_t)*result >= -LARGEST_ERROR_CODE)
		*result = (int32_t)*result;
	return *result < 0 && *result >= -LARGEST_ERROR_CODE;
}

static enum outcome_kind kind_of(struct value_type type, int64_t *result)
{
	if (is_error(type, result))
		return OUTCOME_ERROR;
	if (type.kind == VALUE_BOOL)
		return *result ? OUTCOME_TRUE : OUTCOME_FALSE;
	return type.kind == VALUE_POINTER && !*result ? OUTCOME_NULL : OUTCOME_SUCCESS;
}

static struct outcome *count_outcome(struct outcomes *outcomes, int64_t result, bool stands_alone,
				     int error_number)
{
	enum outcome_kind kind = outcomes->returns_faults && vm_fault_error(result)
					 ? OUTCOME_ERROR
					 : kind_of(outcomes->type, &result);
	struct outcome *outcome = NULL;

	/* A success may leave anything in errno. */
	if (kind == OUTCOME_TRUE || (kind == OUTCOME_SUCCESS && !stands_alone))
		error_number = 0;
	vec_for_each(old, &outcomes->groups)
		if ((*old)->kind == kind && (*old)->stands_alone == stands_alone &&
		    (*old)->error_number == error_number &&
		    ((kind != OUTCOME_ERROR && !stands_alone) || (*old)->result == result))
			outcome = *old;
	if (!outcome) {
		outcome = xcalloc(1, sizeof(*outcome));
		*outcome = (struct outcome){ kind, result, .has_one_result = true, stands_alone,
					     .error_number = error_number };
		vec_push(&outcomes->groups, outcome);
	}
	outcome->has_one_result &= outcome->result == result;
	outcome->count++;
	outcomes->calls++;
	return outcome;
}

/* 0 unless the values of a call picked its condition, which other calls then may not share. */
static uint64_t choice_of(const struct explanation *explanation)
{
	uint64_t choice = 0;

	vec_for_each(check, &explanation->decided_at.statement.checks)
		if (check->is_needed && check->held.choice)
			choice = hash_pair(choice + check->at.addr, check->held.choice);
	return choice;
}

static uint64_t decision_key(const struct explanation *explanation)
{
	const struct decision_site *place = &explanation->decided_at;
	uint64_t key = hash_pair(hash_pair((uintptr_t)place->from.site, (uintptr_t)place->to.site),
				 (uint64_t)place->kind << 8 | place->doubt);

	key = hash_pair(key + choice_of(explanation), (uintptr_t)place->callee);
	for (size_t i = 0; i + 1 < explanation->chain.count; i++)
		key = hash_pair(key + (uint64_t)explanation->chain.at[i + 1].result,
				(uintptr_t)explanation->chain.at[i].call.site ^
					(uintptr_t)explanation->chain.at[i + 1].function);
	return key;
}

/* A sum over distinct branches, so that the rounds of a loop make no new path. */
static uint64_t path_key(const struct explanation *explanation)
{
	struct map seen = { 0 };
	uint64_t key = 0;

	vec_for_each(branch, &explanation->branches)
		map_put(&seen, (uintptr_t)branch->edge, branch->flags & BRANCH_NOT_TAKEN, &seen);
	map_for_each(slot, &seen)
		key += hash_pair(slot->a, slot->b);
	map_free(&seen);
	return key + 1;
}

/* Keeps of @path's directions only what holds for @other as well. */
static void merge_directions(struct explanation *path, const struct explanation *other)
{
	struct map known = { 0 };

	vec_for_each(direction, &other->directions)
		map_put(&known, direction->addr,
			(uint64_t)direction->is_taken << 1 | direction->is_certain, direction);
	vec_for_each(direction, &path->directions)
		direction->is_certain &= map_get(&known, direction->addr,
						 (uint64_t)direction->is_taken << 1 | 1) != NULL;
	vec_for_each(direction, &path->directions) {
		map_remove(&known, direction->addr, (uint64_t)direction->is_taken << 1);
		map_remove(&known, direction->addr, (uint64_t)direction->is_taken << 1 | 1);
	}
	map_for_each(slot, &known)
		vec_push(&path->directions, (struct direction){ slot->a, slot->b >> 1, false });
	map_free(&known);
}

static struct path *path_of(struct outcomes *outcomes, struct outcome *outcome,
			    struct explanation *explanation)
{
	uint64_t decision = decision_key(explanation),
		 group = hash_pair((uintptr_t)outcome, decision);
	uint64_t key = path_key(explanation);
	struct path *path = map_get(&outcomes->by_path, group, key);

	if (!path && outcomes->by_path.count >= MOST_PATHS) {
		outcomes->merged++;
		explanation->branches.count = 0;
		path = map_get(&outcomes->by_path, group, key = 0);
	}
	if (path) {
		merge_directions(&path->explanation, explanation);
		explanation_free(explanation);
		return path;
	}
	path = xcalloc(1, sizeof(*path));
	*path = (struct path){ .explanation = *explanation, .decision_key = decision };
	map_put(&outcomes->by_path, group, key, path);
	vec_push(&outcome->paths, path);
	return path;
}

static struct value result_of(const struct outcomes *outcomes, const struct outcome *outcome,
			      const struct sample *hit)
{
	unsigned int bytes = outcomes->type.bytes ? outcomes->type.bytes : sizeof(int32_t);

	return outcome->kind == OUTCOME_ERROR ? error_value(outcome->result)
					      : constant_value(hit->retval, bytes);
}

static struct path *explain_hit(struct outcomes *outcomes, struct outcome *outcome,
				const struct sample *hit)
{
	struct explainer explainer = { outcomes->graphs, hit->machine,
				       .coverage = hit->capture->coverage };
	struct explanation explanation;

	explain_call(&explanation, &explainer, hit->call, result_of(outcomes, outcome, hit),
		     outcome->kind > OUTCOME_TRUE ||
			     (outcomes->is_of_program && outcome_is_explained(outcomes, outcome)));
	return path_of(outcomes, outcome, &explanation);
}

static bool is_chosen_by_a_check(const struct outcomes *outcomes, const struct sample *hit)
{
	struct explainer explainer = { outcomes->graphs, hit->machine,
				       .coverage = hit->capture->coverage };
	struct explanation explanation;

	explain_call(&explanation, &explainer, hit->call,
		     result_of(outcomes, &(struct outcome){ 0 }, hit), true);

	bool is_check = decision_is_check(&explanation.decided_at);

	explanation_free(&explanation);
	return is_check;
}

/* To a program, 0 and 1 can each mean failure, and so can any other small constant. */
static bool stands_alone(struct outcomes *outcomes, const struct sample *hit)
{
	struct map *values = &outcomes->by_value;
	int64_t result = hit->retval;

	if (!outcomes->is_of_program || kind_of(outcomes->type, &result) != OUTCOME_SUCCESS ||
	    ((uint64_t)result > LARGEST_STATUS && result != UINT32_MAX))
		return false;
	if (!map_get(values, (uint64_t)result, false) && !map_get(values, (uint64_t)result, true))
		map_put(values, (uint64_t)result, !result || is_chosen_by_a_check(outcomes, hit),
			values);
	return map_get(values, (uint64_t)result, true);
}

struct counted_call outcomes_add(struct outcomes *outcomes, const struct sample *hit)
{
	uint64_t name_hash = hash_text(0, hit->target->name);

	if (outcomes->function && outcomes->name_hash != name_hash)
		return (struct counted_call){ 0 };
	if (!outcomes->function) {
		outcomes->name_hash = name_hash;
		outcomes->function = xstrndup(hit->target->name, strcspn(hit->target->name, "%"));
		outcomes->type = hit->target->result;
		outcomes->is_of_program = hit->target->via == VIA_UPROBE;
		outcomes->returns_faults = outcomes->type.kind == VALUE_UNSIGNED &&
					   !outcomes->is_of_program &&
					   returns_vm_fault(hit->machine, hit->call->function);
		outcomes->graph = graphs_get(outcomes->graphs, hit->machine, hit->call->function);
	}
	struct outcome *outcome = count_outcome(outcomes, hit->retval, stands_alone(outcomes, hit),
						hit->call->error_number);
	uint64_t hash = call_hash(hit->call);
	struct path *path = map_get(&outcomes->by_call, (uintptr_t)outcome, hash);

	if (path && choice_of(&path->explanation)) {
		hash = hash_pair(hash, call_hash_of_values(hit->call));
		path = map_get(&outcomes->by_call, (uintptr_t)outcome, hash);
	}
	if (!path) {
		uint64_t merged = outcomes->merged;

		path = explain_hit(outcomes, outcome, hit);
		if (outcomes->by_call.count >= MOST_REMEMBERED_CALLS)
			map_free(&outcomes->by_call);
		if (merged == outcomes->merged)
			map_put(&outcomes->by_call, (uintptr_t)outcome, hash, path);
	}
	path->count++;
	return (struct counted_call){ outcome, path, result_of(outcomes, outcome, hit) };
}

/* Another call of the function in the same system call may have given the same result. */
static bool is_same_call(const struct explanation *logged, const struct call *exact)
{
	struct frame place =
		logged->chain.count > 1 ? logged->chain.at->call : logged->decided_at.from;

	vec_for_each(step, &exact->events)
		if (step->from == place.addr)
			return true;
	return !place.site;
}

static void swap_checks(struct explanation *a, struct explanation *b)
{
	struct explanation old = *a;

	a->decided_at = b->decided_at;
	a->other_causes = b->other_causes;
	b->decided_at = old.decided_at;
	b->other_causes = old.other_causes;
}

/* Returns the path that the call belongs to after all. */
static struct path *explain_again(struct outcomes *outcomes, struct counted_call counted,
				  const struct call *exact, struct machine *machine)
{
	struct explainer explainer = { outcomes->graphs, .machine = machine };
	struct explanation *logged = &counted.path->explanation, again;

	explain_call(&again, &explainer, exact, counted.result, true);
	if (decision_key(&again) == counted.path->decision_key) {
		swap_checks(logged, &again);
	} else if (decision_is_check(&again.decided_at) ||
		   again.chain.count > logged->chain.count) {
		return path_of(outcomes, counted.outcome, &again);
	}
	counted.path->is_settled = true;
	explanation_free(&again);
	return counted.path;
}

bool outcomes_retrace(struct outcomes *outcomes, struct counted_call counted,
		      const struct call *exact, struct machine *machine)
{
	uint64_t hash = call_hash(exact);
	struct path *path = map_get(&outcomes->by_call, (uintptr_t)counted.path, hash);

	if (!is_same_call(&counted.path->explanation, exact))
		return false;
	if (path && choice_of(&path->explanation)) {
		hash = hash_pair(hash, call_hash_of_values(exact));
		path = map_get(&outcomes->by_call, (uintptr_t)counted.path, hash);
	}
	if (!path) {
		path = explain_again(outcomes, counted, exact, machine);
		if (outcomes->by_call.count >= MOST_REMEMBERED_CALLS)
			map_free(&outcomes->by_call);
		map_put(&outcomes->by_call, (uintptr_t)counted.path, hash, path);
	}
	counted.path->count--;
	counted.path->has_lost_calls |= path != counted.path;
	path->count++;
	return true;
}

void outcomes_add_failure(struct outcomes *outcomes, int64_t result,
			  struct explanation *explanation)
{
	const char *function = explanation->chain.at->function;

	outcomes->function = function ? xstrdup(function) : NULL;

	struct outcome *outcome = count_outcome(outcomes, result, false, 0);

	outcome->kind = OUTCOME_ERROR; /* as a fault's is, though it is no errno */
	path_of(outcomes, outcome, explanation)->count++;
}

static int compare_outcomes(const void *left, const void *right)
{
	const struct outcome *a = *(struct outcome *const *)left,
			     *b = *(struct outcome *const *)right;

	if ((a->kind == OUTCOME_SUCCESS) != (b->kind == OUTCOME_SUCCESS))
		return COMPARE(a->kind, b->kind);
	return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(b->result, a->result);
}

/* Its calls were not retraced, but others that the probes could not tell from them were. */
static bool is_superseded(const struct path *path)
{
	return path->has_lost_calls && !path->is_settled;
}

static int compare_paths(const void *left, const void *right)
{
	const struct path *a = *(struct path *const *)left, *b = *(struct path *const *)right;
	uint64_t at_a = a->explanation.decided_at.from.addr,
		 at_b = b->explanation.decided_at.from.addr;

	if (is_superseded(a) != is_superseded(b))
		return is_superseded(a) ? 1 : -1;
	if (a->decision_count != b->decision_count)
		return COMPARE(b->decision_count, a->decision_count);
	if (at_a != at_b)
		return COMPARE(at_a - 1, at_b - 1); /* an unknown place comes last */
	return a->decision_key != b->decision_key ? COMPARE(a->decision_key, b->decision_key)
						  : COMPARE(b->count, a->count);
}

static void path_free(struct path *path)
{
	explanation_free(&path->explanation);
	free(path);
}

static void drop_empty_paths(struct outcome *outcome)
{
	size_t kept = 0;

	vec_for_each(path, &outcome->paths)
		if ((*path)->count)
			outcome->paths.at[kept++] = *path;
		else
			path_free(*path);
	outcome->paths.count = kept;
}

static void sort_paths(struct outcome *outcome)
{
	struct map first_of = { 0 };

	drop_empty_paths(outcome);
	vec_for_each(path, &outcome->paths) {
		struct path *first = map_get(&first_of, (*path)->decision_key, 0);

		(*path)->decision_count = 0;
		map_put(&first_of, (*path)->decision_key, 0, first = first ? first : *path);
		first->decision_count += (*path)->count;
	}
	vec_for_each(path, &outcome->paths)
		(*path)->decision_count =
			((struct path *)map_get(&first_of, (*path)->decision_key, 0))
				->decision_count;
	map_free(&first_of);
	vec_sort(&outcome->paths, compare_paths);
}

static bool has_other_errors(const struct graph *graph)
{
	for (const struct vertex *vertex = graph->vertices; vertex < graph->vertices + graph->count;
	     vertex++) {
		const struct effect *effect = &vertex->effect;

		if (effect->operation == OP_MOVE && effect->to.kind == OPERAND_REGISTER &&
		    effect->from.kind == OPERAND_CONSTANT && is_errno(effect->from.number) &&
		    (int32_t)effect->from.number != -EPERM)
			return true;
	}
	return false;
}

/* Many functions that know no error codes return -1 for "no". */
static void note_if_plain(const struct outcomes *outcomes, struct outcome *outcome)
{
	outcome->is_plain = outcome->result == -EPERM && outcome->is_watched &&
			    !outcome->led_to_eperm && outcomes->graph &&
			    !has_other_errors(outcomes->graph);
	outcome->is_plain |= outcomes->is_of_program;
	vec_for_each(path, &outcome->paths)
		vec_for_each(level, &(*path)->explanation.chain)
			level->is_plain |= outcome->is_plain &&
					   (level->result == -EPERM || outcomes->is_of_program);
}

void outcomes_sort(struct outcomes *outcomes)
{
	vec_sort(&outcomes->groups, compare_outcomes);
	vec_for_each(outcome, &outcomes->groups) {
		sort_paths(*outcome);
		note_if_plain(outcomes, *outcome);
	}
}

void outcomes_free(struct outcomes *outcomes)
{
	vec_for_each(outcome, &outcomes->groups) {
		vec_for_each(path, &(*outcome)->paths)
			path_free(*path);
		vec_free(&(*outcome)->paths);
		free(*outcome);
	}
	vec_free(&outcomes->groups);
	map_free(&outcomes->by_call);
	map_free(&outcomes->by_path);
	map_free(&outcomes->by_value);
	free(outcomes->function);
	*outcomes = (struct outcomes){ .graphs = outcomes->graphs };
}

static enum verdict went_so(const struct explanation *path, const struct decision_site *place)
{
	enum doubt doubt = path->chain.count == 1 ? path->decided_at.doubt : DOUBT_NONE;
	enum verdict verdict = !path->directions.count && doubt && doubt <= DOUBT_NO_FIT
				       ? VERDICT_OPEN
				       : VERDICT_FAILS;

	vec_for_each(direction, &path->directions) {
		if (direction->addr != place->from.addr || direction->is_taken != place->is_taken)
			continue;
		if (direction->is_certain)
			return VERDICT_HOLDS;
		verdict = VERDICT_OPEN;
	}
	return verdict;
}

struct contrast outcome_contrast(const struct outcome *outcome, const struct outcome *decided,
				 const struct decision_site *place)
{
	struct contrast contrast = { .calls = outcome->count };

	if (outcome != decided && place->is_conclusive)
		return contrast;
	vec_for_each(path, &outcome->paths) {
		const struct explanation *explanation = &(*path)->explanation;
		bool is_this = explanation->decided_at.from.addr == place->from.addr &&
			       explanation->decided_at.is_taken == place->is_taken;
		enum verdict verdict = is_this ? VERDICT_HOLDS : went_so(explanation, place);

		contrast.same += verdict == VERDICT_HOLDS ? (*path)->count : 0;
		contrast.unknown += verdict == VERDICT_OPEN ? (*path)->count : 0;
	}
	return contrast;
}

const struct frontier *outcomes_frontier(const struct outcomes *outcomes)
{
	vec_for_each(outcome, &outcomes->groups) {
		const struct frontier *frontier = &(*outcome)->paths.at[0]->explanation.frontier;

		if ((*outcome)->kind != OUTCOME_SUCCESS && !outcomes->is_of_program &&
		    frontier->function)
			return frontier;
	}
	return NULL;
}
