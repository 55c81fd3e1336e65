// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Bit fields of hardware registers and records. */
#ifndef BRANCHSNOOP_BASE_BITS_H
#define BRANCHSNOOP_BASE_BITS_H

#include <stdint.h>

#define BIT(n) (1U << (n))

/* The @width bits of @value from bit @shift up. @width is 0 to 64. */
static inline uint64_t bit_field(uint64_t value, unsigned int shift, unsigned int width)
{
	return width ? value >> shift & UINT64_MAX >> (64 - width) : 0;
}

/* The low @width bits of @value, with the highest of them copied upwards. @width is 1 to 64. */
static inline uint64_t sign_extend(uint64_t value, unsigned int width)
{
	uint64_t sign = 1ULL << (width - 1) % 64;

	return (bit_field(value, 0, width) ^ sign) - sign;
}

#endif
