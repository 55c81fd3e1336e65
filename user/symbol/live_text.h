// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The running kernel's code, kept as it was first read. A zeroed one has no way to read. */
#ifndef BRANCHSNOOP_SYMBOL_LIVE_TEXT_H
#define BRANCHSNOOP_SYMBOL_LIVE_TEXT_H

#include "base/arena.h"
#include "base/map.h"
#include "symbol/machine.h"

struct live_text {
	code_reader_fn *read;
	void *context;
	struct map chunks; /* by image and address, since addresses are used again */
	struct arena bytes;
};

/* Returns how many of the @size bytes it could copy. */
size_t live_text_read(struct live_text *text, struct code_address at, uint8_t *bytes, size_t size);
void live_text_free(struct live_text *text);

#endif
