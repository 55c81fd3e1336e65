// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/condition/symbolic.h"

void symbolic_begin(struct symbolic_state *state, const struct arch *arch, struct terms *terms)
{
	*state = (struct symbolic_state){ arch, .terms = terms };
	for (size_t reg = 0; reg < REGISTER_COUNT; reg++)
		state->registers[reg] = state->at_entry[reg] = term_make(
			terms, (struct term){ TERM_ENTRY, .bytes = WORD_BYTES, .number = reg });
}

void symbolic_free(struct symbolic_state *state)
{
	vec_free(&state->slots);
	vec_free(&state->loads);
}

const struct term *symbolic_frame(struct symbolic_state *state, int64_t offset)
{
	return term_with(state->terms, TERM_ADD, WORD_BYTES,
			 state->at_entry[state->arch->stack_pointer], (uint64_t)offset);
}

void symbolic_forget_slots(struct symbolic_state *state, int64_t from, int64_t to)
{
	for (size_t i = state->slots.count; i--;) {
		struct symbolic_slot *slot = &state->slots.at[i];

		if (slot->offset < to && slot->offset + slot->bytes > from)
			*slot = state->slots.at[--state->slots.count];
	}
}

/* False unless @address is on the stack. What is left in @sum is its distance. */
static bool is_on_stack(const struct symbolic_state *state, const struct term *address,
			struct sum *sum)
{
	struct sum frame = sum_of(state->at_entry[state->arch->stack_pointer]);

	*sum = sum_of(address);
	return sum_subtract(sum, &frame) && (int64_t)sum->constant == (int32_t)sum->constant;
}

const struct term *symbolic_load(struct symbolic_state *state, const struct term *address,
				 unsigned int bytes)
{
	struct term load = { TERM_LOAD, .bytes = bytes, .number = state->writes, .a = address };
	struct sum sum;

	if (!is_on_stack(state, address, &sum) || sum.count)
		return term_make(state->terms, load);
	vec_for_each(slot, &state->slots)
		if (slot->offset == (int64_t)sum.constant && slot->bytes >= bytes)
			load.b = term_low(state->terms, slot->term, bytes);
	return term_make(state->terms, load);
}

static const struct term *read_register(struct symbolic_state *state, uint8_t reg,
					unsigned int bytes, bool is_signed)
{
	const struct term *whole = state->registers[reg % REGISTER_COUNT];

	return is_signed ? term_sign_extend(state->terms, whole, bytes, WORD_BYTES)
			 : term_low(state->terms, whole, bytes);
}

static const struct term *plus(struct terms *terms, const struct term *a, const struct term *b)
{
	return a ? term_binary(terms, TERM_ADD, WORD_BYTES, a, b) : b;
}

static const struct term *special(struct terms *terms, enum term_kind kind)
{
	return term_make(terms, (struct term){ kind, .bytes = WORD_BYTES });
}

static const struct term *address_of(struct symbolic_state *state, const struct operand *place)
{
	struct terms *terms = state->terms;
	const struct term *address = place->is_per_cpu ? special(terms, TERM_CPU_OFFSET) : NULL;

	if (place->reg != NO_REGISTER)
		address = plus(terms, address, read_register(state, place->reg, WORD_BYTES, false));
	if (place->scale) {
		const struct term *index =
			read_register(state, place->index, place->index_bytes, place->is_signed);

		if (place->scale > 1)
			index = term_with(terms, TERM_MULTIPLY, WORD_BYTES, index, place->scale);
		address = plus(terms, address, index);
	}
	if (place->number || !address)
		address = plus(terms, address,
			       term_constant(terms, (uint64_t)place->number, WORD_BYTES));
	return address;
}

