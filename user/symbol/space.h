// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An address space: which image lies at which addresses. A zeroed one is empty. */
#ifndef BRANCHSNOOP_SYMBOL_SPACE_H
#define BRANCHSNOOP_SYMBOL_SPACE_H

#include "symbol/image.h"

struct mapping {
	uint64_t start, end;
	uint64_t base; /* the address of the image's offset 0 */
	struct image *image;
};

struct space {
	VEC(struct mapping) mappings;
};

/* Maps the stretches of @image that hold functions. Call space_settle() after the last. */
void space_add_image(struct space *space, struct image *image, uint64_t base);

/* Sorts the mappings, and ends each where the next begins at the latest. */
void space_settle(struct space *space);

/* Adds @mapping to a settled space, in place of whatever lay at its addresses. */
void space_replace(struct space *space, struct mapping mapping);

/* The mapping that holds @addr, or NULL. */
struct mapping *space_find(const struct space *space, uint64_t addr);

#endif
