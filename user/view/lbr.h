// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A decoded dump of the LBR registers. */
#ifndef BRANCHSNOOP_VIEW_LBR_H
#define BRANCHSNOOP_VIEW_LBR_H

#include "decode/lbr.h"
#include "model/sample.h"
#include "view/color.h"

/* @sample holds @stack's branches, located. Both are NULL if there are only controls to explain. */
struct lbr_report {
	const struct lbr_model *model; /* or NULL */
	const struct lbr_dump *dump;
	const struct lbr_stack *stack;
	const struct sample *sample;
};

void write_lbr_report(struct pen pen, struct lbr_report report);
void json_lbr_report(struct writer *out, struct lbr_report report);

#endif
