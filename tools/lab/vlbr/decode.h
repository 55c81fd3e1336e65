// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tells what kind of branch an x86-64 instruction is. */
#ifndef VLBR_DECODE_H
#define VLBR_DECODE_H

#include <stddef.h>
#include <stdint.h>

#include "vlbr.h"

struct branch {
	enum vlbr_kind kind;
	int32_t offset; /* of a direct branch's target from the next instruction */
};

struct branch decode_branch(const uint8_t *code, size_t size);

#endif
