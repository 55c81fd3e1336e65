// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/explain/decide.h"

#include "base/bits.h"

/* Where the slice stands: just before the instruction of @node. */
struct slice_point {
	const struct walk_node *node;
	storage_t storage; /* of the value; NO_STORAGE once its constant has been passed */
	uint8_t bytes; /* of it that are known to equal the result's; 0 after arithmetic */
	struct decision pending; /* the decision, if the value turns out to be a constant */
};

struct slice {
	const struct walk *walk;
	struct value result;
	bool is_error, keeps_slots_private;
	struct passthrough passthrough;
	struct decisions *found;
	struct map seen, verdicts;
	VEC(struct slice_point) points;
};

static bool is_same_decision(struct decision a, struct decision b)
{
	if (a.kind != b.kind || !a.move || !b.move)
		return a.kind == b.kind && a.move == b.move;
	return a.move->from->vertex == b.move->from->vertex && a.move->is_taken == b.move->is_taken;
}

static void conclude(struct slice *slice, struct decision decision)
{
	vec_for_each(old, slice->found) {
		if (!is_same_decision(*old, decision))
			continue;
		bool is_repeated = old->is_repeated || old->move != decision.move;

		/* Of the rounds of a loop, the last is the one that counts. */
		if (decision.move && decision.move->from->observed > old->move->from->observed)
			old->move = decision.move;
		old->is_copied &= decision.is_copied && old->argument == decision.argument;
		old->is_repeated = is_repeated;
		return;
	}
	vec_push(slice->found, decision);
}

static void go_on(struct slice *slice, struct slice_point point, const struct move *move)
{
	uint64_t key = hash_pair((uintptr_t)point.pending.move,
				 (uint64_t)(uint32_t)point.storage << 8 | point.bytes);

	point.node = move->from;
	if (map_get(&slice->seen, (uintptr_t)point.node, key))
		return;
	map_put(&slice->seen, (uintptr_t)point.node, key, slice);
	vec_push(&slice->points, point);
}

static struct value expected(const struct slice *slice, const struct slice_point *point)
{
	return constant_value(slice->result.number, point->bytes);
}

static void reach_constant(struct slice *slice, struct slice_point point, const struct move *move,
			   struct value constant)
{
	if (point.bytes && !constants_agree(constant, expected(slice, &point)))
		return;
	if (point.pending.kind)
		conclude(slice, point.pending);
	else
		go_on(slice, (struct slice_point){ .storage = NO_STORAGE }, move);
}

/* An error is the callee's whatever was checked afterwards. A success has to pass those checks too.
 */
static void reach_call(struct slice *slice, struct slice_point point, const struct move *move)
{
	const struct call *call = call_made_by(slice->walk, move);
	bool is_checked = point.pending.kind && !slice->is_error;

	if (!call || !point.bytes ||
	    constants_agree(constant_value((int64_t)call->result, 8), expected(slice, &point)))
		conclude(slice, is_checked ? point.pending
					   : (struct decision){ DECIDED_BY_CALLEE, move,
								.is_copied = point.bytes });
}

static void reach_unknown(struct slice *slice, struct slice_point point, const struct move *move)
{
	struct decision unknown = { DECIDED_UNKNOWN,
				    move || point.pending.kind ? move : point.pending.move,
				    .is_copied = !move && point.bytes && point.storage >= 0 &&
						 point.storage != NO_STORAGE,
				    .argument = point.storage };

	conclude(slice, point.pending.kind == DECIDED_BY_SELECT ? point.pending : unknown);
}

static void follow_copy(struct slice *slice, struct slice_point point, const struct move *move,
			storage_t storage, unsigned int bytes)
{
	if (storage == NO_STORAGE) {
		reach_unknown(slice, point, move);
		return;
	}
	point.storage = storage;
	point.bytes = (uint8_t)MIN(point.bytes, bytes);
	/* If it comes from an argument, this is where it was computed. */
	if (!point.bytes && !point.pending.move)
		point.pending.move = move;
	go_on(slice, point, move);
}

static void follow_operand(struct slice *slice, struct slice_point point, const struct move *move,
			   const struct operand *operand)
{
	unsigned int bytes = move->from->vertex->effect.to.bytes;

	if (operand->kind == OPERAND_CONSTANT)
		reach_constant(slice, point, move, constant_value(operand->number, bytes));
	else if (operand->kind == OPERAND_DERIVED)
		follow_copy(slice, point, move, operand->reg, 0);
	else
		follow_copy(slice, point, move, state_storage_of(&move->from->state, operand),
			    bytes);
}

/* False if a probe on the select saw another value in @input. */
static bool may_be_the_result(const struct slice *slice, const struct slice_point *point,
			      const struct move *move, const struct operand *input)
{
	const struct probe_values *values = move->observation ? move->observation->values : NULL;

	return !values || !point->bytes || input->kind != OPERAND_REGISTER ||
	       !(values->known & BIT(input->reg)) ||
	       constants_agree(constant_value((int64_t)values->registers[input->reg], input->bytes),
			       expected(slice, point));
}

