// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/space.h"

enum {
	WIDEST_PADDING = 256 /* between two functions of one stretch */
};

void space_add_image(struct space *space, struct image *image, uint64_t base)
{
	struct mapping *last = NULL;

	vec_for_each(symbol, &image->symbols) {
		uint64_t start = base + symbol->start;

		if (!symbol->size)
			continue;
		if (!last || (start > last->end && start - last->end > WIDEST_PADDING)) {
			vec_push(&space->mappings,
				 (struct mapping){ .start = start, .base = base, .image = image });
			last = &space->mappings.at[space->mappings.count - 1];
		}
		last->end = start + symbol->size;
	}
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct mapping *)a)->start, ((const struct mapping *)b)->start);
}

void space_settle(struct space *space)
{
	struct mapping *mappings = space->mappings.at;

	vec_sort(&space->mappings, compare_starts);
	for (size_t i = 1; i < space->mappings.count; i++)
		mappings[i - 1].end = MIN(mappings[i - 1].end, mappings[i].start);
}

void space_replace(struct space *space, struct mapping mapping)
{
	struct mapping after = { 0 };
	size_t kept = 0;

	vec_for_each(old, &space->mappings) {
		if (old->start < mapping.end && old->end > mapping.end) {
			after = *old;
			after.start = mapping.end;
		}
		if (old->start < mapping.start || old->start >= mapping.end)
			space->mappings.at[kept++] = *old;
	}
	space->mappings.count = kept;
	vec_push(&space->mappings, mapping);
	if (after.end)
		vec_push(&space->mappings, after);
	space_settle(space);
}

static int compare_address(const void *key, const void *element)
{
	const struct mapping *mapping = element;
	uint64_t addr = *(const uint64_t *)key;

	return addr < mapping->start ? -1 : addr >= mapping->end;
}

struct mapping *space_find(const struct space *space, uint64_t addr)
{
	if (!space->mappings.count)
		return NULL;
	return bsearch(&addr, space->mappings.at, space->mappings.count, sizeof(struct mapping),
		       compare_address);
}
