// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What tells one build of a binary from every other. */
#ifndef BRANCHSNOOP_MODEL_BUILD_ID_H
#define BRANCHSNOOP_MODEL_BUILD_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
	BUILD_ID_SIZE = 20,
	BUILD_ID_TEXT_SIZE = 2 * BUILD_ID_SIZE + 1
};

/* Padded with zeros, as perf pads it. All zeros if it is not known. */
struct build_id {
	uint8_t bytes[BUILD_ID_SIZE];
	uint8_t size;
};

struct build_id build_id_from_bytes(const void *bytes, size_t size);

/* Finds it among the @size bytes of ELF notes. */
struct build_id build_id_from_notes(const void *notes, size_t size);

void build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);

static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

#endif
