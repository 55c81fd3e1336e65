// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* "Did you mean": the few names that are closest to one that was not found. */
#ifndef BRANCHSNOOP_BASE_NEAR_H
#define BRANCHSNOOP_BASE_NEAR_H

#include <stdbool.h>
#include <stddef.h>

enum {
	NEAR_MAX_NAMES = 3,
	NEAR_NAME_SIZE = 128, /* longer names are never near */
};

/* Start with { .wanted = name }, and offer it every name there is. */
struct near {
	const char *wanted;
	size_t count;
	struct near_name {
		char text[NEAR_NAME_SIZE];
		size_t score;
	} best[NEAR_MAX_NAMES]; /* nearest first */
};

/* Keeps @name if it is a few typing mistakes from the wanted one, or contains it. */
void near_offer(struct near *near, const char *name);

/* Writes "a", "a or b" or "a, b or c", with @prefix before each. False if nothing was near. */
bool near_format(const struct near *near, const char *prefix, char *out, size_t size);

/* How many insertions, deletions, changes and swaps of neighbours turn @a into @b, ignoring case.
 * Both must be shorter than NEAR_NAME_SIZE. Anything above @limit comes back as @limit + 1. */
size_t near_distance(const char *a, const char *b, size_t limit);

#endif
