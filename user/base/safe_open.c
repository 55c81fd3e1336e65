// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/safe_open.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int locate(const char *root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };

	if (!root)
		return open(path, O_PATH | O_CLOEXEC);

	int folder = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (folder < 0)
		return -1;

	int place = (int)syscall(SYS_openat2, folder, path, &how, sizeof(how));

	close(folder);
	return place;
}

int open_regular_file(const char *root, const char *path)
{
	int place = locate(root, path), fd = -1;
	struct stat status;
	char again[32];

	if (place < 0)
		return -1;
	snprintf(again, sizeof(again), "/proc/self/fd/%d", place);
	if (!fstat(place, &status) && S_ISREG(status.st_mode))
		fd = open(again, O_RDONLY | O_CLOEXEC);
	close(place);
	return fd;
}