static const struct term *derive(struct symbolic_state *state, const struct operand *operand)
{
	struct terms *terms = state->terms;
	const struct term *term =
		read_register(state, operand->reg, operand->bytes, operand->is_signed);
	enum term_kind right = operand->is_signed ? TERM_SHIFT_RIGHT_SIGNED : TERM_SHIFT_RIGHT;

	if (operand->shift)
		term = term_with(terms, operand->shift > 0 ? TERM_SHIFT_LEFT : right, WORD_BYTES,
				 term, (uint64_t)abs(operand->shift));
	if (operand->is_inverted)
		term = term_with(terms, TERM_XOR, WORD_BYTES, term, UINT64_MAX);
	return operand->number
		       ? term_with(terms, TERM_ADD, WORD_BYTES, term, (uint64_t)operand->number)
		       : term;
}

static bool is_word_or_less(const struct operand *operand)
{
	return operand->bytes && operand->bytes <= WORD_BYTES;
}

static const struct term *read_operand(struct symbolic_state *state, const struct operand *operand)
{
	if (operand->kind == OPERAND_CONSTANT)
		return term_constant(state->terms, (uint64_t)operand->number, WORD_BYTES);
	if (operand->kind == OPERAND_CURRENT_TASK)
		return special(state->terms, TERM_CURRENT_TASK);
	if (operand->kind == OPERAND_CPU_OFFSET)
		return special(state->terms, TERM_CPU_OFFSET);
	if (!operand->kind || operand->kind == OPERAND_THREAD_POINTER || !is_word_or_less(operand))
		return term_unknown(state->terms);
	if (operand->kind == OPERAND_REGISTER)
		return read_register(state, operand->reg, operand->bytes, false);
	if (operand->kind == OPERAND_DERIVED)
		return derive(state, operand);

	const struct term *load = symbolic_load(state, address_of(state, operand), operand->bytes);

	vec_push(&state->loads, load);
	if (!state->loaded)
		state->loaded = load;
	return load;
}

static void store(struct symbolic_state *state, const struct term *address, unsigned int bytes,
		  const struct term *term, int64_t escaped)
{
	struct sum sum;
	bool is_stack = is_on_stack(state, address, &sum);
	int64_t offset = (int64_t)sum.constant;

	state->writes++;
	if (!is_stack || sum.count) {
		symbolic_forget_slots(state, is_stack ? MIN(offset, escaped) : escaped, INT64_MAX);
		return;
	}
	symbolic_forget_slots(state, offset, bytes ? offset + bytes : INT64_MAX);
	if (bytes && bytes <= WORD_BYTES)
		vec_push(&state->slots, (struct symbolic_slot){ offset, bytes, term });
}

/* Fewer than four bytes leave the rest of the register as it was. */
static const struct term *written_over(struct terms *terms, const struct term *old,
				       const struct term *term, unsigned int bytes)
{
	if (term->kind == TERM_CONSTANT)
		term = term->bytes > bytes ? term_constant(terms, term->constant, bytes) : term;
	term = term_low(terms, term, bytes);
	if (bytes >= sizeof(uint32_t) || old->bytes <= bytes ||
	    (old->is_constant && old->constant == low_bytes(old->constant, bytes)))
		return term;
	return term_make(terms, (struct term){ TERM_PARTIAL, .bytes = WORD_BYTES, .a = term });
}

static const struct term *choice(struct terms *terms, const struct term *condition,
				 unsigned int bytes, const struct term *yes, const struct term *no)
{
	if (!condition)
		return term_unknown(terms);
	if (condition->is_constant)
		return condition->constant ? yes : no;
	return term_make(terms, (struct term){ TERM_CHOICE, .bytes = bytes, .a = condition,
					       .b = term_low(terms, yes, bytes),
					       .c = term_low(terms, no, bytes) });
}

static const struct term *minus_one_if(struct symbolic_state *state, const struct term *condition,
				       unsigned int bytes)
{
	state->condition = condition;
	return choice(state->terms, condition, bytes,
		      term_constant(state->terms, UINT64_MAX, bytes),
		      term_constant(state->terms, 0, bytes));
}

