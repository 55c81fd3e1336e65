// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/target/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define TRACEFS "/sys/kernel/tracing"
#define DEBUGFS "/sys/kernel/debug"

static bool can_read(const char *path)
{
	return faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0;
}

static const char *mount_point(void)
{
	return !can_read(TRACEFS "/events") && can_read(DEBUGFS "/tracing/events") ? DEBUGFS
		       "/tracing"
										   : TRACEFS;
}

int tracefs_check(struct error *error)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/available_events", mount_point());

	int fd = open(path, O_RDONLY | O_CLOEXEC), code = errno;

	if (fd >= 0) {
		close(fd);
		return 0;
	}
	fail_errno(error, code, "cannot read %s", path);
	if (code == ENOENT) {
		error_cause(error, "tracefs is not mounted");
		return error_fix(error, "run `mount -t tracefs tracefs " TRACEFS "` as root");
	}
	error_cause(error, "this process may not read tracefs");
	return code == EACCES ? error_fix(error, "run as root, for example with sudo") : -1;
}

static void read_lines(struct tracefs *tracefs, const char *folder, const char *file,
		       void (*take)(struct tracefs *tracefs, const char *line))
{
	char path[PATH_MAX], *line = NULL;
	size_t room = 0;

	snprintf(path, sizeof(path), "%s/%s", folder, file);

	FILE *in = fopen(path, "re");

	if (!in)
		return;
	while (getline(&line, &room, in) > 0)
		take(tracefs, line);
	free(line);
	fclose(in);
}

static char *first_word(struct tracefs *tracefs, const char *text)
{
	return arena_strndup(&tracefs->strings, text, strcspn(text, " \n"));
}

/* "sched:sched_switch" */
static void take_event(struct tracefs *tracefs, const char *line)
{
	char *category = first_word(tracefs, line), *colon = strchr(category, ':');

	if (!colon)
		return;
	*colon = '\0';
	vec_push(&tracefs->events, (struct trace_event){ category, colon + 1 });
}

/* "nft_do_chain [nf_tables]" */
static void take_traceable(struct tracefs *tracefs, const char *line)
{
	++*names_at(&tracefs->traceable, first_word(tracefs, line));
}

/* "0xffffffff81036b50-0xffffffff81036bd0\tdo_int3" */
static void take_blacklisted(struct tracefs *tracefs, const char *line)
{
	const char *tab = strchr(line, '\t');

	if (tab)
		*names_at(&tracefs->blacklist, first_word(tracefs, tab + 1)) = true;
}

void tracefs_read_events(struct tracefs *tracefs)
{
	if (!tracefs->has_read_events)
		read_lines(tracefs, mount_point(), "available_events", take_event);
	tracefs->has_read_events = true;
}

uint32_t tracefs_event_id(const char *category, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/events/%s/%s/id", mount_point(), category, name);
	return (uint32_t)file_read_number(path, 0);
}

const struct names *tracefs_traceable(struct tracefs *tracefs)
{
	if (!tracefs->has_read_traceable)
		read_lines(tracefs, mount_point(), "available_filter_functions", take_traceable);
	tracefs->has_read_traceable = true;
	return tracefs->traceable.map.count ? &tracefs->traceable : NULL;
}

bool tracefs_is_blacklisted(struct tracefs *tracefs, const char *function)
{
	if (!tracefs->has_read_blacklist)
		read_lines(tracefs, DEBUGFS, "kprobes/blacklist", take_blacklisted);
	tracefs->has_read_blacklist = true;
	return names_get(&tracefs->blacklist, function);
}

void tracefs_free(struct tracefs *tracefs)
{
	vec_free(&tracefs->events);
	names_free(&tracefs->traceable);
	names_free(&tracefs->blacklist);
	arena_free(&tracefs->strings);
}
