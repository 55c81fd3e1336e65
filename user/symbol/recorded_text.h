// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The bytes of code that a recording carries. A zeroed one is empty. */
#ifndef BRANCHSNOOP_SYMBOL_RECORDED_TEXT_H
#define BRANCHSNOOP_SYMBOL_RECORDED_TEXT_H

#include "base/arena.h"
#include "base/map.h"
#include "symbol/site.h"

enum {
	TEXT_BLOCK_SIZE = 256
};

struct recorded_text {
	struct map blocks; /* by image and offset */
	struct arena bytes;
};

void recorded_text_add(struct recorded_text *text, struct code_address at, const uint8_t *bytes,
		       size_t size);

/* Returns how many of the @size bytes it has. */
size_t recorded_text_read(const struct recorded_text *text, struct code_address at, uint8_t *bytes,
			  size_t size);

void recorded_text_free(struct recorded_text *text);

#endif
