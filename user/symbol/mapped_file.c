// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/mapped_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/safe_open.h"
#include "base/text.h"
#include "symbol/elf_file.h"
#include "symbol/program.h"

enum {
	MOST_ANCESTORS = 8,
	PROC_PATH_SIZE = 96
};

bool mapped_file_is_anonymous(const struct mapped_file *file)
{
	const char *path = file->path;

	return !*path || text_starts(path, "//anon") || text_starts(path, "[anon") ||
	       text_equal(path, "[heap]") || text_starts(path, "/memfd:") ||
	       text_starts(path, "/dev/zero");
}

/* Returns @fd if it is the mapped file, and otherwise closes it. An inode's number means something
 * only on the machine and at the time of the mapping. */
static int keep_if_same(int fd, const struct mapped_file *file, bool is_live)
{
	struct stat status;

	if (fd < 0)
		return -1;
	if (file->build_id.size) {
		struct build_id id = elf_build_id(fd);

		if (build_id_equal(&id, &file->build_id))
			return fd;
		log_debug("not using this machine's %s: its build id differs", file->path);
	} else if (is_live && !fstat(fd, &status) && status.st_ino == file->inode) {
		return fd;
	}
	close(fd);
	return -1;
}

/* A short-lived process has gone by now, but an ancestor usually shares its view of the files. */
static int open_live(const struct processes *all, const struct process *process,
		     const struct user_mapping *mapping)
{
	char path[PROC_PATH_SIZE];

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64,
		 process->pid, mapping->start, mapping->end);

	int fd = keep_if_same(open_regular_file(NULL, path), mapping->file, true);

	for (unsigned int i = 0; fd < 0 && process && i < MOST_ANCESTORS; i++) {
		snprintf(path, sizeof(path), "/proc/%" PRIu32 "/root", process->pid);
		fd = keep_if_same(open_regular_file(path, mapping->file->path), mapping->file,
				  true);
		process = map_get(&all->by_pid, process->parent, 0);
	}
	return fd;
}

static int open_file(const struct processes *all, const struct process *process,
		     const struct user_mapping *mapping, const char *symfs)
{
	const struct mapped_file *file = mapping->file;

	if (text_equal(file->path, "[vdso]"))
		return all->are_live && mapping->start > UINT32_MAX ? program_open_vdso() : -1;

	int fd = all->are_live ? open_live(all, process, mapping) : -1;

	if (fd >= 0 || file->path[0] != '/')
		return fd;
	fd = open_regular_file(symfs, file->path);
	/* With no build id to check, a recording has only the user's word for it. */
	return symfs && !file->build_id.size && !all->are_live
		       ? fd
		       : keep_if_same(fd, file, all->are_live);
}

struct image *mapped_file_image(const struct processes *all, const struct process *process,
				const struct user_mapping *mapping, struct catalog *catalog)
{
	struct mapped_file *file = mapping->file;

	if (!file->image)
		file->image = program_image(catalog, file->path,
					    open_file(all, process, mapping, catalog->search.symfs),
					    file->build_id);
	return file->image;
}

/* The id that the process knows itself by: the last on its NSpid line. */
static uint32_t innermost_pid(uint32_t pid)
{
	char path[PROC_PATH_SIZE], line[256];

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/status", pid);

	FILE *status = fopen(path, "re");

	if (!status)
		return pid;
	while (fgets(line, sizeof(line), status))
		if (text_starts(line, "NSpid:\t"))
			pid = (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10);
	fclose(status);
	return pid;
}

/* Anyone can write to /tmp, so the map must belong to the process's user, or to root. */
static int open_jit_map(uint32_t pid)
{
	char root[PROC_PATH_SIZE], path[PROC_PATH_SIZE];
	struct stat process = { 0 }, map;

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", pid);
	snprintf(path, sizeof(path), "/tmp/perf-%" PRIu32 ".map", innermost_pid(pid));

	bool is_running = !lstat(root, &process) && !access(root, F_OK);
	int fd = open_regular_file(is_running ? root : "/", path);

	if (fd < 0 || (!fstat(fd, &map) && (map.st_uid == 0 || map.st_uid == process.st_uid)))
		return fd;
	close(fd);
	return -1;
}

struct image *jit_image_at(const struct processes *all, struct process *process,
			   struct catalog *catalog, uint64_t addr)
{
	if (process->jit && image_symbol_at(process->jit, addr))
		return process->jit;
	if (!all->are_live || now_ns() < process->next_jit_read_ns)
		return NULL;

	int fd = open_jit_map(process->pid);

	if (fd < 0) {
		process->next_jit_read_ns = now_ns() + NS_PER_SECOND;
		return NULL;
	}
	if (!process->jit) {
		char *name = xasprintf("jit-%" PRIu32, process->pid);

		process->jit = catalog_adopt(catalog, image_new(CODE_USER, name));
		free(name);
	}
	program_read_jit_map(process->jit, fd);
	return image_symbol_at(process->jit, addr) ? process->jit : NULL;
}
