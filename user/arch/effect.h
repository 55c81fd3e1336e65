// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What an instruction does to data, as far as following a value takes, in one form for every
 * instruction set. */
#ifndef BRANCHSNOOP_ARCH_EFFECT_H
#define BRANCHSNOOP_ARCH_EFFECT_H

#include "arch/arch.h"
#include "arch/condition_code.h"

enum operation {
	OP_OTHER, /* writes `clobbers`, and `to` if that is in memory */
	OP_MOVE, /* to = from, with zero extension */
	OP_MOVE_SIGNED,
	OP_ADDRESS, /* to = the address of from */
	OP_PUSH,
	OP_POP,
	OP_LEAVE,
	/* From here on, `left` is an input too. */
	OP_COMPARE, /* the flags of left - from */
	OP_TEST, /* the flags of left & from */
	OP_TEST_BIT, /* CC_BELOW holds if bit `from` of left is set: x86's bt */
	OP_COMPARE_IF, /* OP_COMPARE if `condition` holds, and else `other_flags`: arm64's ccmp */
	OP_CHOOSE, /* to = condition ? from : left */
	OP_FROM_FLAGS, /* to = condition ? 1 : 0; without a condition, it adds or takes a carry */
	/* From here on, to = left OP from. */
	OP_ADD,
	OP_SUBTRACT,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_SHIFT_RIGHT_SIGNED,
	OP_INSERT, /* from replaces the aligned 16 bits in which its own lie: arm64's movk */
	OP_MULTIPLY,
	OP_RESHAPE, /* any other function of left and perhaps from, such as a rotation */
};

enum operand_kind {
	OPERAND_NONE, /* or one that we do not follow */
	OPERAND_REGISTER, /* the low `bytes` of reg */
	OPERAND_CONSTANT, /* number. A pc-relative address is made absolute */
	OPERAND_MEMORY, /* `bytes` at reg + index * scale + number */
	OPERAND_DERIVED, /* a function of reg, such as x86's ah or arm64's "w1, sxtw #3" */
	OPERAND_CURRENT_TASK, /* the kernel's `current`, where a system register holds it */
	OPERAND_CPU_OFFSET, /* the same for what is added to a per-CPU variable's address */
	OPERAND_THREAD_POINTER, /* and for what is added to a thread-local one's */
};

struct operand {
	int64_t number;
	uint8_t kind; /* enum operand_kind */
	uint8_t reg; /* NO_REGISTER if there is none; an address is then absolute */
	uint8_t bytes;
	/* In memory. Only the low @index_bytes of the index count, extended as @is_signed says. */
	uint8_t index, index_bytes;
	uint8_t scale; /* 0 if there is no index */
	bool is_per_cpu; /* a segment's base is added: the CPU's, or in user space the thread's */
	/* Derived: the low @bytes are extended, shifted, perhaps inverted, and @number is added. */
	bool is_signed, is_inverted;
	int8_t shift; /* to the left; a negative one is to the right */
};

/* Writing 4 bytes of a register clears the rest of it. */
struct effect {
	/* A comparison writes nothing. Its @to repeats @left, and gives the width. */
	struct operand to, left, from;
	uint32_t clobbers; /* a bit for each register that is written */
	uint8_t operation; /* enum operation */
	uint8_t condition; /* enum condition_code, of a branch, a select or an OP_COMPARE_IF */
	uint8_t other_flags; /* enum flag */
	int8_t borrow; /* of such an OP_FROM_FLAGS: 1 or -1 if to = left +- (from + CC_BELOW) */
	bool sets_flags;
	/* A load or store may do more. effect_parts() spells that out. */
	bool is_pair; /* @second is moved too, from or to the bytes that come next in memory */
	struct operand second;
	int16_t base_step; /* is then added to the address's register */
};

enum {
	MOST_EFFECT_PARTS = 3
};

/* Decodes the first of the @size @bytes that lie at @addr. Returns false if they are no
 * instruction, or @arch has no effects; @effect then may write every register. */
bool effect_decode(const struct arch *arch, const uint8_t *bytes, size_t size, uint64_t addr,
		   struct effect *effect);

/* Splits @effect into those that write one place each, and returns how many. They are done at
 * once, so each reads what was there before any of them. Most instructions have one. */
size_t effect_parts(const struct effect *effect, struct effect parts[MOST_EFFECT_PARTS]);

/* The value of the OPERAND_DERIVED @operand, when its register holds @value. */
uint64_t operand_derive(const struct operand *operand, uint64_t value);

/* Works out an operation from OP_ADD on, on operands of @bytes. False for OP_RESHAPE. */
bool operation_compute(enum operation operation, uint64_t left, uint64_t from, unsigned int bytes,
		       uint64_t *result);

/* The enum flag after the OP_COMPARE, OP_TEST or OP_TEST_BIT of operands of @bytes. */
uint8_t flags_after(const struct arch *arch, enum operation operation, uint64_t left, uint64_t from,
		    unsigned int bytes);

static inline bool effect_compares(const struct effect *effect)
{
	return effect->operation >= OP_COMPARE && effect->operation <= OP_COMPARE_IF;
}

/* A branch that makes a test of its own, and neither reads nor writes the flags: cbz or tbz. */
static inline bool effect_tests_itself(const struct effect *effect)
{
	return effect_compares(effect) && !effect->sets_flags;
}

/* True for an arithmetic shift that leaves only the sign, which is a select of -1 or 0. */
static inline bool effect_spreads_sign(const struct effect *effect)
{
	return effect->operation == OP_SHIFT_RIGHT_SIGNED &&
	       effect->from.kind == OPERAND_CONSTANT &&
	       effect->from.number == effect->to.bytes * 8 - 1;
}

/* The comparison of `left` and `from` that gives the same flags as @effect, or OP_OTHER. */
static inline enum operation effect_comparison(const struct effect *effect)
{
	if (effect_compares(effect))
		return effect->operation;
	if (effect->sets_flags && effect->operation == OP_SUBTRACT)
		return OP_COMPARE;
	return effect->sets_flags && effect->operation == OP_AND ? OP_TEST : OP_OTHER;
}

/* The operand in memory that @effect reads; or NULL. */
static inline const struct operand *effect_memory_input(const struct effect *effect)
{
	if (effect->from.kind == OPERAND_MEMORY && effect->operation != OP_ADDRESS)
		return &effect->from;
	return effect->left.kind == OPERAND_MEMORY ? &effect->left : NULL;
}

/* A bit for each register that @operand is made of, or that makes its address. */
static inline uint32_t operand_registers(const struct operand *operand)
{
	return (operand->kind && operand->reg != NO_REGISTER ? 1U << operand->reg : 0) |
	       (operand->scale && operand->index != NO_REGISTER ? 1U << operand->index : 0);
}

static inline struct operand no_operand(void)
{
	return (struct operand){ .reg = NO_REGISTER, .index = NO_REGISTER };
}

static inline struct operand register_operand(uint8_t reg, uint8_t bytes)
{
	return (struct operand){
		.kind = OPERAND_REGISTER, .reg = reg, .bytes = bytes, .index = NO_REGISTER
	};
}

static inline struct operand constant_operand(int64_t number, uint8_t bytes)
{
	return (struct operand){ number, OPERAND_CONSTANT, NO_REGISTER, bytes,
				 .index = NO_REGISTER };
}

static inline struct effect no_effect(void)
{
	return (struct effect){ no_operand(), no_operand(), no_operand(),
				.condition = NO_CONDITION };
}

#endif
