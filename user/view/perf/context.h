// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The records that make a sample mean something on another machine: task names, mappings, and the
 * symbols and code that its branches touch. Each is written once, before it is first needed. */
#ifndef BRANCHSNOOP_VIEW_PERF_CONTEXT_H
#define BRANCHSNOOP_VIEW_PERF_CONTEXT_H

#include "base/map.h"
#include "model/sample.h"
#include "view/perf/file.h"

/* Initialise as { .file = file }. */
struct perf_context {
	struct perf_file *file;
	const struct sample *sample; /* whose task and time the records carry; or NULL */
	struct map processes; /* the mappings that each was given */
	struct map names; /* by tid */
	struct map known; /* images, symbols and blocks of code that the file has */
};

void context_describe(struct perf_context *context, const struct sample *sample);

/* The kernel's own mapping, which perf wants before anything else of the kernel. */
void context_describe_kernel(struct perf_context *context, struct machine *machine);

void context_note(struct perf_context *context, const char *format, ...) PRINTF_LIKE(2, 3);
void context_count_lost(struct perf_context *context, uint64_t lost);

void context_free(struct perf_context *context);

#endif
