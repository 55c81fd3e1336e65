// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Arithmetic in C, with the casts that it takes to be right. */
#include "analysis/condition/phrase.h"

#include "analysis/condition/source_order.h"

/* NOLINTBEGIN(misc-no-recursion): the budget bounds it. */

const struct phrase *phrase_new(struct wording *wording, struct phrase phrase)
{
	if (!phrase.expr)
		return NULL;

	struct phrase *kept = arena_copy(wording->arena, &phrase, sizeof(phrase));

	map_put(&wording->phrases, (uintptr_t)phrase.expr, 0, kept);
	return kept;
}

struct phrase typed_phrase(const struct expr *expr, const struct type *type, const char *subject)
{
	unsigned int size = (unsigned int)type->size;

	return (struct phrase){ expr,
				size,
				type->is_signed,
				type->kind == TYPE_BOOL ? 1
				: type->is_signed	? MAY_BE_NEGATIVE
							: size * 8,
				type,
				subject,
				.pointee = type->kind == TYPE_POINTER ? type_target(type) : NULL };
}

const char *integer_type_name(unsigned int bytes, bool is_signed)
{
	static const char *const names[][2] = { { "unsigned char", "signed char" },
						{ "unsigned short", "short" },
						{ "unsigned int", "int" },
						{ "unsigned long", "long" } };

	return names[bytes > 4 ? 3 : bytes > 2 ? 2 : bytes > 1][is_signed];
}

bool phrase_fits(const struct phrase *phrase, unsigned int bytes, bool is_signed)
{
	return phrase->bits <= bytes * 8 - is_signed ||
	       (phrase->is_untyped && phrase->size == bytes) ||
	       (is_signed && phrase->is_signed && phrase->size <= bytes);
}

const struct phrase *phrase_cast(struct wording *wording, const struct phrase *phrase,
				 unsigned int bytes, bool is_signed)
{
	if (!phrase)
		return NULL;

	struct phrase cast = *phrase;
	bool keeps_value = phrase_fits(phrase, bytes, is_signed);

	cast.expr = expr_unary(wording->arena, EXPR_CAST, integer_type_name(bytes, is_signed),
			       phrase->expr);
	cast.size = bytes;
	cast.is_signed = is_signed;
	cast.bits = keeps_value ? phrase->bits : is_signed ? MAY_BE_NEGATIVE : bytes * 8;
	cast.pointee = NULL;
	cast.origin = NULL;
	if (bytes > phrase->size && phrase->is_signed && phrase->value)
		cast.value = term_sign_extend(wording->terms, phrase->value, phrase->size, bytes);
	else if (phrase->value)
		cast.value = term_low(wording->terms, phrase->value, phrase->size);
	return phrase_new(wording, cast);
}

const struct phrase *phrase_exactly(struct wording *wording, const struct phrase *phrase,
				    unsigned int bytes, bool is_signed)
{
	return phrase && phrase_fits(phrase, bytes, is_signed)
		       ? phrase
		       : phrase_cast(wording, phrase, bytes, is_signed);
}

struct phrase common_type(const struct phrase *a, const struct phrase *b)
{
	unsigned int size = MAX(MAX(a->size, b->size), 4U);

	return (struct phrase){ .size = size,
				.is_signed = (a->is_signed || a->size < size) &&
					     (b->is_signed || b->size < size),
				.lacks_names = a->lacks_names || b->lacks_names };
}

static const struct phrase *as_integer(struct wording *wording, const struct phrase *phrase)
{
	return phrase && phrase->pointee ? phrase_cast(wording, phrase, WORD_BYTES, false) : phrase;
}

static unsigned int bits_of(enum term_kind kind, const struct phrase *a, const struct phrase *b)
{
	unsigned int count = b->expr->kind == EXPR_NUMBER ? b->expr->number % 64 : 0;

	switch (kind) {
	case TERM_AND:
		return MIN(a->bits, b->bits);
	case TERM_OR:
	case TERM_XOR:
		return MAX(a->bits, b->bits);
	case TERM_ADD:
		return MAX(a->bits, b->bits) + 1;
	case TERM_MULTIPLY:
		return a->bits + b->bits;
	case TERM_SHIFT_LEFT:
		return count ? a->bits + count : MAY_BE_NEGATIVE;
	case TERM_SUBTRACT:
		return MAY_BE_NEGATIVE;
	default:
		return a->bits == MAY_BE_NEGATIVE ? a->bits : a->bits - MIN(a->bits, count);
	}
}

