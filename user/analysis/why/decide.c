// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/why/decide.h"

#include "base/bits.h"

/* Where the search stands: just before the instruction of @stop. */
struct trail {
	const struct stop *stop;
	home_t home; /* of the value; NO_HOME once its constant has been passed */
	uint8_t bytes; /* of it that are known to equal the result's; 0 after arithmetic */
	struct decision pending; /* the decision, if the value turns out to be a constant */
};

struct search {
	const struct walk *walk;
	struct value result;
	bool is_error;
	struct relay relay;
	struct decisions *found;
	struct map seen, verdicts;
	VEC(struct trail) trails;
};

static bool is_same_decision(struct decision a, struct decision b)
{
	if (a.kind != b.kind || !a.move || !b.move)
		return a.kind == b.kind && a.move == b.move;
	return a.move->from->vertex == b.move->from->vertex && a.move->is_taken == b.move->is_taken;
}

static void conclude(struct search *search, struct decision decision)
{
	vec_for_each(old, search->found) {
		if (!is_same_decision(*old, decision))
			continue;
		bool is_repeated = old->is_repeated || old->move != decision.move;

		/* Of the rounds of a loop, the last is the one that counts. */
		if (decision.move && decision.move->from->sighted > old->move->from->sighted)
			old->move = decision.move;
		old->is_copied &= decision.is_copied && old->argument == decision.argument;
		old->is_repeated = is_repeated;
		return;
	}
	vec_push(search->found, decision);
}

static void go_on(struct search *search, struct trail trail, const struct move *move)
{
	uint64_t key = hash_pair((uintptr_t)trail.pending.move,
				 (uint64_t)(uint32_t)trail.home << 8 | trail.bytes);

	trail.stop = move->from;
	if (map_get(&search->seen, (uintptr_t)trail.stop, key))
		return;
	map_put(&search->seen, (uintptr_t)trail.stop, key, search);
	vec_push(&search->trails, trail);
}

static struct value expected(const struct search *search, const struct trail *trail)
{
	return constant_value(search->result.number, trail->bytes);
}

static void reach_constant(struct search *search, struct trail trail, const struct move *move,
			   struct value constant)
{
	if (trail.bytes && !constants_agree(constant, expected(search, &trail)))
		return;
	if (trail.pending.kind)
		conclude(search, trail.pending);
	else
		go_on(search, (struct trail){ .home = NO_HOME }, move);
}

/* An error is the callee's whatever was checked afterwards. A success has to pass those checks too.
 */
static void reach_call(struct search *search, struct trail trail, const struct move *move)
{
	const struct call *call = call_made_by(search->walk, move);
	bool is_checked = trail.pending.kind && !search->is_error;

	if (!call || !trail.bytes ||
	    constants_agree(constant_value((int64_t)call->result, 8), expected(search, &trail)))
		conclude(search, is_checked ? trail.pending
					    : (struct decision){ DECIDED_BY_CALLEE, move,
								 .is_copied = trail.bytes });
}

static void reach_unknown(struct search *search, struct trail trail, const struct move *move)
{
	struct decision unknown = { DECIDED_UNKNOWN, move,
				    .is_copied = !move && trail.bytes && trail.home >= 0 &&
						 trail.home != NO_HOME,
				    .argument = trail.home };

	conclude(search, trail.pending.kind == DECIDED_BY_SELECT ? trail.pending : unknown);
}

static void follow_copy(struct search *search, struct trail trail, const struct move *move,
			home_t home, unsigned int bytes)
{
	if (home == NO_HOME) {
		reach_unknown(search, trail, move);
		return;
	}
	trail.home = home;
	trail.bytes = (uint8_t)MIN(trail.bytes, bytes);
	go_on(search, trail, move);
}

