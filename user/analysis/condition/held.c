// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/condition/phrase.h"

enum {
	MOST_TRIES = 2000,
	HEAVIEST_CONDITION = 64, /* in nodes. Beyond it, the instruction is easier to read */
	HEAVIEST_WITH_OFFSETS = 16,
	HEAVIEST_ORIGIN = 16,
	LEARNING_ROUNDS = 3,
};

struct condition_reading {
	struct wording wording;
	struct valuation valuation;
	unsigned int check_step;
	bool has_stale_values;
	uint32_t choice; /* as in struct held_condition */
	VEC(struct seen_value) values;
};

static void learn_values(struct condition_reading *reading, const struct traced_step *step)
{
	const struct probe_values *values = step->move->observation->values;
	const struct arch *arch = reading->wording.trace->state.arch;

	for (unsigned int round = 0; round < LEARNING_ROUNDS; round++) {
		if (values->has_memory && step->loaded)
			valuation_learn(&reading->valuation, step->loaded, values->memory,
					step->loaded->bytes);
		for (unsigned int reg = 0; reg < arch->register_count; reg++)
			if (values->known & BIT(reg))
				valuation_learn(&reading->valuation, step->registers[reg],
						values->registers[reg], WORD_BYTES);
	}
}

/* Two probes may have read two repeats of a call, so only one counts: the first from the compare
 * on. A later one still has what the registers kept. */
static void gather_values(struct condition_reading *reading, const struct traced_step *check)
{
	const struct symbolic_trace *trace = reading->wording.trace;

	for (size_t at = check->compare; at < trace->steps.count; at++)
		if (trace->steps.at[at].registers) {
			learn_values(reading, &trace->steps.at[at]);
			return;
		}
	for (const struct traced_step *step = trace->steps.at; step < check; step++) {
		const struct call *call = step->call ? call_made_by(trace->walk, step->move) : NULL;

		if (call && is_telling_result(call->result))
			valuation_learn(&reading->valuation, step->call, call->result,
					is_errno((int64_t)call->result) || call->result <= 1
						? WORD_BYTES
						: sizeof(int32_t));
	}
}

/* What the function returns, if nothing is known but that @condition is @holds. */
static struct value result_if(const struct symbolic_trace *trace, const struct term *condition,
			      bool holds)
{
	unsigned int bytes = trace->walk->evidence->result.bytes;
	struct valuation supposed = { 0 };
	uint64_t result = 0;

	valuation_learn(&supposed, condition, holds, 1);

	bool is_known =
		trace->result && bytes && valuation_get(&supposed, trace->result, bytes, &result);

	valuation_free(&supposed);
	return is_known ? constant_value((int64_t)result, bytes) : (struct value){ 0 };
}

static enum verdict gives_result(const struct symbolic_trace *trace, const struct term *condition,
				 bool holds)
{
	struct value result = result_if(trace, condition, holds);

	if (!result.knowledge)
		return VERDICT_OPEN;
	return constants_agree(result, trace->walk->evidence->result) ? VERDICT_HOLDS
								      : VERDICT_FAILS;
}

/* A select leaves no trace of which way it went, but the values or the result may tell. If the
 * other way gives the same result, its condition is no reason. */
static enum verdict select_verdict(const struct condition_reading *reading,
				   const struct term *condition)
{
	const struct symbolic_trace *trace = reading->wording.trace;
	enum verdict if_true = gives_result(trace, condition, true),
		     if_false = gives_result(trace, condition, false);
	uint64_t holds;

	if (valuation_get(&reading->valuation, condition, 1, &holds)) {
		if ((holds ? if_false : if_true) == VERDICT_HOLDS)
			return VERDICT_OPEN;
		return holds ? VERDICT_HOLDS : VERDICT_FAILS;
	}
	if ((if_true == VERDICT_FAILS) == (if_false == VERDICT_FAILS))
		return VERDICT_OPEN;
	return if_false == VERDICT_FAILS ? VERDICT_HOLDS : VERDICT_FAILS;
}

