// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The effects of arm64's instructions, but for loads and stores. */
#include "arch/arm64/arm64.h"
#include "base/bits.h"
#include "base/macros.h"
#include "base/text.h"

/* How the operands of a mnemonic map to those of an effect. */
enum mnemonic_form {
	FORM_MOVE, /* to, from */
	FORM_BINARY, /* to, left, from */
	FORM_NEGATE, /* to, from; left is 0 */
	FORM_UNARY, /* to, left */
	FORM_COMPARE, /* left, from, and perhaps the other flags */
	FORM_ZERO_BRANCH, /* left */
	FORM_BIT_BRANCH, /* left, a bit's number */
	FORM_CHOOSE, /* to, from, left */
	FORM_CHOOSE_ONE, /* to, left; from is the same register */
	FORM_SET, /* to */
	FORM_INSERT, /* to, 16 bits */
	FORM_EXTRACT_FIELD, /* to, left, first bit, width */
	FORM_PLACE_FIELD,
};

/* What is done to an operand on the way: to `left` of a FORM_CHOOSE, and otherwise to `from`. */
enum twist {
	INVERTS = 1 << 0,
	INCREMENTS = 1 << 1,
	NEGATES = INVERTS | INCREMENTS,
	SETS_FLAGS = 1 << 2,
	IF_NOT_ZERO = 1 << 3,
};