static const struct phrase *combine(struct wording *wording, enum term_kind kind,
				    unsigned int bytes, const struct phrase *a,
				    const struct phrase *b)
{
	static const enum expr_kind kinds[] = { [TERM_MULTIPLY] = EXPR_MULTIPLY,
						[TERM_ADD] = EXPR_ADD,
						[TERM_SUBTRACT] = EXPR_SUBTRACT,
						[TERM_AND] = EXPR_AND,
						[TERM_OR] = EXPR_OR,
						[TERM_XOR] = EXPR_XOR,
						[TERM_SHIFT_LEFT] = EXPR_SHIFT_LEFT,
						[TERM_SHIFT_RIGHT] = EXPR_SHIFT_RIGHT,
						[TERM_SHIFT_RIGHT_SIGNED] = EXPR_SHIFT_RIGHT };

	a = as_integer(wording, a);
	b = as_integer(wording, b);
	if (!a || !b)
		return NULL;

	struct phrase result = common_type(a, kind >= TERM_SHIFT_LEFT ? a : b);
	unsigned int bits = bits_of(kind, a, b), room = result.size * 8 - result.is_signed;

	/* C would work in fewer bytes than the machine did. */
	if (result.size < bytes && bits > room && kind <= TERM_SHIFT_LEFT)
		return combine(wording, kind, bytes, phrase_cast(wording, a, bytes, a->is_signed),
			       b);
	result.expr = expr_binary(wording->arena, kinds[kind], a->expr, b->expr);
	result.bits = bits <= room ? bits : result.is_signed ? MAY_BE_NEGATIVE : room;
	result.lacks_names |= b->lacks_names;
	result.is_mask = kind == TERM_AND;
	if (kind == TERM_AND) {
		result.type = a->type;
		result.subject = a->subject;
		result.owner = a->owner;
	}
	return phrase_new(wording, result);
}

static const struct phrase *prefixed(struct wording *wording, enum expr_kind kind,
				     const struct phrase *a, unsigned int bytes)
{
	a = as_integer(wording, a);
	if (a && MAX(a->size, 4U) < bytes)
		a = phrase_cast(wording, a, bytes, a->is_signed);
	if (!a)
		return NULL;

	struct phrase result = common_type(a, a);

	result.expr = expr_unary(wording->arena, kind, NULL, a->expr);
	result.bits = result.is_signed ? MAY_BE_NEGATIVE : result.size * 8;
	return phrase_new(wording, result);
}

const struct phrase *phrase_masked(struct wording *wording, const struct phrase *phrase,
				   uint64_t mask, unsigned int bytes)
{
	uint64_t others = low_bytes(~mask, bytes);

	if (!phrase)
		return NULL;
	/* On arm64 a function widens its own narrow arguments, which the source does not say. */
	if (phrase->size < 4 && !phrase->is_signed && !phrase->is_untyped &&
	    mask == low_bytes(UINT64_MAX, phrase->size))
		return phrase;
	if (bytes >= 4 && others <= INT32_MAX && mask > INT32_MAX && others)
		return combine(wording, TERM_AND, bytes, phrase,
			       prefixed(wording, EXPR_COMPLEMENT,
					mask_phrase(wording, others, phrase), 4));
	return combine(wording, TERM_AND, bytes, phrase, mask_phrase(wording, mask, phrase));
}

const struct phrase *phrase_shifted(struct wording *wording, const struct phrase *phrase, int count,
				    unsigned int bytes)
{
	if (!count)
		return phrase;
	return combine(wording, count < 0 ? TERM_SHIFT_LEFT : TERM_SHIFT_RIGHT, bytes, phrase,
		       number_phrase(wording, (uint64_t)abs(count), NOTATION_SIGNED));
}

