// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/outline.h"

#include <criterion/criterion.h>
#include <stdio.h>

#include "symbol/site.h"

/* A letter is a conditional, '(' a call and ')' a return. Gives "depth, character, rounds". */
static void expect_outline(const char *path, const char *expected)
{
	static struct edge edges[128];
	struct branch branches[32];
	struct outline outline = { 0 };
	char text[128] = "";

	for (size_t i = 0; path[i]; i++)
		branches[i] = (struct branch){ .edge = &edges[(int)path[i]],
					       .type = path[i] == '('	? BRANCH_CALL
						       : path[i] == ')' ? BRANCH_RET
									: BRANCH_COND };
	outline_make(&outline, branches, strlen(path), OUTLINE_LOOPS | OUTLINE_DEPTHS);
	vec_for_each(step, &outline)
		snprintf(text + strlen(text), sizeof(text) - strlen(text), "%u%c%u ", step->depth,
			 (int)(step->branch.edge - edges), step->rounds);
	cr_expect_str_eq(text, expected, "%s gave %s", path, text);
	vec_free(&outline);
}

Test(outline, loops_become_counts)
{
	expect_outline("abbbbbbbbbc", "0a1 0b9 0c1 ");
	expect_outline("ababab"
		       "ac",
		       "0a3 0b3 0a1 0c1 ");
	expect_outline("aabaabaab", "0a3 0a3 0b3 ");
}

Test(outline, depth_counts_from_the_outermost_function)
{
	expect_outline("a)b(c", "1a1 1)1 0b1 0(1 1c1 ");
}
