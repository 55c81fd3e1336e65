// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Records in the order of time. perf writes each CPU's buffer in turn, so a sample can stand in
 * the file before the mapping that names it, or after the exec that ends that mapping. */
#ifndef BRANCHSNOOP_SOURCE_FILE_PERF_ORDER_H
#define BRANCHSNOOP_SOURCE_FILE_PERF_ORDER_H

#include "source/file/perf/records.h"

struct queued {
	uint64_t time_ns;
	size_t word; /* where it is in the store */
};

/* A zeroed one is ready. */
struct perf_order {
	bool is_trusted; /* the file is known to be in order */
	VEC(uint64_t) store;
	VEC(struct queued) queue;
	size_t next, ready; /* the records from @next up to @ready are due */
	uint64_t newest_ns, round_ns; /* of all so far, and of those before the last round */
	bool was_ever_out_of_order, is_unsorted, is_at_end;
	const struct perf_event_header *held; /* a trace's record, which waits for all before it */
};

/* Like perf_records_next(). */
const struct perf_event_header *perf_order_next(struct perf_order *order,
						struct perf_records *records);

void perf_order_free(struct perf_order *order);

#endif
