// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/arena.h"
#include "base/support.h"
#include "base/vec.h"

Test(arena, objects_are_zeroed_aligned_and_apart)
{
	enum {
		COUNT = 250
	};
	unsigned char *objects[COUNT];
	size_t sizes[COUNT], wrong = 0;
	struct arena arena = { 0 };
	uint64_t seed = 2;

	for (size_t i = 0; i < COUNT; i++) {
		sizes[i] = i == 100 ? 1000000 : next_random(&seed) % 3000;
		objects[i] = arena_alloc(&arena, sizes[i]);
		wrong += (uintptr_t)objects[i] % 8 != 0;
		for (size_t at = 0; at < sizes[i]; at++)
			wrong += objects[i][at] != 0;
		memset(objects[i], (int)i + 1, sizes[i]);
	}
	for (size_t i = 0; i < COUNT; i++)
		for (size_t at = 0; at < sizes[i]; at++)
			wrong += objects[i][at] != i + 1;
	cr_expect_eq(wrong, 0);
	arena_free(&arena);
	cr_expect_str_eq(arena_strndup(&arena, "12345678 and more", 8), "12345678");
	arena_free(&arena);
}

static int compare_ints(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

Test(vec, grows_sorts_and_visits_in_order)
{
	VEC(int) numbers = { 0 };
	int next = 0;

	for (int i = 1000; i--;)
		vec_push(&numbers, i);
	vec_sort(&numbers, compare_ints);
	vec_for_each(number, &numbers)
		next += *number == next;
	cr_expect_eq(next, 1000);
	vec_free(&numbers);
	cr_expect_eq(numbers.count, 0);
}
