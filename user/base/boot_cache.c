// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/boot_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/map.h"

struct cache_header {
	uint64_t key, checksum;
};

static bool is_roots_alone(int fd, struct stat *status)
{
	return fd >= 0 && !fstat(fd, status) && !status->st_uid && !(status->st_mode & 077);
}

static int open_folder(bool may_create)
{
	const char *path = secure_getenv("BRANCHSNOOP_CACHE");
	struct stat status;

	path = path ? path : "/run/branchsnoop";
	if (geteuid())
		return -1;
	if (may_create)
		mkdir(path, 0700);

	int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0 || is_roots_alone(fd, &status))
		return fd;
	close(fd);
	return -1;
}

/* 0 if the boot or our own file cannot be told. */
static uint64_t full_key(const char *name, uint64_t key)
{
	char boot[64];
	struct stat self;

	if (!file_read_line("/proc/sys/kernel/random/boot_id", boot, sizeof(boot)) ||
	    stat("/proc/self/exe", &self))
		return 0;
	key = hash_bytes(hash_pair(key, (uint64_t)self.st_size), &self.st_mtim,
			 sizeof(self.st_mtim));
	return hash_text(hash_text(key, name), boot) | 1;
}

static uint64_t checksum(const void *bytes, size_t size)
{
	return hash_bytes(size, bytes, size);
}

static const struct cache_header *map_entry(const char *name, size_t *size)
{
	int folder = open_folder(false);
	int fd = folder < 0 ? -1
			    : openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	void *map = MAP_FAILED;

	if (is_roots_alone(fd, &status) && (size_t)status.st_size >= sizeof(struct cache_header)) {
		*size = (size_t)status.st_size;
		map = mmap(NULL, *size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	}
	if (fd >= 0)
		close(fd);
	if (folder >= 0)
		close(folder);
	return map == MAP_FAILED ? NULL : map;
}

bool boot_cache_get(struct cache_entry *entry, const char *name, uint64_t key)
{
	size_t size;
	const struct cache_header *header = map_entry(name, &size);

	if (!header)
		return false;
	*entry = (struct cache_entry){ header + 1, size - sizeof(*header) };
	if (header->key && header->key == full_key(name, key) &&
	    header->checksum == checksum(entry->bytes, entry->size))
		return true;
	boot_cache_release(entry);
	return false;
}

void boot_cache_release(struct cache_entry *entry)
{
	munmap((struct cache_header *)entry->bytes - 1, sizeof(struct cache_header) + entry->size);
	*entry = (struct cache_entry){ 0 };
}

bool boot_cache_get_value(const char *name, uint64_t key, void *value, size_t size)
{
	struct cache_entry entry;

	if (!boot_cache_get(&entry, name, key))
		return false;

	bool fits = entry.size == size;

	if (fits)
		memcpy(value, entry.bytes, size);
	boot_cache_release(&entry);
	return fits;
}

/* A new file takes the place of the old, which another run may have mapped. */
void boot_cache_put(const char *name, uint64_t key, const void *bytes, size_t size)
{
	int folder = open_folder(true);

	if (folder < 0)
		return;

	struct cache_header header = { full_key(name, key), checksum(bytes, size) };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)bytes, size } };
	int fd = openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	char descriptor[32];

	snprintf(descriptor, sizeof(descriptor), "/proc/self/fd/%d", fd);
	if (fd >= 0 && writev(fd, parts, 2) == (ssize_t)(sizeof(header) + size)) {
		unlinkat(folder, name, 0);
		if (linkat(AT_FDCWD, descriptor, folder, name, AT_SYMLINK_FOLLOW))
			log_debug("cannot cache %s: %s", name, strerror(errno));
	}
	if (fd >= 0)
		close(fd);
	close(folder);
}
