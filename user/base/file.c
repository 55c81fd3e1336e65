// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool file_read_line(const char *path, char *line, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	ssize_t length = read(fd, line, size - 1);

	close(fd);
	if (length < 0)
		return false;
	line[length] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return true;
}

long file_read_number(const char *path, long otherwise)
{
	char line[32], *end;

	if (!file_read_line(path, line, sizeof(line)))
		return otherwise;

	long number = strtol(line, &end, 10);

	return end == line ? otherwise : number;
}