static const struct mnemonic {
	const char *name;
	uint8_t form, operation, twist;
	uint8_t bytes; /* of `from`, if fewer than its register has */
} mnemonics[] = {
	{ "mov", FORM_MOVE, OP_MOVE, 0, 0 },
	{ "movz", FORM_MOVE, OP_MOVE, 0, 0 },
	{ "movn", FORM_MOVE, OP_MOVE, INVERTS, 0 },
	{ "mvn", FORM_MOVE, OP_MOVE, INVERTS, 0 },
	{ "adr", FORM_MOVE, OP_MOVE, 0, 0 },
	{ "adrp", FORM_MOVE, OP_MOVE, 0, 0 },
	{ "uxtb", FORM_MOVE, OP_MOVE, 0, 1 },
	{ "uxth", FORM_MOVE, OP_MOVE, 0, 2 },
	{ "sxtb", FORM_MOVE, OP_MOVE_SIGNED, 0, 1 },
	{ "sxth", FORM_MOVE, OP_MOVE_SIGNED, 0, 2 },
	{ "sxtw", FORM_MOVE, OP_MOVE_SIGNED, 0, 4 },
	{ "movk", FORM_INSERT, OP_INSERT, 0, 0 },
	{ "add", FORM_BINARY, OP_ADD, 0, 0 },
	{ "adds", FORM_BINARY, OP_ADD, SETS_FLAGS, 0 },
	{ "sub", FORM_BINARY, OP_SUBTRACT, 0, 0 },
	{ "subs", FORM_BINARY, OP_SUBTRACT, SETS_FLAGS, 0 },
	{ "neg", FORM_NEGATE, OP_SUBTRACT, 0, 0 },
	{ "negs", FORM_NEGATE, OP_SUBTRACT, SETS_FLAGS, 0 },
	{ "and", FORM_BINARY, OP_AND, 0, 0 },
	{ "ands", FORM_BINARY, OP_AND, SETS_FLAGS, 0 },
	{ "bic", FORM_BINARY, OP_AND, INVERTS, 0 },
	{ "bics", FORM_BINARY, OP_AND, INVERTS | SETS_FLAGS, 0 },
	{ "orr", FORM_BINARY, OP_OR, 0, 0 },
	{ "orn", FORM_BINARY, OP_OR, INVERTS, 0 },
	{ "eor", FORM_BINARY, OP_XOR, 0, 0 },
	{ "eon", FORM_BINARY, OP_XOR, INVERTS, 0 },
	{ "lsl", FORM_BINARY, OP_SHIFT_LEFT, 0, 0 },
	{ "lsr", FORM_BINARY, OP_SHIFT_RIGHT, 0, 0 },
	{ "asr", FORM_BINARY, OP_SHIFT_RIGHT_SIGNED, 0, 0 },
	{ "ror", FORM_BINARY, OP_RESHAPE, 0, 0 },
	{ "rev", FORM_UNARY, OP_RESHAPE, 0, 0 },
	{ "rev16", FORM_UNARY, OP_RESHAPE, 0, 0 },
	{ "sbfx", FORM_UNARY, OP_RESHAPE, 0, 0 },
	{ "ubfx", FORM_EXTRACT_FIELD, OP_AND, 0, 0 },
	{ "ubfiz", FORM_PLACE_FIELD, OP_AND, 0, 0 },
	{ "sbfiz", FORM_PLACE_FIELD, OP_RESHAPE, 0, 0 },
	{ "adc", FORM_BINARY, OP_FROM_FLAGS, 0, 0 },
	{ "adcs", FORM_BINARY, OP_FROM_FLAGS, SETS_FLAGS, 0 },
	{ "sbc", FORM_BINARY, OP_FROM_FLAGS, 0, 0 },
	{ "sbcs", FORM_BINARY, OP_FROM_FLAGS, SETS_FLAGS, 0 },
	{ "ngc", FORM_NEGATE, OP_FROM_FLAGS, 0, 0 },
	{ "ngcs", FORM_NEGATE, OP_FROM_FLAGS, SETS_FLAGS, 0 },
	{ "cmp", FORM_COMPARE, OP_COMPARE, SETS_FLAGS, 0 },
	{ "cmn", FORM_COMPARE, OP_COMPARE, NEGATES | SETS_FLAGS, 0 },
	{ "tst", FORM_COMPARE, OP_TEST, SETS_FLAGS, 0 },
	{ "ccmp", FORM_COMPARE, OP_COMPARE_IF, SETS_FLAGS, 0 },
	{ "ccmn", FORM_COMPARE, OP_COMPARE_IF, NEGATES | SETS_FLAGS, 0 },
	{ "cbz", FORM_ZERO_BRANCH, OP_TEST, 0, 0 },
	{ "cbnz", FORM_ZERO_BRANCH, OP_TEST, IF_NOT_ZERO, 0 },
	{ "tbz", FORM_BIT_BRANCH, OP_TEST, 0, 0 },
	{ "tbnz", FORM_BIT_BRANCH, OP_TEST, IF_NOT_ZERO, 0 },
	{ "csel", FORM_CHOOSE, OP_CHOOSE, 0, 0 },
	{ "csinc", FORM_CHOOSE, OP_CHOOSE, INCREMENTS, 0 },
	{ "csinv", FORM_CHOOSE, OP_CHOOSE, INVERTS, 0 },
	{ "csneg", FORM_CHOOSE, OP_CHOOSE, NEGATES, 0 },
	{ "cinc", FORM_CHOOSE_ONE, OP_CHOOSE, INCREMENTS, 0 },
	{ "cinv", FORM_CHOOSE_ONE, OP_CHOOSE, INVERTS, 0 },
	{ "cneg", FORM_CHOOSE_ONE, OP_CHOOSE, NEGATES, 0 },
	{ "cset", FORM_SET, OP_FROM_FLAGS, 0, 0 },
	{ "csetm", FORM_SET, OP_CHOOSE, 0, 0 },
};

struct operand arm64_register(arm64_reg reg)
{
	if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30)
		return register_operand((uint8_t)(reg - ARM64_REG_W0), 4);
	if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28)
		return register_operand((uint8_t)(reg - ARM64_REG_X0), 8);
	if (reg == ARM64_REG_X29 || reg == ARM64_REG_X30)
		return register_operand(reg == ARM64_REG_X29 ? ARM64_FP : ARM64_LR, 8);
	if (reg == ARM64_REG_SP || reg == ARM64_REG_WSP)
		return register_operand(ARM64_SP, reg == ARM64_REG_SP ? 8 : 4);
	if (reg == ARM64_REG_XZR || reg == ARM64_REG_WZR)
		return constant_operand(0, reg == ARM64_REG_XZR ? 8 : 4);
	return no_operand();
}

