// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What an x86-64 instruction does to data, as far as following a value takes. */
#ifndef BRANCHSNOOP_DECODE_EFFECT_H
#define BRANCHSNOOP_DECODE_EFFECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* By their numbers in the encoding. */
enum {
	REGISTER_RAX = 0,
	REGISTER_RCX = 1,
	REGISTER_RSP = 4,
	REGISTER_RBP = 5,
	REGISTER_COUNT = 16,
	CALLER_SAVED = 0x0fc7,
	NO_CONDITION = 0xff,
};

enum operation {
	OP_OTHER, /* writes `clobbers`, and `to` if that is in memory */
	OP_MOVE, /* with zero extension */
	OP_MOVE_SIGNED,
	OP_ADDRESS,
	OP_PUSH,
	OP_POP,
	OP_LEAVE,
	OP_COMPARE,
	OP_TEST,
	OP_CHOOSE, /* cmov */
	OP_FROM_FLAGS, /* setcc, sbb, adc */
	/* From here on, `to` is an input too. */
	OP_ADD,
	OP_SUBTRACT,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_RESHAPE, /* neg, not, shifts and the like */
};

enum operand_kind {
	OPERAND_NONE, /* or one that we do not follow */
	OPERAND_REGISTER,
	OPERAND_CONSTANT,
	OPERAND_MEMORY,
};

struct operand {
	int64_t number; /* a constant, or a displacement */
	uint8_t kind; /* enum operand_kind */
	uint8_t reg; /* or the base; NO_REGISTER if there is none */
	uint8_t bytes;
	bool is_indexed;
};

struct effect {
	struct operand to, from; /* a comparison's first and second */
	uint16_t clobbers; /* a bit for each register that is written */
	uint8_t operation; /* enum operation */
	uint8_t condition; /* of jcc, cmov or setcc, as encoded; or NO_CONDITION */
	bool sets_flags;
};

bool effect_decode(const uint8_t *bytes, size_t size, struct effect *effect);

/* Whether @condition holds after the OP_COMPARE or OP_TEST of @a and @b, which have @bytes. */
bool condition_holds(uint8_t condition, enum operation operation, uint64_t a, uint64_t b,
		     unsigned int bytes);

#endif