/* Goes on with each input that may have been chosen. */
static void follow_choice(struct search *search, struct trail trail, const struct move *move)
{
	const struct effect *effect = &move->from->vertex->effect;
	const struct state *state = &move->from->state;
	enum verdict verdict = state_verdict(state, effect->condition);

	if (verdict == VERDICT_OPEN || state->flags.a.is_observed)
		trail.pending = (struct decision){ DECIDED_BY_SELECT, .move = move };
	if (verdict != VERDICT_FAILS)
		follow_copy(search, trail, move, state_home_of(state, &effect->from),
			    effect->to.bytes);
	if (verdict != VERDICT_HOLDS)
		follow_copy(search, trail, move, trail.home, effect->to.bytes);
}

/* The one input of an instruction that is not constant; NO_HOME if it has two. */
static home_t only_input(const struct state *state, const struct effect *effect)
{
	if (effect->operation == OP_ADDRESS)
		return effect->from.reg == NO_REGISTER ? NO_HOME : effect->from.reg;
	if (!effect->from.kind || state_read(state, &effect->from).knowledge == KNOWN_CONSTANT)
		return state_home_of(state, &effect->to);
	return state_read(state, &effect->to).knowledge == KNOWN_CONSTANT
		       ? state_home_of(state, &effect->from)
		       : NO_HOME;
}

/* Where the value that @move puts in @home comes from, and in how many bytes it is a true copy. */
static home_t source_of(const struct move *move, home_t home, unsigned int *bytes)
{
	const struct effect *effect = &move->from->vertex->effect;
	const struct state *state = &move->from->state;
	bool is_copy = effect->operation == OP_MOVE || effect->operation == OP_MOVE_SIGNED;

	*bytes = is_copy ? MIN(effect->from.bytes, effect->to.bytes) : 8;
	if (effect->operation == OP_PUSH)
		return state_home_of(state, &effect->from);
	if (home != state_home_of(state, &effect->to))
		return NO_HOME;
	if (is_copy)
		return state_home_of(state, &effect->from);
	if (effect->operation == OP_POP)
		return state_top_of_stack(state, 0);
	*bytes = 0;
	return effect->operation >= OP_ADD || effect->operation == OP_ADDRESS
		       ? only_input(state, effect)
		       : NO_HOME;
}

static bool writes(const struct move *move, home_t home)
{
	const struct vertex *vertex = move->from->vertex;
	const struct effect *effect = &vertex->effect;
	const struct state *state = &move->from->state;

	if (home == NO_HOME || effect->operation == OP_COMPARE || effect->operation == OP_TEST)
		return false;
	/* A compiler may know that a callee leaves a register alone. */
	if (move_calls_out(move) && home >= 0)
		return home == REGISTER_RAX || home == vertex->result_register;
	if (home >= 0)
		return effect->clobbers & BIT((unsigned int)home);
	return home == (effect->operation == OP_PUSH ? state_top_of_stack(state, -8)
						     : state_home_of(state, &effect->to)) ||
	       state_may_be_overwritten(state, vertex, home);
}

static void cross_write(struct search *search, struct trail trail, const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;
	struct state after = move->from->state;
	unsigned int bytes;

	state_step(&after, vertex, NULL);

	struct value value = state_value_at(&after, trail.home);
	home_t source = source_of(move, trail.home, &bytes);

	if (move == search->relay.move && trail.home == REGISTER_RAX)
		follow_copy(search, trail, move, search->relay.argument, 8);
	else if (move_calls_out(move) && trail.home == vertex->result_register &&
		 !vertex->result_bytes)
		reach_call(search, trail, move);
	else if (value.knowledge == KNOWN_CONSTANT && !value.is_observed)
		reach_constant(search, trail, move, value);
	else if (vertex->effect.operation == OP_FROM_FLAGS)
		conclude(search, (struct decision){ DECIDED_BY_SELECT, .move = move });
	else if (vertex->effect.operation == OP_CHOOSE)
		follow_choice(search, trail, move);
	else
		follow_copy(search, trail, move, source, bytes);
}

