// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum {
	FIRST_ROOM = 16,
	/* Smaller tables stay nearly empty: each collision costs a mispredicted branch. */
	SPARSE_ROOM = 4096,
	HOT_SPARSE_ROOM = 128 * 1024,
};

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	const unsigned char *next = bytes;
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word), next += sizeof(word)) {
		memcpy(&word, next, sizeof(word));
		hash = hash_pair(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *next++;
	return hash_pair(hash, word);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_bytes(hash, text, strlen(text));
}

static void grow(struct map *map)
{
	struct map grown = { .count = map->count, .room = map->room ? map->room * 2 : FIRST_ROOM };

	grown.slots = xcalloc(grown.room, sizeof(*grown.slots));
	map_for_each(slot, map)
		*map_probe(&grown, slot->a, slot->b) = *slot;
	free(map->slots);
	*map = grown;
}

static void put(struct map *map, uint64_t a, uint64_t b, void *value, size_t sparse_room)
{
	if (map->count >= map->room / (map->room < sparse_room ? 8 : 2))
		grow(map);

	struct map_slot *slot = map_probe(map, a, b);

	map->count += !slot->value;
	*slot = (struct map_slot){ a, b, value };
}

void map_put(struct map *map, uint64_t a, uint64_t b, void *value)
{
	put(map, a, b, value, SPARSE_ROOM);
}

void map_put_hot(struct map *map, uint64_t a, uint64_t b, void *value)
{
	put(map, a, b, value, HOT_SPARSE_ROOM);
}

void *map_remove(struct map *map, uint64_t a, uint64_t b)
{
	void *value = map_get(map, a, b);

	if (!value)
		return NULL;

	size_t at = (size_t)(map_probe(map, a, b) - map->slots);

	map->slots[at] = (struct map_slot){ 0 };
	map->count--;
	/* The keys that follow may have probed past this slot, so each is placed anew. */
	for (at = (at + 1) & (map->room - 1); map->slots[at].value;
	     at = (at + 1) & (map->room - 1)) {
		struct map_slot moved = map->slots[at];

		map->slots[at] = (struct map_slot){ 0 };
		*map_probe(map, moved.a, moved.b) = moved;
	}
	return value;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}

struct map_slot *map_next(const struct map *map, const struct map_slot *slot)
{
	for (size_t at = slot ? (size_t)(slot - map->slots) + 1 : 0; at < map->room; at++)
		if (map->slots[at].value)
			return &map->slots[at];
	return NULL;
}
