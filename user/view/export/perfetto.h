// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The Trace Event format in JSON, which Perfetto and Chrome's tracing page open. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_PERFETTO_H
#define BRANCHSNOOP_VIEW_EXPORT_PERFETTO_H

#include "analysis/profile/timeline.h"
#include "view/json.h"

void perfetto_begin(struct json *json);

/* @timeline has just placed @sample. */
void perfetto_add(struct json *json, const struct timeline *timeline, const struct sample *sample);
void perfetto_end(struct json *json, const char *subject, const struct totals *totals);

#endif