/* The other way is explored once for each place that the result may be in. */
static bool other_way_can_differ(struct search *search, const struct move *move,
				 const struct trail *trail, const struct state *state)
{
	uint64_t key = (uint64_t)(uint32_t)trail->home << 8 | trail->bytes;
	const void *known = map_get(&search->verdicts, (uintptr_t)move, key);

	if (known)
		return known == search;

	bool can = walk_can_differ(search->walk->graph, move->from->vertex, !move->is_taken, state,
				   search->result);

	map_put(&search->verdicts, (uintptr_t)move, key, can ? (void *)search : &search->seen);
	return can;
}

/* A conditional decides nothing if it tests the result itself, or a constant of the path. */
static void cross_conditional(struct search *search, struct trail trail, const struct move *move)
{
	struct state state = move->from->state;
	struct value value = state_value_at(&state, trail.home);
	bool is_known = trail.home != NO_HOME && trail.bytes;

	if (is_known && value.knowledge == KNOWN_CONSTANT &&
	    !constants_agree(value, expected(search, &trail)))
		return;
	state_forget_observations(&state);
	if (is_known)
		state_suppose(&state, trail.home, expected(search, &trail));

	enum verdict verdict = state_verdict(&state, move->from->vertex->effect.condition);

	if (verdict != VERDICT_OPEN && (verdict == VERDICT_HOLDS) != move->is_taken)
		return;
	if (verdict == VERDICT_OPEN && !trail.pending.kind && (is_known || trail.home == NO_HOME) &&
	    other_way_can_differ(search, move, &trail, &state))
		trail.pending = (struct decision){ DECIDED_BY_BRANCH, .move = move };
	if (trail.pending.kind && trail.home == NO_HOME)
		conclude(search, trail.pending);
	else
		go_on(search, trail, move);
}

static void cross(struct search *search, struct trail trail, const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;

	if (writes(move, trail.home))
		cross_write(search, trail, move);
	else if (vertex_is_conditional(vertex))
		cross_conditional(search, trail, move);
	else if (vertex->target_count > 1 && !trail.pending.kind && trail.home == NO_HOME)
		conclude(search, (struct decision){ DECIDED_BY_BRANCH, .move = move });
	else
		go_on(search, trail, move);
}

static void search_free(struct search *search)
{
	map_free(&search->seen);
	map_free(&search->verdicts);
	vec_free(&search->trails);
}

void decisions_find(struct decisions *found, const struct walk *walk, struct value result,
		    struct relay relay)
{
	struct search search = { .walk = walk,
				 .result = result,
				 .is_error = is_errno(result.number),
				 .relay = relay,
				 .found = found };

	vec_push(&search.trails, (struct trail){ walk->end, REGISTER_RAX, result.bytes, { 0 } });
	while (search.trails.count && search.seen.count < 16 * (size_t)MOST_STOPS) {
		struct trail trail = search.trails.at[--search.trails.count];

		if (trail.stop == walk->start)
			reach_unknown(&search, trail, NULL);
		for_each_arrival(move, trail.stop) cross(&search, trail, move);
	}
	if (search.trails.count)
		conclude(&search, (struct decision){ 0 });
	search_free(&search);
}

const struct move *flags_setter(const struct move *move)
{
	do
		move = move->from->arrivals;
	while (move && !move->other && !move->from->vertex->effect.sets_flags);
	return move && !move->other ? move : NULL;
}

static const struct move *call_that_filled(const struct move *move, home_t home)
{
	unsigned int bytes;

	while (home != NO_HOME && (move = move->from->arrivals) && !move->other) {
		if (!writes(move, home))
			continue;
		if (move_calls_out(move))
			return home == move->from->vertex->result_register ? move : NULL;
		home = source_of(move, home, &bytes);
	}
	return NULL;
}

const struct move *operand_setter(const struct move *move)
{
	const struct operand *operand = &move->from->vertex->effect.to;

	while (operand->kind == OPERAND_REGISTER && (move = move->from->arrivals) && !move->other)
		if (writes(move, operand->reg))
			return move;
	return NULL;
}

const struct move *tested_call(const struct move *move)
{
	const struct effect *effect = &move->from->vertex->effect;

	return effect->to.kind == OPERAND_REGISTER ? call_that_filled(move, effect->to.reg) : NULL;
}
