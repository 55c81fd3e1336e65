// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What changed between two runs, leaving out what chance would explain. */
#ifndef BRANCHSNOOP_ANALYSIS_DIFF_H
#define BRANCHSNOOP_ANALYSIS_DIFF_H

#include <stdbool.h>
#include <stdint.h>

#include "analysis/table/listing.h"
#include "base/vec.h"
#include "model/sample.h"

enum side {
	OLD,
	NEW
};

enum change_kind {
	CHANGE_APPEARED,
	CHANGE_VANISHED,
	CHANGE_SHARE,
	CHANGE_MISPREDICTS,
	CHANGE_CYCLES
};

struct change {
	enum change_kind kind;
	struct subject subject; /* a branch, or a path if it has branches */
	uint64_t counts[2]; /* by side */
	double values[2]; /* the share, the mispredict rate or the mean cycles */
	double score; /* how many standard errors apart they are */
};

struct changes {
	struct change *at;
	size_t count, room;
	uint64_t samples[2];
	uint64_t compared; /* branches and paths, changed or not */
};

struct diff;

struct diff *diff_new(void);

/* Both sides' sites must be of one catalog. */
void diff_add(struct diff *diff, enum side side, const struct sample *sample);

/* Surest first. They last as long as @diff. */
const struct changes *diff_changes(struct diff *diff);

void diff_free(struct diff *diff);

#endif
