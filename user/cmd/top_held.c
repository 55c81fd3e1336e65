// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/top_held.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"

enum {
	KEPT_AT_EACH_END = 1 << 20
};

int held_start(struct held *held, struct error *error)
{
	*held = (struct held){ .file = -1, .real_stderr = -1 };
	if (!isatty(STDERR_FILENO))
		return 0;

	/* Not a pipe: we would wait for ourselves once COMMAND had filled it. */
	held->file = memfd_create("stderr", MFD_CLOEXEC);
	held->real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (held->file < 0 || held->real_stderr < 0 || fcntl(held->file, F_SETFL, O_APPEND) ||
	    dup2(held->file, STDERR_FILENO) < 0)
		return fail_errno(error, errno, "cannot keep messages off the screen");
	return 0;
}

static off_t dropped_bytes(const struct held *held)
{
	return MAX(held->size - (off_t)2 * KEPT_AT_EACH_END, 0);
}

static void read_latest_line(struct held *held)
{
	char tail[HELD_LINE_SIZE];
	off_t wanted = MIN(held->size, HELD_LINE_SIZE - 1);
	ssize_t end = pread(held->file, tail, (size_t)wanted, held->size - wanted), start;

	while (end > 0 && strchr("\r\n", tail[end - 1]))
		end--;
	for (start = end; start > 0 && !strchr("\r\n", tail[start - 1]);)
		start--;
	if (end > 0)
		snprintf(held->latest, sizeof(held->latest), "%.*s", (int)(end - start),
			 tail + start);
}

bool held_update(struct held *held)
{
	struct stat status;

	if (held->file < 0 || fstat(held->file, &status) || status.st_size == held->size)
		return false;
	held->size = status.st_size;
	if (dropped_bytes(held))
		fallocate(held->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, KEPT_AT_EACH_END,
			  dropped_bytes(held));
	read_latest_line(held);
	return true;
}

static void print_range(const struct held *held, off_t start, off_t end)
{
	char chunk[BUFSIZ];

	for (ssize_t size; start < end; start += size) {
		size = pread(held->file, chunk, (size_t)MIN(end - start, BUFSIZ), start);
		if (size <= 0 || !fwrite(chunk, (size_t)size, 1, stderr))
			return;
	}
}

void held_release(struct held *held)
{
	if (held->file < 0)
		return;
	held_update(held);
	dup2(held->real_stderr, STDERR_FILENO);
	print_range(held, 0, MIN(held->size, KEPT_AT_EACH_END));
	if (dropped_bytes(held)) {
		fputc('\n', stderr);
		log_warning("%lld bytes of output are left out here; add 2>FILE to keep them all",
			    (long long)dropped_bytes(held));
	}
	print_range(held, KEPT_AT_EACH_END + dropped_bytes(held), held->size);
	close(held->real_stderr);
	close(held->file);
}