/* The entry that a jump table's jump has loaded. It is the address itself, or a distance that is
 * extended, scaled and added to a constant. */
static const struct term *table_entry(const struct term *target)
{
	while (target && target->kind != TERM_LOAD) {
		bool is_binary = target->kind >= TERM_MULTIPLY;

		if (target->kind < TERM_LOW ||
		    (is_binary ? !target->a->is_constant && !target->b->is_constant
			       : target->kind > TERM_SIGN_EXTEND))
			return NULL;
		target = is_binary && target->a->is_constant ? target->b : target->a;
	}
	return target;
}

/* `index == N`, if only one entry of a jump table leads where it went, or the index was seen. */
static const struct term *table_condition(struct condition_reading *reading,
					  const struct traced_step *step)
{
	const struct vertex *jump = step->move->from->vertex;
	const struct term *entry = table_entry(step->pointer);
	struct terms *terms = reading->wording.terms;
	struct sum sum = entry ? sum_of(entry->a) : (struct sum){ 0 };
	uint64_t entries = 0, index = 0;

	if (sum.count != 1 || sum.addends->scale != entry->bytes)
		return NULL;
	for (size_t i = 0; i < jump->target_count; i++)
		if (jump->targets[i] == step->move->to && !entries++)
			index = i;

	const struct term *chooser = sum.addends->term;

	if (entries > 1 && valuation_get(&reading->valuation, chooser, chooser->bytes, &index) &&
	    index < jump->target_count && jump->targets[index] == step->move->to)
		reading->choice = (uint32_t)index + 1;
	else if (entries != 1)
		return NULL;
	return term_compare(terms, IS_EQUAL, false, chooser->bytes, chooser,
			    term_constant(terms, index, WORD_BYTES));
}

/* NOLINTBEGIN(misc-no-recursion): HEAVIEST_CONDITION bounds it. */

static const struct phrase *phrase_for(const struct condition_reading *reading,
				       const struct expr *expr)
{
	return map_get(&reading->wording.phrases, (uintptr_t)expr, 0);
}

static enum verdict verdict_on(const struct condition_reading *reading, const struct expr *expr)
{
	const struct phrase *phrase = phrase_for(reading, expr);
	uint64_t holds;

	if (!phrase || !phrase->test ||
	    !valuation_get(&reading->valuation, phrase->test, 1, &holds))
		return VERDICT_OPEN;
	return holds ? VERDICT_HOLDS : VERDICT_FAILS;
}

/* Of `a || b`, which holds, only the side that the values show to hold. */
static const struct expr *part_that_held(struct condition_reading *reading, const struct expr *expr)
{
	if (expr->kind != EXPR_EITHER && expr->kind != EXPR_BOTH)
		return expr;

	const struct expr *a = expr->operands[0], *b = expr->operands[1];

	if (expr->kind == EXPR_BOTH)
		return expr_binary(reading->wording.arena, EXPR_BOTH, part_that_held(reading, a),
				   part_that_held(reading, b));

	bool is_first =
		verdict_on(reading, a) == VERDICT_HOLDS || verdict_on(reading, b) == VERDICT_FAILS;

	if (!is_first && verdict_on(reading, b) != VERDICT_HOLDS &&
	    verdict_on(reading, a) != VERDICT_FAILS)
		return expr;
	reading->choice = reading->choice * 3 + (is_first ? 1 : 2);
	return part_that_held(reading, is_first ? a : b);
}

/* @made is where the condition around @expr was made, which counts unless @expr knows better. */
static void find_parts(const struct condition_reading *reading, const struct expr *expr,
		       unsigned int made, struct held_condition *held)
{
	const struct phrase *phrase = phrase_for(reading, expr);
	const struct traced_step *steps = reading->wording.trace->steps.at;
	size_t count = 0;

	made = phrase && phrase->compare ? phrase->compare->step : made;
	if (expr->kind == EXPR_EITHER || expr->kind == EXPR_BOTH) {
		for (size_t i = 0; i < expr->count; i++)
			if (expr->kind == EXPR_BOTH ||
			    verdict_on(reading, expr->operands[i]) != VERDICT_FAILS)
				find_parts(reading, expr->operands[i], made, held);
		return;
	}
	while (count < MOST_HELD_PARTS && held->parts[count])
		count++;
	if (count < MOST_HELD_PARTS && made != reading->check_step)
		held->parts[count] = steps[steps[made].compare].move->from->vertex->addr;
}

