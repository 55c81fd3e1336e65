// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/effect.h"

#include <Zydis/Zydis.h>

#include "base/bits.h"
#include "base/macros.h"
#include "decode/insn.h"

static uint8_t register_number(ZydisRegister reg)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64
		       ? (uint8_t)ZydisRegisterGetId(whole)
		       : NO_REGISTER;
}

static bool is_low_part(ZydisRegister reg)
{
	return register_number(reg) != NO_REGISTER &&
	       (reg < ZYDIS_REGISTER_AH || reg > ZYDIS_REGISTER_BH);
}

static struct operand operand_from(const ZydisDecodedOperand *given)
{
	struct operand operand = { .reg = NO_REGISTER, .bytes = (uint8_t)(given->size / 8) };

	if (given->type == ZYDIS_OPERAND_TYPE_REGISTER && is_low_part(given->reg.value)) {
		operand.kind = OPERAND_REGISTER;
		operand.reg = register_number(given->reg.value);
	} else if (given->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		operand.kind = OPERAND_CONSTANT;
		operand.number = given->imm.value.s;
	} else if (given->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		operand.kind = OPERAND_MEMORY;
		operand.number = given->mem.disp.value;
		operand.is_indexed = given->mem.index != ZYDIS_REGISTER_NONE;
		if (given->mem.segment != ZYDIS_REGISTER_GS)
			operand.reg = register_number(given->mem.base);
	}
	return operand;
}

static enum operation operation_of(const ZydisDecodedInstruction *insn)
{
	static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
		[ZYDIS_MNEMONIC_MOV] = OP_MOVE,		 [ZYDIS_MNEMONIC_MOVZX] = OP_MOVE,
		[ZYDIS_MNEMONIC_MOVSX] = OP_MOVE_SIGNED, [ZYDIS_MNEMONIC_MOVSXD] = OP_MOVE_SIGNED,
		[ZYDIS_MNEMONIC_CDQE] = OP_MOVE_SIGNED,	 [ZYDIS_MNEMONIC_CWDE] = OP_MOVE_SIGNED,
		[ZYDIS_MNEMONIC_LEA] = OP_ADDRESS,	 [ZYDIS_MNEMONIC_PUSH] = OP_PUSH,
		[ZYDIS_MNEMONIC_POP] = OP_POP,		 [ZYDIS_MNEMONIC_LEAVE] = OP_LEAVE,
		[ZYDIS_MNEMONIC_PUSHFQ] = OP_PUSH,	 [ZYDIS_MNEMONIC_POPFQ] = OP_POP,
		[ZYDIS_MNEMONIC_CMP] = OP_COMPARE,	 [ZYDIS_MNEMONIC_TEST] = OP_TEST,
		[ZYDIS_MNEMONIC_SBB] = OP_FROM_FLAGS,	 [ZYDIS_MNEMONIC_ADC] = OP_FROM_FLAGS,
		[ZYDIS_MNEMONIC_ADD] = OP_ADD,		 [ZYDIS_MNEMONIC_SUB] = OP_SUBTRACT,
		[ZYDIS_MNEMONIC_AND] = OP_AND,		 [ZYDIS_MNEMONIC_OR] = OP_OR,
		[ZYDIS_MNEMONIC_XOR] = OP_XOR,		 [ZYDIS_MNEMONIC_NEG] = OP_RESHAPE,
		[ZYDIS_MNEMONIC_NOT] = OP_RESHAPE,	 [ZYDIS_MNEMONIC_SHL] = OP_RESHAPE,
		[ZYDIS_MNEMONIC_SHR] = OP_RESHAPE,	 [ZYDIS_MNEMONIC_SAR] = OP_RESHAPE,
		[ZYDIS_MNEMONIC_INC] = OP_RESHAPE,	 [ZYDIS_MNEMONIC_DEC] = OP_RESHAPE,
	};

	if (insn->meta.category == ZYDIS_CATEGORY_CMOV)
		return OP_CHOOSE;
	return insn->meta.category == ZYDIS_CATEGORY_SETCC ? OP_FROM_FLAGS
							   : operations[insn->mnemonic];
}

