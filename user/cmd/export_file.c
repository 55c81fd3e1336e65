// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/export_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"

static char *folder_of(const char *path)
{
	char *copy = xstrdup(path), *folder = xstrdup(dirname(copy));

	free(copy);
	return folder;
}

/* It is only ever created exclusively, so a link that is planted there is an error. */
static char *temporary_name(const char *path)
{
	char *folder = folder_of(path);
	uint64_t random;

	if (getrandom(&random, sizeof(random), GRND_NONBLOCK) != sizeof(random))
		random = now_ns();

	char *name = xasprintf("%s/.branchsnoop-%016" PRIx64, folder, random);

	free(folder);
	return name;
}

/* A file without a name leaves nothing behind even after SIGKILL, but not every file system has
 * them, and naming one needs /proc. */
static int create_new_file(struct export_file *file)
{
	char *folder = folder_of(file->path);
	int fd = access("/proc/self/fd", F_OK)
			 ? -1
			 : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	free(folder);
	file->replaces = true;
	if (fd >= 0)
		return fd;
	file->temporary = temporary_name(file->path);
	return open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* These links are the system's own, and stand for descriptors that we were given. */
static bool names_a_descriptor(const char *path)
{
	const char *number = text_starts(path, "/dev/fd/") || text_starts(path, "/proc/self/fd/")
				     ? strrchr(path, '/') + 1
				     : "";

	return text_equal(path, "/dev/stdout") || text_equal(path, "/dev/stderr") ||
	       (*number && !number[strspn(number, "0123456789")] && !strchr(path, '.'));
}

static int open_path(struct export_file *file)
{
	struct stat status;

	if (names_a_descriptor(file->path))
		return open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (lstat(file->path, &status))
		return errno == ENOENT && *file->path ? create_new_file(file) : -1;
	if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
		return create_new_file(file);
	if (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode))
		return open(file->path, O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
	errno = S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
	return -1;
}

int export_file_open(struct export_file *file, const char *path, struct error *error)
{
	*file = (struct export_file){ .path = path };

	int fd = path ? open_path(file) : STDOUT_FILENO;

	if (fd < 0) {
		fail_errno(error, errno, "cannot create '%s'", path);
		free(file->temporary);
		return error_fix(error, "give -o a file in a folder that you can write to");
	}
	file->writer = writer_new(fd);
	return 0;
}

/* linkat() cannot replace a file, so the new one takes a temporary name first. */
static int give_name(struct export_file *file)
{
	char *name = temporary_name(file->path), descriptor[32];

	snprintf(descriptor, sizeof(descriptor), "/proc/self/fd/%d", file->writer->fd);

	int code = linkat(AT_FDCWD, descriptor, AT_FDCWD, name, AT_SYMLINK_FOLLOW) ? errno : 0;

	if (code)
		free(name);
	else
		file->temporary = name;
	return code;
}

/* Returns an errno, or 0. A network file system may report a failed write only at close(). */
static int put_in_place(struct export_file *file)
{
	int code = file->replaces && !file->temporary ? give_name(file) : 0;

	if (close(file->writer->fd) && !code)
		code = errno;
	if (!code && file->replaces && rename(file->temporary, file->path))
		code = errno;
	return code;
}

static int explain_failure(const struct export_file *file, int code, struct error *error)
{
	fail_errno(error, code, "cannot write to %s", file->path ? file->path : "standard output");
	return error_fix(error, "%s; make room, or write elsewhere with -o",
			 file->replaces ? "nothing was changed" : "the export is incomplete");
}

int export_file_close(struct export_file *file, int result, struct error *error)
{
	writer_flush(file->writer);

	int code = file->writer->error;

	if (file->path && !result && !code)
		code = put_in_place(file);
	else if (file->path)
		close(file->writer->fd);
	if (file->temporary && (result || code))
		unlink(file->temporary);
	if (!result && code && code != EPIPE)
		result = explain_failure(file, code, error);
	free(file->temporary);
	free(file->writer);
	return result;
}