uint8_t arm64_flags(uint64_t nzcv)
{
	return (uint8_t)((nzcv & 8 ? FLAG_NEGATIVE : 0) | (nzcv & 4 ? FLAG_ZERO : 0) |
			 (nzcv & 2 ? 0 : FLAG_BORROW) | (nzcv & 1 ? FLAG_OVERFLOW : 0));
}

static uint8_t condition_of(arm64_cc code)
{
	static const uint8_t conditions[] = {
		[ARM64_CC_EQ] = CC_EQUAL,
		[ARM64_CC_NE] = CC_NOT_EQUAL,
		[ARM64_CC_HS] = CC_ABOVE_OR_EQUAL,
		[ARM64_CC_LO] = CC_BELOW,
		[ARM64_CC_MI] = CC_NEGATIVE,
		[ARM64_CC_PL] = CC_NOT_NEGATIVE,
		[ARM64_CC_VS] = CC_OVERFLOW,
		[ARM64_CC_VC] = CC_NO_OVERFLOW,
		[ARM64_CC_HI] = CC_ABOVE,
		[ARM64_CC_LS] = CC_BELOW_OR_EQUAL,
		[ARM64_CC_GE] = CC_GREATER_OR_EQUAL,
		[ARM64_CC_LT] = CC_LESS,
		[ARM64_CC_GT] = CC_GREATER,
		[ARM64_CC_LE] = CC_LESS_OR_EQUAL,
	};

	return code >= ARM64_CC_EQ && code <= ARM64_CC_LE ? conditions[code] : NO_CONDITION;
}

/* With its extension and its shift. */
static struct operand operand_of(const cs_arm64_op *given)
{
	unsigned int count = given->shift.type ? given->shift.value % 64 : 0;

	if (given->type == ARM64_OP_IMM)
		return constant_operand((int64_t)((uint64_t)given->imm << count), 8);

	struct operand operand =
		given->type == ARM64_OP_REG ? arm64_register(given->reg) : no_operand();

	if (operand.kind != OPERAND_REGISTER || (!given->ext && !count))
		return operand;
	if (given->shift.type == ARM64_SFT_ROR)
		return no_operand();
	operand.kind = OPERAND_DERIVED;
	operand.is_signed = given->ext >= ARM64_EXT_SXTB || given->shift.type == ARM64_SFT_ASR;
	operand.shift = (int8_t)(given->shift.type == ARM64_SFT_LSL ? (int)count : -(int)count);
	if (given->ext)
		operand.bytes = (uint8_t)MIN(operand.bytes, BIT((given->ext - ARM64_EXT_UXTB) % 4));
	return operand;
}

static struct operand twisted(struct operand operand, uint8_t twist)
{
	uint64_t step = twist & INCREMENTS ? 1 : 0, number = (uint64_t)operand.number;

	if (!(twist & NEGATES) || !operand.kind)
		return operand;
	if (operand.kind == OPERAND_CONSTANT) {
		operand.number = (int64_t)((twist & INVERTS ? ~number : number) + step);
		return operand;
	}
	operand.kind = OPERAND_DERIVED;
	operand.is_inverted = twist & INVERTS;
	operand.number = (int64_t)step;
	return operand;
}

/* `cmn x0, #22` sets the flags of a comparison with -22. That fails for 0 and for the least
 * number, which have no opposite, and so for a register. */
static void read_comparison(const struct mnemonic *mnemonic, const struct operand *operands,
			    struct effect *effect)
{
	bool is_exact = !(mnemonic->twist & NEGATES) ||
			(operands[1].kind == OPERAND_CONSTANT && operands[1].number);

	effect->left = operands[0];
	effect->from = is_exact ? twisted(operands[1], mnemonic->twist) : no_operand();
	effect->other_flags =
		effect->operation == OP_COMPARE_IF ? arm64_flags((uint64_t)operands[2].number) : 0;
}

static void read_field(const struct mnemonic *mnemonic, const struct operand *operands,
		       struct effect *effect)
{
	unsigned int first = (unsigned int)operands[2].number % 64;
	unsigned int width = (unsigned int)operands[3].number;
	bool is_placed = mnemonic->form == FORM_PLACE_FIELD;
	struct operand shifted = operands[1];

