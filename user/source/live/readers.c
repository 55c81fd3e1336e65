// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/readers.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
	NAME_SIZE = 64
};

/* Something written to, by the name that /proc gives it: "pipe:[1234]" or "/dev/pts/3". */
struct channel {
	char name[NAME_SIZE];
};

static struct channel channel_at(const char *process, const char *fd)
{
	struct channel channel = { 0 };
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%s/fd/%s", process, fd);
	if (readlink(path, channel.name, sizeof(channel.name) - 1) < 0)
		channel.name[0] = '\0';
	return channel;
}

/* A descriptor's link in /proc is writable exactly if the descriptor is. */
static bool is_read_end(const char *process, const char *fd)
{
	char path[PATH_MAX];
	struct stat link;

	snprintf(path, sizeof(path), "/proc/%s/fd/%s", process, fd);
	return !lstat(path, &link) && !(link.st_mode & S_IWUSR);
}

static bool is_master_of(const char *process, const char *fd, const char *terminal_number)
{
	char path[PATH_MAX], wanted[2 * NAME_SIZE], line[2 * NAME_SIZE];
	bool found = false;

	snprintf(path, sizeof(path), "/proc/%s/fdinfo/%s", process, fd);
	snprintf(wanted, sizeof(wanted), "tty-index:\t%s\n", terminal_number);

	FILE *info = fopen(path, "re");

	if (!info)
		return false;
	while (!found && fgets(line, sizeof(line), info))
		found = text_equal(line, wanted);
	fclose(info);
	return found;
}

static bool fd_reads(const char *process, const char *fd, const struct channel *channel)
{
	struct channel held = channel_at(process, fd);

	if (text_starts(channel->name, "pipe:"))
		return text_equal(held.name, channel->name) && is_read_end(process, fd);
	return strstr(held.name, "ptmx") &&
	       is_master_of(process, fd, channel->name + strlen("/dev/pts/"));
}

static bool process_reads(const char *process, const struct channel *channel)
{
	char path[PATH_MAX];
	bool found = false;

	snprintf(path, sizeof(path), "/proc/%s/fd", process);

	DIR *fds = opendir(path);

	if (!fds)
		return false;
	for (struct dirent *fd; !found && (fd = readdir(fds));)
		found = fd_reads(process, fd->d_name, channel);
	closedir(fds);
	return found;
}

static void add_once(struct task_ids *pids, uint32_t pid)
{
	for (unsigned int i = 0; i < pids->count; i++)
		if (pids->at[i] == pid)
			return;
	if (pids->count < MAX_TASK_IDS)
		pids->at[pids->count++] = pid;
}

static void add_readers_of(uint32_t writer, int fd, struct task_ids *pids)
{
	char process[NAME_SIZE], number[NAME_SIZE];

	snprintf(process, sizeof(process), "%u", writer);
	snprintf(number, sizeof(number), "%d", fd);

	struct channel channel = channel_at(process, number);
	bool has_readers =
		text_starts(channel.name, "pipe:") || text_starts(channel.name, "/dev/pts/");
	DIR *processes = has_readers ? opendir("/proc") : NULL;

	if (!processes)
		return;
	for (struct dirent *entry; (entry = readdir(processes));) {
		uint64_t pid;

		if (parse_unsigned(entry->d_name, &pid) && process_reads(entry->d_name, &channel))
			add_once(pids, (uint32_t)pid);
	}
	closedir(processes);
}

bool proc_is_ours(void)
{
	char self[NAME_SIZE] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

void find_output_readers(int fd, struct task_ids *pids)
{
	unsigned int next = pids->count;

	if (!proc_is_ours())
		return;
	add_readers_of((uint32_t)getpid(), fd, pids);
	for (; next < pids->count; next++)
		add_readers_of(pids->at[next], STDOUT_FILENO, pids);
}
