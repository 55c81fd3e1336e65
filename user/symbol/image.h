// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One binary's functions, by offset: the kernel, a module, a BPF program, a trampoline, or a
 * program or library. */
#ifndef BRANCHSNOOP_SYMBOL_IMAGE_H
#define BRANCHSNOOP_SYMBOL_IMAGE_H

#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"
#include "model/build_id.h"
#include "symbol/site.h"

typedef VEC(struct symbol) symbol_list;

struct segment {
	uint64_t offset, link_address, size;
};

struct image {
	const char *name; /* what a location calls its module */
	enum code_kind kind;
	struct catalog *catalog;
	struct build_id build_id;
	const char *release; /* of the kernel that it belongs to, or NULL */
	symbol_list symbols; /* by start; of several at one start, the best name comes first */
	VEC(struct symbol *) added; /* by start too; these came one by one, and never move */
	struct arena strings;
	struct debug_info *debug; /* NULL until lines are asked for */

	int fd; /* a program's file, or -1 */
	VEC(struct segment) segments; /* its code */
	bool is_32_bit;
	long bytes_read; /* of a JIT compiler's map file */
};

struct image *image_new(enum code_kind kind, const char *name);
void image_free(struct image *image);

/* Puts first, among the symbols that share a start, the name that an engineer expects. */
void image_rank_aliases(struct image *image);

/* Sorts the symbols, and ranks their aliases. */
void image_sort_symbols(struct image *image);

/* Adds a function after sites may have been made. It hides an earlier one with the same start. */
void image_add_symbol(struct image *image, const char *name, uint64_t start, uint64_t size);

/* Between offsets in a program's file and the addresses that it was linked for. */
bool image_offset_of(const struct image *image, uint64_t link_address, uint64_t *offset);
bool image_link_address(const struct image *image, uint64_t offset, uint64_t *link_address);

const struct symbol *image_symbol_named(const struct image *image, const char *name); /* or NULL */

/* The function that holds @offset, or NULL. */
const struct symbol *image_symbol_at(const struct image *image, uint64_t offset);

/* Equal for images that have the same name, build id and symbols. */
uint64_t image_fingerprint(const struct image *image);

#endif
