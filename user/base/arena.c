// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
	SMALLEST_BLOCK = 1024,
	LARGEST_BLOCK = 256 * 1024
};

struct arena_block {
	struct arena_block *older;
	uint64_t data[];
};

static void add_block(struct arena *arena, size_t at_least)
{
	size_t usual = MIN(arena->bytes + SMALLEST_BLOCK, LARGEST_BLOCK);
	size_t size = MAX(usual, at_least);
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);

	block->older = arena->blocks;
	arena->blocks = block;
	arena->next = (char *)block->data;
	arena->left = size;
	arena->bytes += size;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
	if (size > arena->left || !arena->next)
		add_block(arena, size);

	void *object = arena->next;

	arena->next += size;
	arena->left -= size;
	return object;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->older;
		free(block);
	}
	*arena = (struct arena){ 0 };
}
