// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An address as a person reads it. What is not known is NULL or 0. */
#ifndef BRANCHSNOOP_MODEL_LOCATION_H
#define BRANCHSNOOP_MODEL_LOCATION_H

#include <stdbool.h>
#include <stdint.h>

/* Stands in for the address of a place that a file gives only by name. No CPU has such addresses.
 */
#define MADE_UP_ADDRESS (1ULL << 62)

static inline bool is_made_up_address(uint64_t addr)
{
	return addr >> 62 == MADE_UP_ADDRESS >> 62;
}

struct location {
	uint64_t addr;
	bool has_addr;
	const char *symbol;
	uint64_t offset; /* from the symbol's start */
	const char *module; /* "kernel", a module's name, "bpf", or a program's path */
};

#endif
