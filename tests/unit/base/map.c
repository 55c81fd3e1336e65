// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/map.h"

#include "base/support.h"

Test(map, a_zeroed_map_is_empty)
{
	struct map map = { 0 };

	cr_expect_null(map_get(&map, 0, 0));
	cr_expect_null(map_remove(&map, 0, 0));
	cr_expect_null(map_next(&map, NULL));
}

Test(map, behaves_like_a_plain_array)
{
	enum {
		SIDE = 20
	};
	char values[8], *plain[SIDE][SIDE] = { 0 };
	struct map map = { 0 };
	uint64_t seed = 1;
	size_t count = 0, wrong = 0, visited = 0;

	for (int step = 0; step < 100000; step++) {
		uint64_t a = next_random(&seed) % SIDE, b = next_random(&seed) % SIDE;
		uint64_t choice = next_random(&seed) % (2 * sizeof(values));

		wrong += map_get(&map, a, b) != plain[a][b];
		count -= plain[a][b] != NULL;
		if (choice < sizeof(values)) {
			map_put(&map, a, b, plain[a][b] = &values[choice]);
			count++;
		} else {
			wrong += map_remove(&map, a, b) != plain[a][b];
			plain[a][b] = NULL;
		}
		wrong += map.count != count;
	}
	map_for_each(slot, &map) {
		wrong += slot->value != plain[slot->a][slot->b];
		visited++;
	}
	cr_expect_eq(wrong, 0);
	cr_expect_eq(visited, count);
	map_free(&map);
}
