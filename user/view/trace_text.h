// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A hit as people read it: a heading, its branches, its stack. */
#ifndef BRANCHSNOOP_VIEW_TRACE_TEXT_H
#define BRANCHSNOOP_VIEW_TRACE_TEXT_H

#include "model/sample.h"
#include "view/branch.h"
#include "view/color.h"

void trace_text_hit(struct pen pen, struct branch_style *style, const struct sample *sample);

#endif
