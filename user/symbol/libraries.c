// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/libraries.h"

#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/safe_open.h"
#include "base/text.h"

#define CACHE_MAGIC "glibc-ld.so.cache1.1"

enum {
	MOST_LIBRARIES = 512,
	LARGEST_CACHE = 16 << 20,
	CACHE_HEADER_SIZE = 48,
};

struct cache_line {
	uint32_t flags, name, path, os_version; /* the middle two are offsets in the file */
	uint64_t capabilities;
};

struct library_search {
	struct libraries *libraries;
	const char *root;
	uint16_t machine; /* of the first file */
	char *cache; /* ld.so.cache and a NUL */
	size_t cache_size;
};

/* Takes @fd over. */
static void add_file(struct libraries *libraries, const char *path, int fd)
{
	struct stat status;
	bool is_new = !fstat(fd, &status) && libraries->count < MOST_LIBRARIES;

	vec_for_each(old, libraries)
		is_new = is_new && (old->device != status.st_dev || old->inode != status.st_ino);
	if (is_new)
		vec_push(libraries, (struct library){ arena_strdup(&libraries->strings, path), fd,
						      status.st_dev, status.st_ino });
	else
		close(fd);
}

static bool try_path(struct library_search *search, const char *path)
{
	int fd = open_regular_file(search->root, path);
	Elf64_Ehdr header;

	if (fd < 0)
		return false;
	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    (search->machine && header.e_machine != search->machine)) {
		close(fd);
		return false;
	}
	search->machine = header.e_machine;
	add_file(search->libraries, path, fd);
	return true;
}

/* $ORIGIN is the folder of @user. */
static bool try_folders(struct library_search *search, const char *folders, const char *user,
			const char *name)
{
	const char *slash = strrchr(user, '/');
	bool is_found = false;

	for (size_t length; folders && *folders && !is_found;
	     folders += length + !!folders[length]) {
		int skip = text_starts(folders, "$ORIGIN")     ? (int)strlen("$ORIGIN")
			   : text_starts(folders, "${ORIGIN}") ? (int)strlen("${ORIGIN}")
							       : 0;

		length = strcspn(folders, ":");

		char *path =
			xasprintf("%.*s%.*s/%s",
				  !skip	  ? 0
				  : slash ? (int)(slash - user)
					  : 1,
				  slash ? user : ".", (int)length - skip, folders + skip, name);

		is_found = length && try_path(search, path);
		free(path);
	}
	return is_found;
}

static void read_cache(struct library_search *search)
{
	int fd = open_regular_file(search->root, "/etc/ld.so.cache");
	struct stat status;
	size_t size =
		fd >= 0 && !fstat(fd, &status) ? MIN((size_t)status.st_size, LARGEST_CACHE) : 0;

	search->cache = xcalloc(size + 1, 1);
	if (size > CACHE_HEADER_SIZE && read(fd, search->cache, size) == (ssize_t)size &&
	    text_starts(search->cache, CACHE_MAGIC))
		search->cache_size = size;
	if (fd >= 0)
		close(fd);
}

static bool try_cache(struct library_search *search, const char *name)
{
	uint32_t count = 0;
	struct cache_line line;

	if (!search->cache)
		read_cache(search);
	if (search->cache_size)
		memcpy(&count, search->cache + strlen(CACHE_MAGIC), sizeof(count));
	for (size_t at = CACHE_HEADER_SIZE; count-- && at + sizeof(line) <= search->cache_size;
	     at += sizeof(line)) {
		memcpy(&line, search->cache + at, sizeof(line));
		if (MAX(line.name, line.path) < search->cache_size && !line.capabilities &&
		    text_equal(search->cache + line.name, name) &&
		    try_path(search, search->cache + line.path))
			return true;
	}
	return false;
}

/* Debian's loader looks in a folder for each architecture, even without a cache. */
static bool try_usual_folders(struct library_search *search, const char *user, const char *name)
{
	const char *arch = arch_get(arch_of_elf(search->machine))->name;
	char *folders = xasprintf("/lib/%s-linux-gnu:/usr/lib/%s-linux-gnu:%s", arch, arch,
				  "/lib64:/usr/lib64:/lib:/usr/local/lib:/usr/lib");
	bool is_found = try_folders(search, folders, user, name);

	free(folders);
	return is_found;
}

static bool find_library(struct library_search *search, const struct elf_needs *needs,
			 const char *user, const char *name)
{
	if (strchr(name, '/'))
		return try_path(search, name);
	return try_folders(search, search->root ? NULL : getenv("LD_LIBRARY_PATH"), user, name) ||
	       try_folders(search, needs->search_path, user, name) || try_cache(search, name) ||
	       try_usual_folders(search, user, name);
}

void libraries_add_needed(struct libraries *libraries, const char *root, const char *path)
{
	struct library_search search = { libraries, .root = root };
	size_t first = libraries->count;

	try_path(&search, path);
	for (size_t i = first; i < libraries->count; i++) {
		struct library user = libraries->at[i];
		struct elf_needs needs;

		elf_read_needs(&needs, user.fd, &libraries->strings);
		vec_for_each(name, &needs.libraries)
			find_library(&search, &needs, user.path, *name);
		if (needs.interpreter)
			try_path(&search, needs.interpreter);
		vec_free(&needs.libraries);
	}
	free(search.cache);
}

/* map_files has the very file even if it was replaced, but takes more privilege. */
static void add_mapped_file(struct libraries *libraries, uint32_t pid, const char *line)
{
	const char *path = strchr(line, '/'), *permissions = strchr(line, ' ');
	char *end, name[PATH_MAX];

	if (!path || !permissions || strlen(permissions) < strlen(" r-x") || permissions[3] != 'x')
		return;

	uint64_t start = strtoull(line, &end, 16);

	snprintf(name, sizeof(name), "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%llx", pid, start,
		 strtoull(end + 1, NULL, 16));

	int fd = open_regular_file(NULL, name);

	snprintf(name, sizeof(name), "/proc/%" PRIu32 "/root", pid);
	if (fd >= 0 || (fd = open_regular_file(name, path)) >= 0)
		add_file(libraries, path, fd);
}

void libraries_add_mapped(struct libraries *libraries, uint32_t pid)
{
	char *path = xasprintf("/proc/%" PRIu32 "/maps", pid), *line = NULL;
	FILE *maps = fopen(path, "re");

	for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
		line[strcspn(line, "\n")] = '\0';
		add_mapped_file(libraries, pid, line);
	}
	if (maps)
		fclose(maps);
	free(line);
	free(path);
}

const struct library *libraries_find(const struct libraries *libraries, const char *name,
				     struct linked_symbol *symbol)
{
	vec_for_each(library, libraries) {
		*symbol = elf_find_function(library->fd, SHT_DYNSYM, name);
		if (symbol->linkage > LINKAGE_IMPORTED)
			return library;
	}
	return NULL;
}

void libraries_free(struct libraries *libraries)
{
	vec_for_each(library, libraries)
		close(library->fd);
	vec_free(libraries);
	arena_free(&libraries->strings);
}

char *find_on_path(const char *name)
{
	const char *folders = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";

	if (strchr(name, '/'))
		return xstrdup(name);
	for (size_t length; folders && *folders; folders += length + !!folders[length]) {
		length = strcspn(folders, ":");

		char *path = xasprintf("%.*s%s%s", (int)length, folders, length ? "/" : "", name);

		if (!access(path, X_OK))
			return path;
		free(path);
	}
	return NULL;
}
