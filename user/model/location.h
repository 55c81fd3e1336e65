// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An address as a person reads it. What is not known is NULL or 0. */
#ifndef BRANCHSNOOP_MODEL_LOCATION_H
#define BRANCHSNOOP_MODEL_LOCATION_H

#include <stdint.h>

struct location {
	uint64_t addr;
	const char *symbol;
	uint64_t offset; /* from the symbol's start */
	const char *module; /* "kernel", a module's name, "bpf", or a program's path */
};

#endif
