// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A run of located branches, oldest first, in JSON and in text. */
#ifndef BRANCHSNOOP_VIEW_BRANCH_H
#define BRANCHSNOOP_VIEW_BRANCH_H

#include "model/branch.h"
#include "view/color.h"
#include "view/json.h"

void json_branches(struct json *json, const char *key, const struct branch *branches, size_t count);

/* One indented line for each, in columns. */
void write_branches(struct pen pen, const struct branch *branches, size_t count);

#endif