static const struct term *with_borrow(struct symbolic_state *state, const struct effect *effect,
				      const struct term *left, const struct term *from)
{
	struct terms *terms = state->terms;
	unsigned int bytes = effect->to.bytes;
	const struct term *borrow = flags_condition(terms, &state->flags, CC_BELOW);
	enum term_kind kind = effect->borrow < 0 ? TERM_SUBTRACT : TERM_ADD;

	if (!borrow || !effect->borrow)
		return term_unknown(terms);
	if (kind == TERM_SUBTRACT && term_same(left, from, bytes))
		return minus_one_if(state, borrow, bytes);
	state->condition = borrow;
	return term_binary(terms, kind, bytes, term_binary(terms, kind, bytes, left, from), borrow);
}

static const struct term *compute(struct symbolic_state *state, const struct effect *effect,
				  const struct term *left, const struct term *from)
{
	struct terms *terms = state->terms;
	unsigned int bytes = effect->to.bytes;
	uint64_t number;

	if (effect->operation == OP_CHOOSE)
		return choice(terms, state->condition, bytes, from, left);
	if (effect->operation == OP_FROM_FLAGS)
		return state->condition ? state->condition : with_borrow(state, effect, left, from);
	if (effect_spreads_sign(effect))
		return minus_one_if(state,
				    term_compare(terms, IS_LESS, true, bytes, left,
						 term_constant(terms, 0, bytes)),
				    bytes);
	if (effect->operation == OP_TEST)
		return term_binary(terms, TERM_AND, bytes, left,
				   term_same(left, from, bytes) ? left : from);
	if (effect->operation == OP_MULTIPLY)
		return term_binary(terms, TERM_MULTIPLY, bytes, left, from);
	if (effect->operation >= OP_ADD && effect->operation <= OP_SHIFT_RIGHT_SIGNED)
		return term_binary(terms, TERM_ADD + (effect->operation - OP_ADD), bytes, left,
				   from);
	if (left->is_constant && from->is_constant &&
	    operation_compute(effect->operation, left->constant, from->constant, bytes, &number))
		return term_constant(terms, number, bytes);
	return term_unknown(terms);
}

/* Sets @flags to what @effect would leave in them, and returns its result. */
static const struct term *result_of(struct symbolic_state *state, const struct effect *effect,
				    struct symbolic_flags *flags)
{
	enum operation operation = effect->operation, comparison = effect_comparison(effect);

	if (operation == OP_ADDRESS)
		return address_of(state, &effect->from);
	if (operation == OP_MOVE || operation == OP_PUSH)
		return read_operand(state, &effect->from);
	if (!is_word_or_less(&effect->to) || operation == OP_OTHER)
		return term_unknown(state->terms);
	if (operation == OP_MOVE_SIGNED)
		return term_sign_extend(state->terms, read_operand(state, &effect->from),
					effect->from.bytes, effect->to.bytes);
	if (operation < OP_COMPARE)
		return symbolic_load(state, state->registers[state->arch->stack_pointer],
				     WORD_BYTES);

	const struct term *left = read_operand(state, &effect->left);
	const struct term *from = read_operand(state, &effect->from);
	const struct term *result = compute(state, effect, left, from);
	/* In memory, x86's bt reaches beyond its operand. */
	bool reaches_out = operation == OP_TEST_BIT && effect->left.kind == OPERAND_MEMORY &&
			   effect->from.kind != OPERAND_CONSTANT;

	if (!reaches_out && (comparison || (operation >= OP_ADD && operation < OP_INSERT)))
		*flags = (struct symbolic_flags){ comparison ? comparison : operation,
						  effect->to.bytes,
						  state->terms->step,
						  left,
						  from,
						  result,
						  state->condition,
						  effect->other_flags };
	return result;
}

static void move_stack(struct symbolic_state *state, const struct term *from, int64_t distance)
{
	struct sum sum;

	state->registers[state->arch->stack_pointer] =
		is_on_stack(state, from, &sum) && !sum.count
			? symbolic_frame(state, (int64_t)sum.constant + distance)
			: term_unknown(state->terms);
}