static bool see(struct condition_reading *reading, const struct phrase *phrase,
		struct seen_value *seen)
{
	uint64_t value;

	if (!phrase || !phrase->value ||
	    !valuation_get(&reading->valuation, phrase->value, phrase->size, &value))
		return false;
	*seen = (struct seen_value){ .of = phrase->expr,
				     .is_flags = phrase->expr->kind == EXPR_AND && value &&
						 value == phrase->flag_bits };
	describe_value(&reading->wording, phrase,
		       phrase->is_signed ? sign_extend(value, phrase->size * 8) : value, seen);
	return true;
}

static const struct expr *origin_of(struct condition_reading *reading,
				    const struct phrase *variable)
{
	const struct phrase *origin =
		variable->origin && !variable->origin->is_constant
			? phrase_of_parts(&reading->wording,
					  (struct use){ variable->origin, variable->size, 0 })
			: NULL;

	if (!origin || origin->lacks_names || !origin->expr->count ||
	    expr_has(origin->expr, EXPR_AT_ENTRY) || expr_weight(origin->expr) > HEAVIEST_ORIGIN ||
	    expr_equal(origin->expr, variable->expr))
		return NULL;
	return origin->expr;
}

static bool add_value(struct condition_reading *reading, const struct phrase *phrase)
{
	struct seen_value seen;

	if (!see(reading, phrase, &seen))
		return false;
	vec_for_each(old, &reading->values)
		if (expr_equal(old->of, seen.of))
			return true;
	seen.origin = origin_of(reading, phrase);
	vec_push(&reading->values, seen);
	return true;
}

static bool is_operand(const struct expr *expr)
{
	return (expr->kind < EXPR_CAST && !expr->is_operator) || expr->kind == EXPR_DEREFERENCE ||
	       expr->kind == EXPR_ADDRESS || expr->kind == EXPR_CHOICE;
}

/* Under a mask that has names, a value is worth those names. */
static struct phrase with_flags(const struct condition_reading *reading,
				const struct phrase *phrase, const struct expr *masked)
{
	const struct phrase *mask =
		masked->kind == EXPR_AND ? phrase_for(reading, masked->operands[1]) : NULL;
	struct phrase flagged = *phrase;

	if (mask && mask->literal) {
		flagged.is_mask = true;
		flagged.flags = mask->expr == mask->literal ? NULL : mask->expr;
		flagged.flag_bits = mask->literal->number;
	}
	return flagged;
}

/* The variables and members of @expr, and else the smallest parts whose values are known. Returns
 * whether that accounts for all of it. */
static bool add_values(struct condition_reading *reading, const struct expr *expr,
		       const struct expr *outer)
{
	const struct phrase *phrase = phrase_for(reading, expr);
	bool is_test = expr_is_comparison(expr) || expr->kind == EXPR_NOT ||
		       (expr->is_operator && expr->count == 2) || expr->kind == EXPR_BOTH ||
		       expr->kind == EXPR_EITHER;
	bool is_whole = !is_operand(expr);

	if (expr->kind == EXPR_NUMBER || (phrase && phrase->literal))
		return true;
	for (size_t i = expr->is_operator; !is_operand(expr) && i < expr->count; i++)
		is_whole &= add_values(reading, expr->operands[i], expr);
	if (!phrase || is_test || expr->kind == EXPR_ADDRESS)
		return is_whole;
	if (is_whole && !(expr_is_comparison(outer) && expr->kind != EXPR_CAST && !phrase->is_mask))
		return true;

	struct phrase flagged = with_flags(reading, phrase, is_operand(expr) ? outer : expr);

	return add_value(reading, &flagged) || is_whole;
}
/* NOLINTEND(misc-no-recursion) */

