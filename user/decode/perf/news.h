// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The perf records that say what is mapped where, and which tasks come and go. */
#ifndef BRANCHSNOOP_DECODE_PERF_NEWS_H
#define BRANCHSNOOP_DECODE_PERF_NEWS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "model/mapping.h"

enum news_kind {
	NEWS_NONE,
	NEWS_MAPPING,
	NEWS_NAME,
	NEWS_FORK,
	NEWS_EXIT,
	NEWS_SYMBOL
};

/* Strings point into the record. */
struct news {
	enum news_kind kind;
	uint32_t pid, tid, parent_pid, parent_tid;
	struct file_mapping mapping; /* for a symbol, its start and size */
	const char *name; /* a task's or a symbol's */
	bool is_exec, is_kernel;
};

/* NEWS_NONE for another kind of record, and for one that is too short or maps no code. */
struct news news_decode(const struct perf_event_header *record);

#endif
