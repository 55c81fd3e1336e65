// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Following a PT trace through the code that it ran, with libipt. */
#ifndef BRANCHSNOOP_SOURCE_FILE_PT_FLOW_H
#define BRANCHSNOOP_SOURCE_FILE_PT_FLOW_H

#include "source/file/pt/history.h"

/* One stream's, from one segment to the next. A zeroed one is ready. */
struct flow {
	uint64_t from, next; /* the last instruction, and the one after it in memory */
	/* BRANCH_UNKNOWN unless it is a branch whose target is still to come. */
	enum branch_type type;
};

struct flow_result {
	size_t followed; /* bytes; all of them unless there is a fault */
	const char *fault;
	bool lacks_code; /* at @ip */
	uint64_t ip;
};

/* Adds the branches from the PSB at @bytes up to the next PSB, whose group of packets ends @bytes
 * unless the stream does. */
struct flow_result flow_follow(struct flow *flow, struct history *history, const uint8_t *bytes,
			       size_t size);

#endif