	effect->left = operands[1];
	if (shifted.kind != OPERAND_REGISTER) {
		effect->operation = OP_OTHER;
		return;
	}
	shifted.kind = OPERAND_DERIVED;
	shifted.shift = (int8_t)(is_placed ? (int)first : -(int)first);
	if (mnemonic->operation == OP_AND) {
		effect->left = shifted;
		effect->from = constant_operand(
			(int64_t)(bit_field(UINT64_MAX, 0, width) << (is_placed ? first : 0)), 8);
	} else if (width == 8 || width == 16 || width == 32) {
		shifted.bytes = (uint8_t)(width / 8);
		shifted.is_signed = true;
		effect->operation = OP_MOVE;
		effect->left = no_operand();
		effect->from = shifted;
	}
}

static void read_insertion(const cs_arm64_op *given, struct effect *effect)
{
	effect->left = effect->to;
	effect->from = operand_of(given);
	if (!given->imm) {
		effect->operation = OP_AND;
		effect->from.number = (int64_t) ~(0xffffULL << given->shift.value % 64);
	}
}

static void read_branch(const struct mnemonic *mnemonic, const struct operand *operands,
			struct effect *effect)
{
	effect->left = effect->from = operands[0];
	effect->condition = mnemonic->twist & IF_NOT_ZERO ? CC_NOT_EQUAL : CC_EQUAL;
	if (mnemonic->form != FORM_BIT_BRANCH)
		return;
	/* A test of the sign bit is how `< 0` is compiled. */
	if (operands[1].number == operands[0].bytes * 8 - 1)
		effect->condition = mnemonic->twist & IF_NOT_ZERO ? CC_NEGATIVE : CC_NOT_NEGATIVE;
	else
		effect->from = constant_operand((int64_t)(1ULL << (operands[1].number & 63)), 8);
}

static void read_inputs(const struct mnemonic *mnemonic, const cs_arm64_op *given,
			struct effect *effect)
{
	const struct operand operands[] = { operand_of(given), operand_of(given + 1),
					    operand_of(given + 2), operand_of(given + 3) };

	switch ((enum mnemonic_form)mnemonic->form) {
	case FORM_MOVE:
		effect->from = twisted(operands[1], mnemonic->twist);
		effect->from.bytes = mnemonic->bytes ? mnemonic->bytes : effect->from.bytes;
		break;
	case FORM_BINARY:
		effect->left = operands[1];
		effect->from = twisted(operands[2], mnemonic->twist);
		break;
	case FORM_NEGATE:
		effect->left = constant_operand(0, effect->to.bytes);
		effect->from = operands[1];
		break;
	case FORM_UNARY:
		effect->left = operands[1];
		break;
	case FORM_COMPARE:
		read_comparison(mnemonic, operands, effect);
		break;
	case FORM_ZERO_BRANCH:
	case FORM_BIT_BRANCH:
		read_branch(mnemonic, operands, effect);
		break;
	case FORM_CHOOSE:
		effect->from = operands[1];
		effect->left = twisted(operands[2], mnemonic->twist);
		break;
	case FORM_CHOOSE_ONE:
		effect->from = twisted(operands[1], mnemonic->twist);
		effect->left = operands[1];
		break;
	case FORM_SET:
		effect->from = constant_operand(effect->operation == OP_CHOOSE ? -1 : 1, 8);
		effect->left = constant_operand(0, 8);
		break;
	case FORM_INSERT:
		read_insertion(given + 1, effect);
		break;
	case FORM_EXTRACT_FIELD:
	case FORM_PLACE_FIELD:
		read_field(mnemonic, operands, effect);
		break;
	}
}

static void see_through_idioms(struct effect *effect)
{
	bool is_rotated =
		effect->operation >= OP_ADD && effect->operation < OP_RESHAPE && !effect->from.kind;

	if (effect->operation == OP_OR && effect->left.kind == OPERAND_CONSTANT) {
		effect->operation = OP_MOVE;
		effect->left = no_operand();
	} else if (effect->to.kind == OPERAND_CONSTANT && !effect_compares(effect)) {
		/* To the zero register, as in `bics wzr, w0, w1`. */
		effect->operation = (uint8_t)effect_comparison(effect);
		effect->to = effect->operation ? effect->left : no_operand();
	} else if (is_rotated) {
		effect->operation = OP_OTHER;
	}
}

