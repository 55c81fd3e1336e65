// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Files in memory, captured output and seeded random numbers, for any unit test. */
#ifndef BRANCHSNOOP_TESTS_UNIT_BASE_SUPPORT_H
#define BRANCHSNOOP_TESTS_UNIT_BASE_SUPPORT_H

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/writer.h"

struct memory_file {
	int fd;
	char path[32];
};

static inline void memory_file_set(const struct memory_file *file, const char *text)
{
	cr_assert_eq(ftruncate(file->fd, 0), 0);
	cr_assert_eq(pwrite(file->fd, text, strlen(text), 0), (ssize_t)strlen(text));
}

/* Lasts until the test's process ends. */
static inline struct memory_file memory_file(const char *text)
{
	struct memory_file file = { .fd = memfd_create("test", 0) };

	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	memory_file_set(&file, text);
	return file;
}

static inline struct writer *output_new(void)
{
	return writer_new(memfd_create("output", 0));
}

/* Frees @out and returns all that was written to it. */
static inline char *output_take(struct writer *out)
{
	cr_assert(writer_flush(out));

	off_t size = lseek(out->fd, 0, SEEK_END);
	char *text = xcalloc((size_t)size + 1, 1);

	cr_assert_eq(pread(out->fd, text, (size_t)size, 0), size);
	close(out->fd);
	free(out);
	return text;
}

/* Frees @out. */
static inline void expect_output(struct writer *out, const char *expected)
{
	char *text = output_take(out);

	cr_expect_str_eq(text, expected, "got:\n%s\nexpected:\n%s", text, expected);
	free(text);
}

/* xorshift; *@seed must not be 0. */
static inline uint64_t next_random(uint64_t *seed)
{
	*seed ^= *seed << 13;
	*seed ^= *seed >> 7;
	*seed ^= *seed << 17;
	return *seed;
}

#endif