/* Goes on with each input that may have been chosen. */
static void follow_choice(struct slice *slice, struct slice_point point, const struct move *move)
{
	const struct effect *effect = &move->from->vertex->effect;
	const struct state *state = &move->from->state;
	enum verdict verdict = state_verdict(state, effect);

	if (verdict == VERDICT_OPEN || state->flags.a.is_observed)
		point.pending = (struct decision){ DECIDED_BY_SELECT, .move = move };
	if (move->observation && move->observation->values &&
	    move->observation->values->knows_choice)
		verdict = move->observation->values->chose_from ? VERDICT_HOLDS : VERDICT_FAILS;
	if (verdict != VERDICT_FAILS && may_be_the_result(slice, &point, move, &effect->from))
		follow_operand(slice, point, move, &effect->from);
	if (verdict != VERDICT_HOLDS && may_be_the_result(slice, &point, move, &effect->left))
		follow_operand(slice, point, move, &effect->left);
}

static storage_t storage_behind(const struct state *state, const struct operand *operand)
{
	return operand->kind == OPERAND_DERIVED ? operand->reg : state_storage_of(state, operand);
}

/* The one input of an instruction that is not constant; NO_STORAGE if it has two. */
static storage_t only_input(const struct state *state, const struct effect *effect)
{
	if (effect->operation == OP_ADDRESS)
		return effect->from.reg == NO_REGISTER ? NO_STORAGE : effect->from.reg;
	if (!effect->from.kind || state_read(state, &effect->from).knowledge == KNOWN_CONSTANT)
		return storage_behind(state, &effect->left);
	return state_read(state, &effect->left).knowledge == KNOWN_CONSTANT
		       ? storage_behind(state, &effect->from)
		       : NO_STORAGE;
}

/* Where the value that @move puts in @storage comes from, and in how many bytes it is a true copy.
 */
static storage_t source_of(const struct move *move, storage_t storage, unsigned int *bytes)
{
	const struct state *state = &move->from->state;
	struct effect effect = state_effect_on(state, &move->from->vertex->effect, storage);
	bool is_move = effect.operation == OP_MOVE || effect.operation == OP_MOVE_SIGNED;
	bool is_copy = is_move && effect.from.kind != OPERAND_DERIVED;

	*bytes = is_copy ? MIN(effect.from.bytes, effect.to.bytes) : 8;
	if (effect.operation == OP_PUSH)
		return state_storage_of(state, &effect.from);
	if (storage != state_storage_of(state, &effect.to))
		return NO_STORAGE;
	if (is_copy)
		return state_storage_of(state, &effect.from);
	if (effect.operation == OP_POP)
		return state_top_of_stack(state, 0);
	*bytes = 0;
	if (is_move)
		return effect.from.reg;
	return effect.operation >= OP_ADD || effect.operation == OP_ADDRESS
		       ? only_input(state, &effect)
		       : NO_STORAGE;
}

static bool writes_from(const struct state *state, const struct move *move, storage_t storage)
{
	const struct vertex *vertex = move->from->vertex;

	if (storage == NO_STORAGE || effect_compares(&vertex->effect))
		return false;
	/* A compiler may know that a callee leaves a register alone. */
	if (move_calls_out(move) && storage >= 0)
		return storage == state->arch->result || storage == vertex->result_register;
	if (storage >= 0)
		return vertex->effect.clobbers & BIT((unsigned int)storage);

	struct effect effect = state_effect_on(state, &vertex->effect, storage);

	return storage == (effect.operation == OP_PUSH ? state_top_of_stack(state, -8)
						       : state_storage_of(state, &effect.to)) ||
	       state_may_be_overwritten(state, vertex, storage);
}

static bool writes(const struct move *move, storage_t storage)
{
	return writes_from(&move->from->state, move, storage);
}

static struct state state_before(const struct slice *slice, const struct slice_point *point,
				 const struct move *move)
{
	struct state state = move->from->state;

	state.private_slot = slice->keeps_slots_private ? MIN(point->storage, 0) : 0;
	return state;
}

static bool writes_value(const struct slice *slice, const struct slice_point *point,
			 const struct move *move)
{
	if (!slice->keeps_slots_private)
		return writes(move, point->storage);

	struct state state = state_before(slice, point, move);

	return writes_from(&state, move, point->storage);
}

static void cross_write(struct slice *slice, struct slice_point point, const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;
	struct state after = move->from->state;
	unsigned int bytes;

	state_step(&after, vertex, NULL);

	struct value value = state_value_at(&after, point.storage);
	storage_t source = source_of(move, point.storage, &bytes);

	if (move == slice->passthrough.move && point.storage == after.arch->result)
		follow_copy(slice, point, move, slice->passthrough.argument, 8);
	else if (move_calls_out(move) && point.storage == vertex->result_register &&
		 !vertex->result_bytes)
		reach_call(slice, point, move);
	else if (value.knowledge == KNOWN_CONSTANT && !value.is_observed)
		reach_constant(slice, point, move, value);
	else if (vertex->effect.operation == OP_FROM_FLAGS || effect_spreads_sign(&vertex->effect))
		conclude(slice, (struct decision){ DECIDED_BY_SELECT, .move = move });
	else if (vertex->effect.operation == OP_CHOOSE)
		follow_choice(slice, point, move);
	else
		follow_copy(slice, point, move, source, bytes);
}

