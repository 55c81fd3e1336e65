// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Branches as JSON. */
#ifndef BRANCHSNOOP_VIEW_BRANCH_JSON_H
#define BRANCHSNOOP_VIEW_BRANCH_JSON_H

#include "base/arena.h"
#include "base/map.h"
#include "model/sample.h"
#include "view/json.h"

/* Text that has been written before: a branch's ends, and the rest of it. Copying the two is many
 * times faster than writing their members. A zeroed one is ready. */
struct branch_texts {
	struct map ends, rests;
	struct arena texts;
	struct writer *draft;
	uint64_t revision; /* the catalog's, whose edges @ends is keyed by */
};

void branch_texts_free(struct branch_texts *texts);

/* Without the braces. */
void json_branch_members(struct json *json, const struct branch *branch);

/* Writes what json_branches() would. */
void json_recurring_branches(struct json *json, const char *key, struct branch_texts *texts,
			     const struct sample *sample);

#endif
