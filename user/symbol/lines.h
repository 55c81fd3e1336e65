// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Source lines and inlined functions. DWARF is opened at the first question, so a run that asks
 * none pays nothing. */
#ifndef BRANCHSNOOP_SYMBOL_LINES_H
#define BRANCHSNOOP_SYMBOL_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/vec.h"
#include "symbol/site.h"

struct inlined_call {
	const char *function; /* the one that was inlined */
	const char *file; /* where it was called; may be NULL */
	unsigned int line;
};

struct source_place {
	const char *file; /* for the kernel, from the top of its tree */
	const char *path; /* as the compiler saw it */
	uint64_t file_hash; /* of @file, to compare by */
	unsigned int line;
	size_t inlined_count;
	struct inlined_call inlined[]; /* innermost first */
};

/* NULL if it is not known. Worked out once, and lasts as long as the site. */
const struct source_place *site_source(struct site *site);

struct image_offsets {
	uint64_t *at;
	size_t count, room;
};

/* Both append offsets in @image, and return false if it has no DWARF. */

/* The start of each copy of a line. @file is the end of a path. */
bool lines_find_line(struct image *image, const char *file, unsigned int line,
		     struct image_offsets *offsets);

/* The entry of each inlined copy of @function. */
bool lines_find_inlined(struct image *image, const char *function, struct image_offsets *offsets);

#endif
