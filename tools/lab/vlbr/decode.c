// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode.h"

#include <stdbool.h>
#include <string.h>

/* REX, branch hints and notrack, operand and address size, bnd and rep. */
static bool is_prefix(uint8_t byte)
{
	return (byte & 0xf0) == 0x40 || byte == 0x2e || byte == 0x3e || byte == 0x66 ||
	       byte == 0x67 || byte == 0xf2 || byte == 0xf3;
}

static enum vlbr_kind kind_with_offset8(uint8_t opcode)
{
	if ((opcode & 0xf0) == 0x70 || (opcode >= 0xe0 && opcode <= 0xe3)) /* jcc, loop, jrcxz */
		return VLBR_JCC;
	return opcode == 0xeb ? VLBR_REL_JMP : VLBR_NONE;
}

static enum vlbr_kind kind_with_offset32(uint8_t opcode, uint8_t second)
{
	if (opcode == 0xe8)
		return VLBR_REL_CALL;
	if (opcode == 0xe9)
		return VLBR_REL_JMP;
	return opcode == 0x0f && (second & 0xf0) == 0x80 ? VLBR_JCC : VLBR_NONE;
}

static enum vlbr_kind kind_without_offset(uint8_t opcode, uint8_t second)
{
	int operation = second >> 3 & 7; /* the reg field of ModRM */

	switch (opcode) {
	case 0xc2:
	case 0xc3:
		return VLBR_RET;
	case 0xff:
		if (operation == 2)
			return VLBR_IND_CALL;
		return operation == 4 ? VLBR_IND_JMP : VLBR_NONE;
	case 0xcc: /* int3 */
	case 0xcd: /* int */
	case 0xcf: /* iret */
		return VLBR_FAR;
	case 0x0f: /* syscall, sysret */
		return second == 0x05 || second == 0x07 ? VLBR_FAR : VLBR_NONE;
	default:
		return VLBR_NONE;
	}
}

struct branch decode_branch(const uint8_t *code, size_t size)
{
	struct branch branch = { VLBR_NONE, 0 };
	uint8_t second;

	if (!size)
		return branch;
	for (; size > 1 && is_prefix(*code); size--)
		code++;
	second = size > 1 ? code[1] : 0;
	branch.kind = kind_with_offset8(*code);
	if (branch.kind != VLBR_NONE) {
		branch.offset = second < 0x80 ? second : second - 0x100;
		return branch;
	}
	if (size > sizeof(branch.offset))
		branch.kind = kind_with_offset32(*code, second);
	if (branch.kind != VLBR_NONE)
		memcpy(&branch.offset, code + size - sizeof(branch.offset), sizeof(branch.offset));
	else
		branch.kind = kind_without_offset(*code, second);
	return branch;
}
