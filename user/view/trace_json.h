// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The lines of `trace --json`, which docs/json.md describes. */
#ifndef BRANCHSNOOP_VIEW_TRACE_JSON_H
#define BRANCHSNOOP_VIEW_TRACE_JSON_H

#include "model/sample.h"
#include "view/branch.h"
#include "view/json.h"

void trace_json_header(struct json *json, const struct capture *capture);
void trace_json_hit(struct json *json, struct branch_style *style, const struct sample *sample,
		    bool raw);
void trace_json_summary(struct json *json, const struct totals *totals);

#endif
