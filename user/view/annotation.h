// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* --disasm and --show-source: what ran between two branches. */
#ifndef BRANCHSNOOP_VIEW_ANNOTATION_H
#define BRANCHSNOOP_VIEW_ANNOTATION_H

#include <stdbool.h>

#include "code/listing.h"
#include "model/sample.h"
#include "view/color.h"
#include "view/json.h"
#include "view/source_file.h"

struct annotator {
	bool instructions, source;
	struct source_files files;
	struct insn_list listing;
};

/* What ran after @older, until @newer or, if that is NULL, until @sample's probe. @older is NULL
 * before the first branch. */
struct stretch {
	const struct sample *sample;
	const struct branch *older, *newer;
};

void write_annotation(struct pen pen, struct annotator *annotator, struct stretch stretch,
		      size_t indent);

/* A list of instructions under @key, or null where they are not known. */
void json_annotation(struct json *json, const char *key, struct annotator *annotator,
		     struct stretch stretch);

void annotator_free(struct annotator *annotator);

#endif