/* @a is the phrase of the first operand. */
static const struct phrase *with_constant(struct wording *wording, const struct term *term,
					  unsigned int bytes, const struct phrase *a)
{
	uint64_t constant = low_bytes(term->b->constant, bytes);
	uint64_t with_sign = sign_extend(constant, bytes * 8);
	enum term_kind kind = term->kind;

	if (kind == TERM_AND)
		return phrase_masked(wording, a, constant, bytes);
	if (kind == TERM_XOR && with_sign == UINT64_MAX)
		return prefixed(wording, EXPR_COMPLEMENT, a, bytes);
	if (kind == TERM_OR || kind == TERM_XOR)
		return combine(wording, kind, bytes, a, mask_phrase(wording, constant, a));
	if (kind >= TERM_SHIFT_LEFT) {
		constant %= term->bytes == WORD_BYTES ? 64 : 32;
	} else if (kind != TERM_MULTIPLY && (int64_t)with_sign < 0) {
		kind = kind == TERM_ADD ? TERM_SUBTRACT : TERM_ADD;
		constant = -with_sign;
	}
	if (!constant && kind != TERM_MULTIPLY)
		return a;
	return combine(wording, kind, bytes, a, constant_phrase(wording, constant, false, NULL));
}

static bool is_number(const struct phrase *phrase)
{
	return phrase && phrase->expr->kind == EXPR_NUMBER;
}

static const struct phrase *arithmetic(struct wording *wording, const struct term *term,
				       unsigned int bytes)
{
	bool needs_all = term->kind >= TERM_SHIFT_RIGHT, is_shift = term->kind >= TERM_SHIFT_LEFT;
	const struct phrase *a =
		phrase_of(wording, operand_use(term, term->a, needs_all ? term->bytes : bytes));
	const struct phrase *b =
		a ? phrase_of(wording, operand_use(term, term->b, is_shift ? 1 : bytes)) : NULL;

	if (!a || !b)
		return NULL;
	if (term->is_constant && is_number(a) && is_number(b))
		return number_phrase(wording, sign_extend(term->constant, bytes * 8),
				     NOTATION_SIGNED);
	if (needs_all)
		a = phrase_exactly(wording, a, term->bytes, term->kind == TERM_SHIFT_RIGHT_SIGNED);
	if (term->b->is_constant && is_number(b))
		return with_constant(wording, term, bytes, a);
	if (term->kind == TERM_SUBTRACT && is_number(a) && !a->expr->number)
		return prefixed(wording, EXPR_NEGATE, b, bytes);
	if (term->kind <= TERM_XOR && term->kind != TERM_SUBTRACT &&
	    (stands_before(wording->scope->words, b->expr, a->expr) ||
	     (a->expr->kind == EXPR_COMPLEMENT && b->expr->kind != EXPR_COMPLEMENT)))
		return combine(wording, term->kind, bytes, b, a);
	return combine(wording, term->kind, bytes, a, b);
}

/* The kernel's round_up() and ALIGN(), which are `((x - 1) | 7) + 1` and `(x + 7) & ~7`. */
static const struct phrase *rounding(struct wording *wording, const struct term *term,
				     unsigned int bytes)
{
	bool is_align = term->kind == TERM_AND;
	const struct term *middle = term->kind >= TERM_ADD ? term->a : term;
	const struct term *sum = !is_align && middle->kind == TERM_OR ? middle->a : middle;

	if (wording->at.site->kind == CODE_USER || bytes < 4 ||
	    (!is_align && (term->kind != TERM_ADD || sum == middle)) ||
	    (sum->kind != TERM_ADD && sum->kind != TERM_SUBTRACT) || sum->bytes < bytes ||
	    !term->b->is_constant || !middle->b->is_constant || !sum->b->is_constant)
		return NULL;

	uint64_t low = low_bytes(middle->b->constant, bytes);
	uint64_t added =
		low_bytes(sum->kind == TERM_ADD ? sum->b->constant : -sum->b->constant, bytes);

	if (!low || low > INT32_MAX || low & (low + 1) ||
	    (is_align ? added != low || low_bytes(~term->b->constant, bytes) != low
		      : added != low_bits(bytes * 8) || term->b->constant != 1))
		return NULL;

	const struct phrase *x =
		as_integer(wording, phrase_of(wording, operand_use(sum, sum->a, bytes)));
	struct expr *call = expr_new(wording->arena, EXPR_CALL, NULL, 3);

	if (!x || x->size < bytes)
		return NULL;
	call->operands[0] = expr_name(wording->arena, is_align ? "ALIGN" : "round_up");
	call->operands[1] = x->expr;
	call->operands[2] = constant_phrase(wording, low + 1, false, NULL)->expr;
	call->is_operator = true;
	return phrase_new(wording, (struct phrase){ call, x->size, x->is_signed,
						    x->is_signed ? MAY_BE_NEGATIVE : x->size * 8,
						    .lacks_names = x->lacks_names });
}

