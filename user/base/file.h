// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The one-line files of /proc and /sys. */
#ifndef BRANCHSNOOP_BASE_FILE_H
#define BRANCHSNOOP_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Reads the first line of @path, without its newline. On failure, errno says why. */
bool file_read_line(const char *path, char *line, size_t size);

/* The decimal number that @path starts with, or @otherwise. */
long file_read_number(const char *path, long otherwise);

#endif