static const struct expr *side_value(struct condition_reading *reading, const struct expr *side)
{
	const struct phrase *phrase = phrase_for(reading, side);
	struct seen_value seen;

	if (phrase && phrase->literal)
		return phrase->pointee || side->kind == EXPR_NEGATE ? side : phrase->literal;
	if (side->kind == EXPR_NUMBER)
		return side;
	return !see(reading, phrase, &seen) ? NULL : seen.number ? seen.number : seen.names;
}

static const struct expr *with_values(struct condition_reading *reading, const struct expr *expr)
{
	const struct phrase *first =
		expr_is_comparison(expr) ? phrase_for(reading, expr->operands[0]) : NULL;

	/* Two addresses that are equal say nothing. */
	if (!first || (first->pointee && expr->kind == EXPR_EQUAL))
		return NULL;
	return expr_binary(reading->wording.arena, expr->kind,
			   side_value(reading, expr->operands[0]),
			   side_value(reading, expr->operands[1]));
}

/* Where the whole cannot be said, each operand goes by its own phrase, or else by its register. */
static void add_operand(struct condition_reading *reading, const struct traced_step *compare,
			const struct operand *operand, bool is_signed)
{
	struct wording *wording = &reading->wording;
	const struct arch *arch = wording->trace->state.arch;
	bool is_register = operand->kind == OPERAND_REGISTER;
	const struct term *term = is_register ? compare->registers[operand->reg]
				  : operand->kind == OPERAND_MEMORY ? compare->loaded
								    : NULL;

	if (!term)
		return;

	struct use use = { term, operand->bytes, wording->step };
	const struct phrase *phrase = term->is_constant ? NULL : phrase_of(wording, use);
	const struct probe_values *values = compare->move->observation->values;

	if ((phrase && expr_weight(phrase->expr) <= HEAVIEST_ORIGIN &&
	     add_value(reading, phrase)) ||
	    !(is_register ? values->known & BIT(operand->reg) : values->has_memory))
		return;
	add_value(reading,
		  &(struct phrase){
			  expr_name(wording->arena,
				    is_register ? arch->register_names[operand->reg] : "memory"),
			  operand->bytes, is_signed, MAY_BE_NEGATIVE,
			  .is_mask = effect_comparison(&compare->move->from->vertex->effect) !=
				     OP_COMPARE,
			  .value = term_constant(wording->terms,
						 is_register ? values->registers[operand->reg]
							     : values->memory,
						 WORD_BYTES) });
}

/* The bare comparison of two numbers, as it held. */
static const struct expr *bare_comparison(struct condition_reading *reading,
					  const struct term *compare, bool holds)
{
	unsigned int bits = (unsigned int)compare->number * 8;
	const struct expr *sides[2];

	if (compare->kind != TERM_COMPARE)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		uint64_t value;

		if (!valuation_get(&reading->valuation, i ? compare->b : compare->a, bits / 8,
				   &value))
			return NULL;
		sides[i] = expr_number(reading->wording.arena,
				       compare->is_signed ? sign_extend(value, bits) : value,
				       compare->is_signed ? NOTATION_SIGNED : NOTATION_UNSIGNED);
	}
	return expr_binary(reading->wording.arena, relation_operator(compare->relation ^ !holds),
			   sides[0], sides[1]);
}

static void read_operands(struct condition_reading *reading, const struct traced_step *check,
			  const struct term *condition)
{
	const struct traced_step *compare = &reading->wording.trace->steps.at[check->compare];
	const struct effect *effect = &compare->move->from->vertex->effect;

	if (!compare->registers || !effect_comparison(effect))
		return;
	reading->wording.budget = MOST_TRIES;
	add_operand(reading, compare, &effect->left, condition && condition->is_signed);
	add_operand(reading, compare, &effect->from, condition && condition->is_signed);
}

