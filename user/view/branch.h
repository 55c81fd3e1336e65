// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A run of located branches, oldest first, in JSON and in text. */
#ifndef BRANCHSNOOP_VIEW_BRANCH_H
#define BRANCHSNOOP_VIEW_BRANCH_H

#include "analysis/outline.h"
#include "view/annotation.h"
#include "view/branch_json.h"
#include "view/color.h"
#include "view/json.h"

void json_branches(struct json *json, const char *key, const struct branch *branches, size_t count);

/* How a sample's branches are shown. A zeroed one is plain, and ready. */
struct branch_style {
	bool finds_shape; /* loops become counts, and calls indent */
	struct annotator annotator;
	struct outline outline;
	struct branch_texts texts;
};

/* "branches", with the instructions before each if @style asks for them. */
void json_sample_branches(struct json *json, struct branch_style *style,
			  const struct sample *sample);

/* One indented line for each, in columns. */
void write_branches(struct pen pen, struct branch_style *style, const struct sample *sample);

void branch_style_free(struct branch_style *style);

#endif