/* Compilers multiply by adding and shifting. */
static const struct phrase *product(struct wording *wording, const struct term *term,
				    unsigned int bytes)
{
	if (term->kind != TERM_ADD || term->b->is_constant)
		return NULL;

	struct sum sum = sum_in(term, bytes);

	if (sum.count != 1 || sum.constant || sum.addends->scale < 2 ||
	    sum.addends->scale > INT16_MAX)
		return NULL;
	return combine(wording, TERM_MULTIPLY, bytes,
		       phrase_of(wording, operand_use(term, sum.addends->term, bytes)),
		       constant_phrase(wording, sum.addends->scale, false, NULL));
}

static const struct phrase *choice(struct wording *wording, const struct term *term,
				   unsigned int bytes)
{
	uint64_t holds;

	if (valuation_get(wording->valuation, term->a, 1, &holds))
		return phrase_of(wording, operand_use(term, holds ? term->b : term->c, bytes));

	const struct phrase *test = truth_phrase(wording, operand_use(term, term->a, 1), true),
			    *yes = phrase_of(wording, operand_use(term, term->b, bytes)),
			    *no = phrase_of(wording, operand_use(term, term->c, bytes));

	if (!test || !yes || !no || yes->pointee != no->pointee)
		return NULL;
	if (common_type(yes, no).size < bytes && yes->is_signed != no->is_signed)
		yes = phrase_cast(wording, yes, bytes, true);

	struct phrase result = common_type(yes, no);
	struct expr *expr = expr_new(wording->arena, EXPR_CHOICE, NULL, 3);

	expr->operands[0] = test->expr;
	expr->operands[1] = yes->expr;
	expr->operands[2] = no->expr;
	result.expr = expr;
	result.bits = MAX(yes->bits, no->bits);
	if (!result.is_signed)
		result.bits = MIN(result.bits, result.size * 8);
	result.pointee = yes->pointee;
	result.lacks_names |= test->lacks_names;
	return phrase_new(wording, result);
}

static const struct phrase *current_task(struct wording *wording)
{
	const struct type *task = type_named(wording->at.site, TYPE_STRUCT, "task_struct");

	return phrase_new(wording, (struct phrase){ expr_name(wording->arena, "current"),
						    WORD_BYTES, .bits = 64, .pointee = task });
}

static const struct phrase *load(struct wording *wording, struct use use)
{
	const struct term *term = use.term;
	const struct arch *arch = wording->trace->state.arch;
	struct sum slot = sum_of(term->a),
		   frame = sum_of(wording->trace->state.at_entry[arch->stack_pointer]);
	uint64_t first = arch->link == NO_REGISTER ? WORD_BYTES : 0;

	/* A spill. */
	if (term->b)
		return phrase_of(wording, (struct use){ term->b, use.bytes, 0 });
	if (sum_subtract(&slot, &frame) && !slot.count &&
	    (int64_t)slot.constant >= (int64_t)first && slot.constant % WORD_BYTES == 0)
		return argument_phrase(wording, use,
				       arch->argument_count + (slot.constant - first) / WORD_BYTES);
	return raw_load_phrase(wording, term);
}

