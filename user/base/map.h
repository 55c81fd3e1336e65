// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An open-addressed hash table from a pair of words to a pointer. A zeroed map is ready. */
#ifndef BRANCHSNOOP_BASE_MAP_H
#define BRANCHSNOOP_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

struct map_slot {
	uint64_t a, b;
	void *value; /* NULL in a free slot */
};

struct map {
	struct map_slot *slots;
	size_t count, room; /* room is 0 or a power of two */
};

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	uint64_t mixed = (a * 0x9e3779b97f4a7c15ULL ^ b) * 0xd6e8feb86659fd93ULL;

	return mixed ^ mixed >> 32;
}

/* Each mixes more into @hash. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t hash_text(uint64_t hash, const char *text);

/* The slot that holds the key, or the free one where it belongs. @map must have room. */
static inline struct map_slot *map_probe(const struct map *map, uint64_t a, uint64_t b)
{
	size_t at = hash_pair(a, b) & (map->room - 1);

	while (unlikely(map->slots[at].a != a || map->slots[at].b != b) && map->slots[at].value)
		at = (at + 1) & (map->room - 1);
	return &map->slots[at];
}

/* Returns NULL if the key is absent. Inline, since it runs for every branch. */
static inline void *map_get(const struct map *map, uint64_t a, uint64_t b)
{
	return map->room ? map_probe(map, a, b)->value : NULL;
}

/* Adds or replaces a key. @value must not be NULL. */
void map_put(struct map *map, uint64_t a, uint64_t b, void *value);

/* The same, but spends up to 3 MB on keeping collisions rare. */
void map_put_hot(struct map *map, uint64_t a, uint64_t b, void *value);

/* Returns the value that the key had, or NULL. */
void *map_remove(struct map *map, uint64_t a, uint64_t b);

/* Frees the table, not the values, and leaves it ready for more. */
void map_free(struct map *map);

/* The first used slot after @slot, or the very first if @slot is NULL. NULL at the end. */
struct map_slot *map_next(const struct map *map, const struct map_slot *slot);

#define map_for_each(slot, map) \
	for (struct map_slot * (slot) = map_next(map, NULL); (slot); (slot) = map_next(map, slot))

#endif