static const struct term *call_result(struct symbolic_state *state, const struct vertex *vertex,
				      uint64_t callee)
{
	const struct arch *arch = state->arch;
	const struct term **arguments =
		arena_alloc(&state->terms->memory, sizeof(void *) * MOST_ARGUMENT_REGISTERS);

	for (size_t i = 0; i < arch->argument_count; i++)
		arguments[i] = state->registers[arch->arguments[i]];
	return term_make(state->terms,
			 (struct term){ TERM_CALL, .bytes = WORD_BYTES, .number = callee,
					.a = vertex->callee ? NULL : state->pointer,
					.arguments = arguments });
}

static void forget_registers(struct symbolic_state *state, uint32_t which)
{
	for (unsigned int reg = 0; reg < state->arch->register_count; reg++)
		if (which & BIT(reg))
			state->registers[reg] = term_unknown(state->terms);
}

/* The parts are done at once: each reads what was there before any of them. */
static void run_parts(struct symbolic_state *state, const struct effect *effect,
		      struct symbolic_flags *flags, int64_t escaped)
{
	struct effect parts[MOST_EFFECT_PARTS];
	const struct term *results[MOST_EFFECT_PARTS], *addresses[MOST_EFFECT_PARTS];
	size_t count = effect_parts(effect, parts);

	for (size_t i = 0; i < count; i++) {
		const struct operand *to = &parts[i].to;

		results[i] = result_of(state, &parts[i], flags);
		addresses[i] = to->kind == OPERAND_MEMORY ? address_of(state, to) : NULL;
		if (to->kind == OPERAND_REGISTER)
			results[i] = written_over(state->terms, state->registers[to->reg],
						  results[i], to->bytes);
	}
	forget_registers(state, effect->clobbers);
	for (size_t i = 0; i < count && !effect_compares(effect); i++) {
		if (addresses[i])
			store(state, addresses[i], parts[i].to.bytes, results[i], escaped);
		else if (parts[i].to.kind == OPERAND_REGISTER)
			state->registers[parts[i].to.reg] = results[i];
	}
}

static void run_effect(struct symbolic_state *state, const struct effect *effect, int64_t escaped)
{
	const struct arch *arch = state->arch;
	const struct term *stack = state->registers[arch->stack_pointer],
			  *frame = state->registers[arch->frame_pointer];
	struct symbolic_flags flags = { .step = state->terms->step };

	if (effect->operation == OP_PUSH) {
		const struct term *pushed = result_of(state, effect, &flags);

		move_stack(state, stack, -WORD_BYTES);
		store(state, state->registers[arch->stack_pointer], WORD_BYTES, pushed, escaped);
		return;
	}
	run_parts(state, effect, &flags, escaped);
	if (effect->operation == OP_POP || effect->operation == OP_LEAVE)
		move_stack(state, effect->operation == OP_POP ? stack : frame, WORD_BYTES);
	if (effect_tests_itself(effect))
		state->condition = flags_condition(state->terms, &flags, effect->condition);
	if (effect->sets_flags)
		state->flags = flags;
}

void symbolic_step(struct symbolic_state *state, const struct vertex *vertex, uint64_t callee,
		   int64_t escaped)
{
	const struct effect *effect = &vertex->effect;

	state->loaded = state->condition = state->pointer = NULL;
	if (effect->condition != NO_CONDITION && !effect_tests_itself(effect))
		state->condition = flags_condition(state->terms, &state->flags, effect->condition);
	if (vertex->pointer != NO_REGISTER)
		state->pointer = read_register(state, vertex->pointer, WORD_BYTES, false);
	else if (vertex->insn.type == BRANCH_IND || vertex->insn.type == BRANCH_IND_CALL)
		state->pointer = read_operand(state, &effect->from);

	const struct term *result = vertex->is_call ? call_result(state, vertex, callee) : NULL;

	run_effect(state, effect, escaped);
	if (result) {
		state->writes++;
		symbolic_forget_slots(state, escaped, INT64_MAX);
		state->registers[vertex->result_register] = result;
	}
}
