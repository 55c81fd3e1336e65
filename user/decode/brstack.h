// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The text that `perf script` writes for brstack, brstacksym and brstackoff, in every dialect. */
#ifndef BRANCHSNOOP_DECODE_BRSTACK_H
#define BRANCHSNOOP_DECODE_BRSTACK_H

#include <stdbool.h>
#include <stddef.h>

#include "decode/perf/news.h"
#include "model/location.h"
#include "model/sample.h"

struct text_entry {
	struct location from,
		to; /* each has an address or a symbol, or neither if perf knew none */
	struct branch branch; /* without its ends */
};

/* What stands before the entries. */
struct text_context {
	unsigned int flags; /* enum sample_flag */
	uint32_t cpu, pid, tid;
	uint64_t time_ns;
	char comm[COMM_SIZE];
};

/* Walks one line, and writes NULs into it to end the names. */
struct brstack_line {
	char *start, *rest;
	size_t prefix_length; /* of what stands before the first entry, once that has been read */
	unsigned int damaged; /* entries that had flags, but no two places before them */
};

static inline struct brstack_line brstack_line(char *text)
{
	return (struct brstack_line){ .start = text, .rest = text };
}

/* The next entry, newest first. False at the end of the line. */
bool brstack_next_entry(struct brstack_line *line, struct text_entry *entry);

/* True if @size bytes of any text hold what looks like an entry. */
bool brstack_recognise(const uint8_t *bytes, size_t size);

/* Reads the task, CPU and time from the first @length bytes of @text, as far as they are there. */
struct text_context brstack_context(const char *text, size_t length);

/* Reads a line of --show-mmap-events or --show-task-events. Its kind is NEWS_NONE for any other. */
struct news brstack_news(char *line);

#endif
