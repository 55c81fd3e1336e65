// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/near.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

enum {
	MAX_MISTAKES = 3,
	LETTERS_PER_MISTAKE = 4,
	SHORTEST_PART = 4, /* nearly every name contains something shorter */
	ROWS = 3, /* a swap looks two rows back */
};

static bool same_letter(char a, char b)
{
	return a == b || tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t near_distance(const char *a, const char *b, size_t limit)
{
	size_t rows[ROWS][NEAR_NAME_SIZE];
	size_t a_length = strlen(a), b_length = strlen(b);

	if (MAX(a_length, b_length) - MIN(a_length, b_length) > limit)
		return limit + 1;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % ROWS], least = i;
		const size_t *above = rows[(i - 1) % ROWS];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			size_t cost = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);

			cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				cost = MIN(cost, rows[(i - 2) % ROWS][j - 2] + 1);
			row[j] = cost;
			least = MIN(least, cost);
		}
		if (least > limit)
			return limit + 1;
	}
	return MIN(rows[a_length % ROWS][b_length], limit + 1);
}

/* Lower is nearer, and any misspelling is nearer than any longer name. SIZE_MAX is not near. */
static size_t score_of(const char *wanted, const char *name)
{
	size_t wanted_length = strlen(wanted), length = strlen(name);
	size_t limit = MIN(MAX(wanted_length / LETTERS_PER_MISTAKE, 1), MAX_MISTAKES);

	if (wanted_length >= NEAR_NAME_SIZE || length >= NEAR_NAME_SIZE)
		return SIZE_MAX;

	size_t distance = near_distance(wanted, name, limit);

	if (distance <= limit)
		return distance;
	if (wanted_length >= SHORTEST_PART && strstr(name, wanted))
		return MAX_MISTAKES + length - wanted_length;
	return SIZE_MAX;
}

void near_offer(struct near *near, const char *name)
{
	size_t score = score_of(near->wanted, name), at = 0;

	if (score == SIZE_MAX)
		return;
	for (; at < near->count && near->best[at].score <= score; at++)
		if (text_equal(near->best[at].text, name))
			return;
	if (at == NEAR_MAX_NAMES)
		return;
	near->count = MIN(near->count + 1, NEAR_MAX_NAMES);
	for (size_t i = near->count - 1; i > at; i--)
		near->best[i] = near->best[i - 1];
	near->best[at].score = score;
	snprintf(near->best[at].text, sizeof(near->best[at].text), "%s", name);
}

bool near_format(const struct near *near, const char *prefix, char *out, size_t size)
{
	out[0] = '\0';
	for (size_t i = 0; i < near->count; i++) {
		const char *joint = i + 1 == near->count ? " or " : ", ";
		size_t used = strlen(out);

		snprintf(out + used, size - used, "%s%s%s", i ? joint : "", prefix,
			 near->best[i].text);
	}
	return near->count > 0;
}
