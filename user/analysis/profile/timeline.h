// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples on their threads' timelines, with the calls in each record as nested spans. */
#ifndef BRANCHSNOOP_ANALYSIS_PROFILE_TIMELINE_H
#define BRANCHSNOOP_ANALYSIS_PROFILE_TIMELINE_H

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"
#include "model/sample.h"
#include "symbol/site.h"

struct span_event {
	struct site *site; /* in the function that begins; NULL ends the innermost span */
	const struct branch *call; /* NULL if the function was running when the record began */
	uint64_t time_ns;
};

struct timeline_thread {
	uint32_t pid, tid;
	char comm[COMM_SIZE];
	uint64_t last_ns;
};

/* A zeroed one is ready. */
struct timeline {
	/* Of the last sample: */
	const struct timeline_thread *thread;
	bool is_renamed; /* the thread is new, or has another name than before */
	uint64_t time_ns;
	VEC(struct span_event) events; /* in order, balanced, and none after @time_ns */

	uint64_t untimed; /* samples that had no time, and were put one after another */
	uint64_t next_untimed_ns;
	VEC(struct site *) open;
	struct map threads;
	struct arena memory;
};

/* Branches have no times. They are put before their sample at one cycle to the nanosecond, or
 * closer if they would reach back past the thread's previous sample. */
void timeline_place(struct timeline *timeline, const struct sample *sample);
void timeline_free(struct timeline *timeline);

#endif
