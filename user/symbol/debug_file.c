// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/debug_file.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/safe_open.h"
#include "base/text.h"
#include "symbol/catalog.h"

#define DEBUG_FOLDER "/usr/lib/debug"

struct hunt {
	const struct image *image;
	const struct symbol_search *search;
	debug_file_fn *take;
	void *context;
};

static bool offer(const struct hunt *hunt, int fd, const char *path)
{
	if (fd < 0)
		return false;
	if (hunt->take(hunt->context, fd, path))
		return true;
	close(fd);
	return false;
}

static bool PRINTF_LIKE(2, 3) try_path(const struct hunt *hunt, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return offer(hunt, open_regular_file(hunt->search->symfs, path), path);
}

static bool try_build_id(const struct hunt *hunt)
{
	char id[BUILD_ID_TEXT_SIZE];

	build_id_format(&hunt->image->build_id, id);
	return try_path(hunt, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2);
}

static bool try_kernel(const struct hunt *hunt, const char *release)
{
	return try_path(hunt, DEBUG_FOLDER "/boot/vmlinux-%s", release) ||
	       try_path(hunt, DEBUG_FOLDER "/lib/modules/%s/vmlinux", release) ||
	       try_path(hunt, "/lib/modules/%s/build/vmlinux", release) ||
	       try_path(hunt, "/boot/vmlinux-%s", release);
}

/* A module's file may have dashes where its name has underscores. */
static bool is_file_of_module(const char *path, const char *module)
{
	const char *file = basename(path);

	for (; *module && (*file == *module || (*file == '-' && *module == '_')); module++)
		file++;
	return !*module && text_starts(file, ".ko");
}

static bool try_module_at(const struct hunt *hunt, const char *release, const char *path)
{
	static const char *const endings[] = { "", ".debug", ".xz", ".zst", ".gz" };
	int stem = (int)(strstr(basename(path), ".ko") - path + (int)strlen(".ko"));

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (try_path(hunt, DEBUG_FOLDER "/lib/modules/%s/%.*s%s", release, stem, path,
			     endings[i]))
			return true;
	return try_path(hunt, "/lib/modules/%s/%s", release, path);
}

static bool try_module(const struct hunt *hunt, const char *release)
{
	char *list = xasprintf("/lib/modules/%s/modules.dep", release), *line = NULL;
	int fd = open_regular_file(hunt->search->symfs, list);
	FILE *modules = fd < 0 ? NULL : fdopen(fd, "r");
	bool found = false;

	for (size_t room = 0; modules && !found && getline(&line, &room, modules) > 0;) {
		line[strcspn(line, ":")] = '\0';
		found = is_file_of_module(line, hunt->image->name) &&
			try_module_at(hunt, release, line);
	}
	if (modules)
		fclose(modules);
	free(line);
	free(list);
	return found;
}

static bool try_program(const struct hunt *hunt, const char *path)
{
	int folder = (int)(basename(path) - path);

	return try_path(hunt, DEBUG_FOLDER "%s.debug", path) || try_path(hunt, "%s.debug", path) ||
	       try_path(hunt, "%.*s.debug/%s.debug", folder, path, path + folder);
}

/* Loaded only when asked for, since it brings in a whole HTTP client. */
static bool try_debuginfod(const struct hunt *hunt)
{
	void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
	const struct build_id *id = &hunt->image->build_id;

	if (!library) {
		log_warning("--debuginfod needs the package libdebuginfod1: %s", dlerror());
		return false;
	}

	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	int (*find)(void *, const uint8_t *, int, char **) =
		dlsym(library, "debuginfod_find_debuginfo");
	void (*end)(void *) = dlsym(library, "debuginfod_end");
	void *client = begin();
	int fd = client ? find(client, id->bytes, id->size, NULL) : -1;

	end(client);
	if (fd < 0)
		log_note("debuginfod has no file for %s: %s", hunt->image->name,
			 getenv("DEBUGINFOD_URLS") ? strerror(-fd) : "DEBUGINFOD_URLS is not set");
	return offer(hunt, fd, "debuginfod's file");
}

static bool try_usual_paths(const struct hunt *hunt)
{
	const struct image *image = hunt->image;

	if (image->kind == CODE_USER)
		return try_program(hunt, image->name);
	if (!image->release)
		return false;
	return image->kind == CODE_KERNEL ? try_kernel(hunt, image->release)
					  : try_module(hunt, image->release);
}

static bool try_named_vmlinux(const struct hunt *hunt, const char *path)
{
	int fd = open_regular_file(NULL, path);

	if (fd < 0)
		log_warning("cannot open --vmlinux %s", path);
	return offer(hunt, fd, path);
}

bool debug_file_find(const struct image *image, debug_file_fn *take, void *context)
{
	struct hunt hunt = { image, &image->catalog->search, take, context };

	if (image->kind == CODE_KERNEL && hunt.search->vmlinux)
		return try_named_vmlinux(&hunt, hunt.search->vmlinux);
	/* Without a build id, nothing shows that a file belongs to the image. */
	if (!image->build_id.size)
		return false;
	return try_build_id(&hunt) || try_usual_paths(&hunt) ||
	       (hunt.search->debuginfod && try_debuginfod(&hunt));
}

/* The form of a kernel's release tells whose it is. */
static void name_kernel_package(const char *release, char *name, size_t size)
{
	if (strstr(release, ".el") || strstr(release, ".fc") || strstr(release, ".amzn"))
		snprintf(name, size, "kernel-debuginfo-%s", release);
	else if (strstr(release, "-default"))
		snprintf(name, size, "kernel-default-debuginfo");
	else if (strstr(release, "-amd64") || strstr(release, "-arm64"))
		snprintf(name, size, "linux-image-%s-dbg", release);
	else
		snprintf(name, size,
			 "the kernel's debug package (on Ubuntu, linux-image-%s-dbgsym)", release);
}

void debug_file_suggest(const struct image *image)
{
	struct catalog *catalog = image->catalog;
	char package[256];

	if (image->kind == CODE_USER) {
		log_debug(
			"no source lines for %s: build it with -g, or install its -dbgsym or -debuginfo package",
			image->name);
		return;
	}
	if (catalog->has_suggested_package || !image->release)
		return;
	catalog->has_suggested_package = true;
	name_kernel_package(image->release, package, sizeof(package));
	log_note("for source lines, install %s, or give --vmlinux or --debuginfod", package);
}