static struct held_condition describe(struct condition_reading *reading,
				      const struct traced_step *check)
{
	struct wording *wording = &reading->wording;
	const struct vertex *vertex = check->move->from->vertex;
	const struct term *condition =
		vertex->target_count > 1 ? table_condition(reading, check) : check->condition;
	enum verdict verdict = check->move->is_taken ? VERDICT_HOLDS : VERDICT_FAILS;
	struct held_condition held = { 0 };
	uint64_t seen;

	if (condition && !vertex_is_conditional(vertex) && vertex->target_count <= 1) {
		verdict = select_verdict(reading, condition);
		held.picks_an_error = is_errno(result_if(wording->trace, condition, true).number) &&
				      is_errno(result_if(wording->trace, condition, false).number);
	}
	/* Values that would have sent it the other way are those of another time. */
	if (condition && !condition->is_constant && verdict != VERDICT_OPEN &&
	    valuation_get(&reading->valuation, condition, 1, &seen) &&
	    seen != (verdict == VERDICT_HOLDS)) {
		valuation_free(&reading->valuation);
		reading->has_stale_values = true;
	}

	bool is_sound = condition && verdict != VERDICT_OPEN && !reading->valuation.has_conflict;
	const struct phrase *phrase =
		is_sound ? truth_phrase(wording, (struct use){ condition, 1, wording->step },
					verdict == VERDICT_HOLDS)
			 : NULL;

	if (phrase && expr_weight(phrase->expr) <=
			      (phrase->lacks_names ? HEAVIEST_WITH_OFFSETS : HEAVIEST_CONDITION)) {
		held.expr = part_that_held(reading, phrase->expr);
		held.choice = reading->choice;
		find_parts(reading, phrase->expr, reading->check_step, &held);
		held.lacks_names = phrase->lacks_names;
		held.with_values = with_values(reading, held.expr);
		add_values(reading, held.expr, held.expr);
	} else if (!reading->has_stale_values && vertex->target_count <= 1) {
		if (is_sound &&
		    effect_comparison(
			    &wording->trace->steps.at[check->compare].move->from->vertex->effect) ==
			    OP_COMPARE)
			held.with_values =
				bare_comparison(reading, condition, verdict == VERDICT_HOLDS);
		if (reading->valuation.has_conflict)
			valuation_free(&reading->valuation);
		read_operands(reading, check, condition);
	}
	return held;
}

static void keep(struct held_condition *held, const struct condition_reading *reading,
		 struct arena *arena)
{
	struct seen_value *values = arena_alloc(arena, reading->values.count * sizeof(*values));

	held->expr = expr_copy(arena, held->expr);
	held->with_values = reading->values.count ? expr_copy(arena, held->with_values) : NULL;
	held->values = values;
	vec_for_each(value, &reading->values)
		values[held->value_count++] =
			(struct seen_value){ expr_copy(arena, value->of),
					     expr_copy(arena, value->number),
					     expr_copy(arena, value->names),
					     expr_copy(arena, value->origin), value->is_flags };
}

struct held_condition held_condition_of(struct symbolic_trace *trace, const struct move *move,
					const struct check_scope *scope, struct arena *arena)
{
	const struct traced_step *check = traced_step_of(trace, move);

	if (!check)
		return (struct held_condition){ 0 };

	struct condition_reading reading = {
		.wording = { trace, &trace->terms, &trace->terms.memory, scope,
			     graph_place(trace->walk->graph, move->from->vertex->addr),
			     check->compare, .budget = MOST_TRIES }
	};

	/* What is made from here on stands for something that the compare read. */
	trace->terms.step = check->compare;
	reading.wording.valuation = &reading.valuation;
	reading.check_step = (unsigned int)(check - trace->steps.at);
	gather_values(&reading, check);

	struct held_condition held = describe(&reading, check);

	keep(&held, &reading, arena);
	vec_free(&reading.values);
	valuation_free(&reading.valuation);
	map_free(&reading.wording.phrases);
	map_free(&reading.wording.scalars);
	return held;
}
