// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading little-endian bytes that cannot be trusted. Past the end every read gives zero or NULL,
 * and @has_overrun is set, so a decoder checks once, when it is done. */
#ifndef BRANCHSNOOP_DECODE_CURSOR_H
#define BRANCHSNOOP_DECODE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

struct cursor {
	const uint8_t *at;
	size_t left;
	bool has_overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){ bytes, size, false };
}

static inline const void *cursor_take(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor->at;

	if (unlikely(size > cursor->left)) {
		*cursor = (struct cursor){ bytes, 0, true };
		return NULL;
	}
	cursor->at += size;
	cursor->left -= size;
	return bytes;
}

static inline const void *cursor_take_array(struct cursor *cursor, uint64_t count, size_t size)
{
	return cursor_take(cursor, count > UINT32_MAX ? UINT64_MAX : count * size);
}

/* @size is at most 8. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
	const void *bytes = cursor_take(cursor, size);
	uint64_t number = 0;

	if (likely(bytes))
		memcpy(&number, bytes, size);
	return number;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	return (uint16_t)cursor_number(cursor, sizeof(uint16_t));
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)cursor_number(cursor, sizeof(uint32_t));
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_number(cursor, sizeof(uint64_t));
}

/* Up to and including a NUL. "" if there is none. */
static inline const char *cursor_string(struct cursor *cursor)
{
	const char *text =
		cursor_take(cursor, cursor->at && cursor->left
					    ? strnlen((const char *)cursor->at, cursor->left) + 1
					    : 1);

	return text ? text : "";
}

#endif
