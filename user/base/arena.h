// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Many small objects that never move and are freed together. A zeroed arena is ready. */
#ifndef BRANCHSNOOP_BASE_ARENA_H
#define BRANCHSNOOP_BASE_ARENA_H

#include <stddef.h>

#include "base/alloc.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
	size_t bytes; /* taken from the system so far */
};

/* Returns @size zeroed bytes, aligned for pointers and 64-bit integers. */
void *arena_alloc(struct arena *arena, size_t size) NEVER_NULL;
void *arena_copy(struct arena *arena, const void *bytes, size_t size) NEVER_NULL;
char *arena_strndup(struct arena *arena, const char *text, size_t length) NEVER_NULL;
char *arena_strdup(struct arena *arena, const char *text) NEVER_NULL;

/* Frees every object and leaves the arena ready for more. */
void arena_free(struct arena *arena);

#endif