static bool read_by_mnemonic(const struct disassembly *insn, struct effect *effect)
{
	const struct mnemonic *mnemonic = mnemonics;

	while (mnemonic < mnemonics + ARRAY_SIZE(mnemonics) &&
	       !text_equal(mnemonic->name, insn->name))
		mnemonic++;
	effect->to = operand_of(insn->detail.operands);
	if (mnemonic == mnemonics + ARRAY_SIZE(mnemonics) || !effect->to.kind) {
		effect->to = no_operand();
		return false;
	}
	effect->operation = mnemonic->operation;
	effect->sets_flags = mnemonic->twist & SETS_FLAGS;
	effect->clobbers = effect_compares(effect) ? 0 : arm64_bit_of(effect->to);
	read_inputs(mnemonic, insn->detail.operands, effect);
	see_through_idioms(effect);
	return true;
}

/* Linux keeps `current` in sp_el0, and the CPU's offset in tpidr_el1, or tpidr_el2 under VHE.
 * A program's thread pointer is in tpidr_el0. */
static void read_system_register(uint32_t word, struct effect *effect)
{
	uint32_t which = word & ~31U;

	if (which == 0xd5384100)
		effect->from.kind = OPERAND_CURRENT_TASK;
	else if (which == 0xd538d080 || which == 0xd53cd040)
		effect->from.kind = OPERAND_CPU_OFFSET;
	else if (which == 0xd53bd040)
		effect->from.kind = OPERAND_THREAD_POINTER;
	else
		return;
	effect->from.bytes = 8;
	effect->operation = OP_MOVE;
}

static bool is_one_of(const char *name, const char *const *names)
{
	while (*names && !text_equal(name, *names))
		names++;
	return *names;
}

/* Whatever else has a general register first writes it. */
static void read_other(const struct disassembly *insn, uint32_t word, struct effect *effect)
{
	static const char *const calls[] = { "bl", "blr", "svc", "hvc", "smc", NULL };
	static const char *const jumps[] = { "br", "ret", NULL };
	static const char *const comparisons[] = { "fcmp", "fcmpe", "fccmp", "fccmpe", NULL };
	struct operand first = operand_of(insn->detail.operands);

	if (is_one_of(insn->name, calls)) {
		effect->clobbers = arm64_arch.caller_saved;
		effect->sets_flags = true;
	}
	if (is_one_of(insn->name, calls) || is_one_of(insn->name, jumps)) {
		effect->from = first;
		return;
	}
	effect->sets_flags = insn->detail.update_flags || is_one_of(insn->name, comparisons) ||
			     (word & ~31U) == 0xd51b4200; /* msr nzcv */
	if (first.kind == OPERAND_REGISTER && !text_equal(insn->name, "msr")) {
		effect->to = first;
		effect->clobbers = arm64_bit_of(first);
		read_system_register(word, effect);
	}
}

/* The Arm ARM's group "Loads and Stores". */
static bool may_transfer(uint32_t word)
{
	return (word & 0x0a000000) == 0x08000000;
}

bool arm64_effect(const uint8_t *bytes, size_t size, uint64_t addr, struct effect *effect)
{
	struct arm64_extension extension;
	struct disassembly insn;
	uint32_t word;

	if (!arm64_word(bytes, size, &word))
		return false;
	if (arm64_extension(word, addr, &extension)) {
		*effect = extension.effect;
		return true;
	}
	if (!arm64_disassemble(word, addr, &insn))
		return false;
	if (may_transfer(word))
		return text_starts(insn.name, "prf") || arm64_transfer(&insn, effect);
	effect->condition = condition_of(insn.detail.cc);
	if (!read_by_mnemonic(&insn, effect))
		read_other(&insn, word, effect);
	return true;
}
