// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/live_text.h"

#include <string.h>

#include "symbol/image.h"

/* Divides the page size, so that a chunk is either all mapped or not at all. */
enum {
	CHUNK_SIZE = 512
};

/* Trampolines are written anew in place, and nameless code may be anything next time. */
static bool is_lasting(const struct image *image)
{
	return image && image->kind != CODE_TRAMPOLINE;
}

static const uint8_t *find_chunk(struct live_text *text, const struct image *image, uint64_t start,
				 uint8_t scratch[CHUNK_SIZE])
{
	uint8_t *chunk = map_get(&text->chunks, (uintptr_t)image, start);

	if (chunk)
		return chunk;
	if (!text->read || !text->read(text->context, start, scratch, CHUNK_SIZE))
		return NULL;
	if (is_lasting(image))
		map_put(&text->chunks, (uintptr_t)image, start,
			arena_copy(&text->bytes, scratch, CHUNK_SIZE));
	return scratch;
}

size_t live_text_read(struct live_text *text, struct code_address at, uint8_t *bytes, size_t size)
{
	uint8_t scratch[CHUNK_SIZE];
	size_t done = 0;

	while (done < size && is_kernel_address(at.addr + done)) {
		size_t skip = (at.addr + done) % CHUNK_SIZE;
		size_t part = MIN(size - done, CHUNK_SIZE - skip);
		const uint8_t *chunk = find_chunk(text, at.image, at.addr + done - skip, scratch);

		if (!chunk)
			break;
		memcpy(bytes + done, chunk + skip, part);
		done += part;
	}
	return done;
}

void live_text_free(struct live_text *text)
{
	map_free(&text->chunks);
	arena_free(&text->bytes);
}