static uint8_t condition_of(const ZydisDecodedInstruction *insn)
{
	enum {
		FIRST_LOOP_OPCODE = 0xe0
	};
	ZydisInstructionCategory category = insn->meta.category;
	bool has_one = category == ZYDIS_CATEGORY_CMOV || category == ZYDIS_CATEGORY_SETCC ||
		       (category == ZYDIS_CATEGORY_COND_BR && insn->opcode < FIRST_LOOP_OPCODE);

	return has_one ? insn->opcode & 0xf : NO_CONDITION;
}

static uint16_t clobbers_of(const ZydisDecodedInstruction *insn,
			    const ZydisDecodedOperand *operands)
{
	unsigned int clobbers = 0;

	for (size_t i = 0; i < insn->operand_count; i++)
		if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
		    register_number(operands[i].reg.value) != NO_REGISTER)
			clobbers |= BIT(register_number(operands[i].reg.value) % REGISTER_COUNT);
	if (insn->meta.category == ZYDIS_CATEGORY_CALL)
		return CALLER_SAVED;
	return insn->meta.category == ZYDIS_CATEGORY_RET ? 0 : (uint16_t)clobbers;
}

/* `xor eax, eax` and `or eax, -1` load a constant. */
static void see_through_idioms(struct effect *effect)
{
	bool is_with_itself = effect->from.kind == OPERAND_REGISTER &&
			      effect->to.kind == OPERAND_REGISTER &&
			      effect->from.reg == effect->to.reg;

	if (is_with_itself && (effect->operation == OP_XOR || effect->operation == OP_SUBTRACT)) {
		effect->operation = OP_MOVE;
		effect->from = (struct operand){ .kind = OPERAND_CONSTANT, .reg = NO_REGISTER };
	} else if (effect->operation == OP_OR && effect->from.kind == OPERAND_CONSTANT &&
		   effect->from.number == -1) {
		effect->operation = OP_MOVE;
	}
}

bool effect_decode(const uint8_t *bytes, size_t size, struct effect *effect)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &insn, operands)))
		return false;

	const ZydisAccessedFlags *flags = insn.cpu_flags;
	enum operation operation = operation_of(&insn);
	size_t count =
		operation == OP_MOVE_SIGNED ? insn.operand_count : insn.operand_count_visible;

	*effect = (struct effect){
		.clobbers = clobbers_of(&insn, operands),
		.operation = (uint8_t)operation,
		.condition = condition_of(&insn),
		.sets_flags = insn.meta.category == ZYDIS_CATEGORY_CALL ||
			      (flags &&
			       (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) &
				       (ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF)),
	};
	if (count && insn.mnemonic != ZYDIS_MNEMONIC_NOP) {
		bool is_source = operation == OP_PUSH ||
				 (operation == OP_OTHER &&
				  !(operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE));

		*(is_source ? &effect->from : &effect->to) = operand_from(operands);
		if (count > 1 && !is_source)
			effect->from = operand_from(&operands[1]);
	}
	see_through_idioms(effect);
	return true;
}

bool condition_holds(uint8_t condition, enum operation operation, uint64_t a, uint64_t b,
		     unsigned int bytes)
{
	unsigned int bits = bytes * 8;
	bool is_test = operation == OP_TEST;
	uint64_t result = bit_field(is_test ? a & b : a - b, 0, bits);
	bool sign = (int64_t)sign_extend(result, bits) < 0, zero = !result;
	bool carry = !is_test && bit_field(a, 0, bits) < bit_field(b, 0, bits);
	bool less = is_test ? sign : (int64_t)sign_extend(a, bits) < (int64_t)sign_extend(b, bits);
	const bool even_conditions[] = { less != sign, carry,
					 zero,	       carry || zero,
					 sign,	       !__builtin_parity(result & 0xff),
					 less,	       less || zero };

	return even_conditions[condition >> 1] != (condition & 1);
}
