// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One binary's functions, by offset: the kernel, a module, a BPF program or a trampoline. */
#ifndef BRANCHSNOOP_SYMBOL_IMAGE_H
#define BRANCHSNOOP_SYMBOL_IMAGE_H

#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"
#include "symbol/site.h"

typedef VEC(struct symbol) symbol_list;

struct image {
	const char *name; /* what a location calls its module */
	enum code_kind kind;
	symbol_list symbols; /* by start; of several at one start, the best name comes first */
	struct arena strings;
};

struct image *image_new(enum code_kind kind, const char *name);
void image_free(struct image *image);

/* Puts first, among the symbols that share a start, the name that an engineer expects. */
void image_rank_aliases(struct image *image);

/* The function that holds @offset, or NULL. */
const struct symbol *image_symbol_at(const struct image *image, uint64_t offset);

/* Equal for images that have the same name and symbols. */
uint64_t image_fingerprint(const struct image *image);

#endif
