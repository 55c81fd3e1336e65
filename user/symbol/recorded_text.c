// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/recorded_text.h"

#include <string.h>

struct block {
	uint8_t bytes[TEXT_BLOCK_SIZE];
	uint64_t known[TEXT_BLOCK_SIZE / 64];
};

static struct block *find_block(const struct recorded_text *text, const struct image *image,
				uint64_t offset)
{
	return map_get(&text->blocks, (uintptr_t)image, offset / TEXT_BLOCK_SIZE);
}

void recorded_text_add(struct recorded_text *text, struct code_address at, const uint8_t *bytes,
		       size_t size)
{
	struct block *block = NULL;

	for (size_t i = 0; i < size; i++) {
		uint64_t offset = at.offset + i, place = offset % TEXT_BLOCK_SIZE;

		if ((!block || !place) && !(block = find_block(text, at.image, offset))) {
			block = arena_alloc(&text->bytes, sizeof(*block));
			map_put(&text->blocks, (uintptr_t)at.image, offset / TEXT_BLOCK_SIZE,
				block);
		}
		block->bytes[place] = bytes[i];
		block->known[place / 64] |= 1ULL << place % 64;
	}
}

size_t recorded_text_read(const struct recorded_text *text, struct code_address at, uint8_t *bytes,
			  size_t size)
{
	const struct block *block = NULL;

	for (size_t i = 0; i < size; i++) {
		uint64_t offset = at.offset + i, place = offset % TEXT_BLOCK_SIZE;

		if (!block || !place)
			block = find_block(text, at.image, offset);
		if (!block || !(block->known[place / 64] >> place % 64 & 1))
			return i;
		bytes[i] = block->bytes[place];
	}
	return size;
}

void recorded_text_free(struct recorded_text *text)
{
	map_free(&text->blocks);
	arena_free(&text->bytes);
}