static const struct phrase *by_kind(struct wording *wording, struct use use)
{
	const struct term *term = use.term;
	int argument = arch_argument_in(wording->trace->state.arch, (uint8_t)term->number);
	struct use inner = { term->a, use.bytes, use.step };

	switch (term->kind) {
	case TERM_UNKNOWN:
	case TERM_CPU_OFFSET:
		return NULL;
	case TERM_CONSTANT:
		return number_phrase(wording, sign_extend(term->constant, use.bytes * 8),
				     NOTATION_SIGNED);
	case TERM_ENTRY:
		return argument < 0 ? NULL : argument_phrase(wording, use, (size_t)argument);
	case TERM_CURRENT_TASK:
		return current_task(wording);
	case TERM_CALL:
		return call_phrase(wording, use);
	case TERM_LOAD:
		return load(wording, use);
	case TERM_PARTIAL:
		return use.bytes <= term->a->bytes ? phrase_of(wording, inner) : NULL;
	case TERM_LOW:
		return phrase_of(wording, inner);
	case TERM_SIGN_EXTEND:
		inner = operand_use(term, term->a, (unsigned int)MIN(use.bytes, term->number));
		return use.bytes <= term->number
			       ? phrase_of(wording, inner)
			       : phrase_exactly(wording, phrase_of(wording, inner), inner.bytes,
						true);
	case TERM_CHOICE:
		return choice(wording, term, use.bytes);
	default:
		return term->is_truth ? truth_phrase(wording, use, true)
				      : arithmetic(wording, term, use.bytes);
	}
}

/* The phrase is the whole of the term only if no bytes of either are left over. */
const struct phrase *phrase_with_value(struct wording *wording, const struct phrase *phrase,
				       struct use use)
{
	if (!phrase || phrase->value)
		return phrase;

	struct phrase valued = *phrase;

	if (phrase->size <= use.bytes || phrase->bits <= use.bytes * 8)
		valued.value = term_low(wording->terms, use.term, use.bytes);
	return phrase_new(wording, valued);
}

const struct phrase *phrase_of_parts(struct wording *wording, struct use use)
{
	const struct phrase *phrase = NULL;

	if (!wording->budget)
		return NULL;
	wording->budget--;
	use.bytes = MIN(use.bytes, use.term->bytes);

	struct bit_run run = bit_run_of(wording, use);

	if (run.inner.term->kind == TERM_LOAD && !run.is_variable)
		phrase = field_phrase(wording, run, use.bytes);
	else if (use.term->kind == TERM_ADD && use.bytes == WORD_BYTES)
		phrase = address_phrase(wording, use, NULL);
	if (!phrase)
		phrase = rounding(wording, use.term, use.bytes);
	if (!phrase)
		phrase = product(wording, use.term, use.bytes);
	return phrase_with_value(wording, phrase ? phrase : by_kind(wording, use), use);
}

static const struct phrase *best_phrase(struct wording *wording, struct use use)
{
	const struct source_words *words = wording->scope->words;
	const struct phrase *variable = variable_phrase(wording, use, false), *parts;
	/* Where a variable lies in the stack, the code itself says which was read. */
	bool is_slot = use.term->kind == TERM_LOAD && use.term->b;

	if (variable && !is_slot && (!words || is_mentioned(words, variable->expr)))
		return variable;
	parts = phrase_of_parts(wording, use);
	if (parts && !parts->lacks_names &&
	    (!variable || is_slot || is_mentioned(words, parts->expr)))
		return parts;
	if (!variable)
		variable = variable_phrase(wording, use, true);
	return variable ? variable : parts;
}

const struct phrase *phrase_of(struct wording *wording, struct use use)
{
	unsigned int wanted = use.bytes;

	use.bytes = MIN(wanted, use.term->bytes);
	if (use.term->kind == TERM_CONSTANT && use.bytes < wanted &&
	    !variable_phrase(wording, use, false))
		return number_phrase(wording, use.term->constant, NOTATION_UNSIGNED);

	const struct phrase *phrase = best_phrase(wording, use);

	return use.bytes < wanted ? phrase_exactly(wording, phrase, use.bytes, false) : phrase;
}
/* NOLINTEND(misc-no-recursion) */