/* The other way is explored once for each place that the result may be in. */
static bool other_way_can_differ(struct slice *slice, const struct move *move,
				 const struct slice_point *point, const struct state *state)
{
	uint64_t key = (uint64_t)(uint32_t)point->storage << 8 | point->bytes;
	const void *known = map_get(&slice->verdicts, (uintptr_t)move, key);

	if (known)
		return known == slice;

	bool can = walk_can_differ(slice->walk->graph, move->from->vertex, !move->is_taken, state,
				   slice->result);

	map_put(&slice->verdicts, (uintptr_t)move, key, can ? (void *)slice : &slice->seen);
	return can;
}

/* A conditional decides nothing if it tests the result itself, or a constant of the path. */
static void cross_conditional(struct slice *slice, struct slice_point point,
			      const struct move *move)
{
	struct state state = state_before(slice, &point, move);
	struct value value = state_value_at(&state, point.storage);
	bool is_known = point.storage != NO_STORAGE && point.bytes;

	if (is_known && value.knowledge == KNOWN_CONSTANT &&
	    !constants_agree(value, expected(slice, &point)))
		return;
	state_forget_observations(&state);
	if (is_known)
		state_suppose(&state, point.storage, expected(slice, &point));

	enum verdict verdict = state_verdict(&state, &move->from->vertex->effect);

	if (verdict != VERDICT_OPEN && (verdict == VERDICT_HOLDS) != move->is_taken)
		return;
	if (verdict == VERDICT_OPEN && !point.pending.kind &&
	    (is_known || point.storage == NO_STORAGE) &&
	    other_way_can_differ(slice, move, &point, &state))
		point.pending = (struct decision){ DECIDED_BY_BRANCH, .move = move };
	if (point.pending.kind && point.storage == NO_STORAGE)
		conclude(slice, point.pending);
	else
		go_on(slice, point, move);
}

/* A result that was set before a switch stays because of the case that the table chose. */
static void cross_table(struct slice *slice, struct slice_point point, const struct move *move)
{
	const struct vertex *jump = move->from->vertex;
	struct decision by_table = { DECIDED_BY_BRANCH, .move = move };
	struct state state = state_before(slice, &point, move);

	if (point.storage == NO_STORAGE) {
		conclude(slice, by_table);
		return;
	}
	state_forget_observations(&state);
	if (point.bytes)
		state_suppose(&state, point.storage, expected(slice, &point));
	for (size_t i = 0; point.bytes && !point.pending.kind && i < jump->target_count; i++)
		if (jump->targets[i] != move->to &&
		    walk_can_differ_from(slice->walk->graph, jump->targets[i], &state,
					 slice->result))
			point.pending = by_table;
	go_on(slice, point, move);
}

static void cross(struct slice *slice, struct slice_point point, const struct move *move)
{
	const struct vertex *vertex = move->from->vertex;

	if (writes_value(slice, &point, move))
		cross_write(slice, point, move);
	else if (vertex_is_conditional(vertex))
		cross_conditional(slice, point, move);
	else if (vertex->target_count > 1 && !point.pending.kind)
		cross_table(slice, point, move);
	else
		go_on(slice, point, move);
}

static void slice_free(struct slice *slice)
{
	map_free(&slice->seen);
	map_free(&slice->verdicts);
	vec_free(&slice->points);
}

void decisions_find(struct decisions *found, const struct walk *walk, struct value result,
		    struct assumptions assumptions)
{
	struct slice slice = { .walk = walk,
			       .result = result,
			       .is_error = is_errno(result.number),
			       .keeps_slots_private = assumptions.keeps_slots_private,
			       .passthrough = assumptions.passthrough,
			       .found = found };

	vec_push(&slice.points,
		 (struct slice_point){ walk->end, walk->graph->arch->result, result.bytes, { 0 } });
	while (slice.points.count && slice.seen.count < 16 * (size_t)MOST_NODES) {
		struct slice_point point = slice.points.at[--slice.points.count];

		if (point.node == walk->start)
			reach_unknown(&slice, point, NULL);
		for_each_arrival(move, point.node) cross(&slice, point, move);
	}
	if (slice.points.count)
		conclude(&slice, (struct decision){ 0 });
	slice_free(&slice);
}

const struct move *flags_setter(const struct move *move)
{
	if (effect_tests_itself(&move->from->vertex->effect) ||
	    effect_spreads_sign(&move->from->vertex->effect))
		return move;
	do
		move = move->from->arrivals;
	while (move && !move->other && !move->from->vertex->effect.sets_flags);
	return move && !move->other ? move : NULL;
}

static const struct move *call_that_filled(const struct move *move, storage_t storage)
{
	unsigned int bytes;

	while (storage != NO_STORAGE && (move = move->from->arrivals) && !move->other) {
		if (!writes(move, storage))
			continue;
		if (move_calls_out(move))
			return storage == move->from->vertex->result_register ? move : NULL;
		storage = source_of(move, storage, &bytes);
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
