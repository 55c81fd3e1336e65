// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

static int connect_pipes(struct command *command, posix_spawn_file_actions_t *actions,
			 int theirs[STREAM_COUNT])
{
	for (int stream = 0; stream < STREAM_COUNT; stream++) {
		int our_end = stream == STDIN_FILENO;
		int ends[2];

		if (pipe2(ends, O_CLOEXEC))
			return errno;
		command->stream[stream] = ends[our_end];
		theirs[stream] = ends[!our_end];
		fcntl(ends[our_end], F_SETFL, O_NONBLOCK);
		posix_spawn_file_actions_adddup2(actions, theirs[stream], stream);
	}
	return 0;
}

static int connect_terminal(struct command *command, posix_spawn_file_actions_t *actions,
			    const struct winsize *size)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);

	command->stream[STDOUT_FILENO] = master;
	if (master < 0 || unlockpt(master) || ioctl(master, TIOCSWINSZ, size))
		return errno;
	command->stream[STDIN_FILENO] = fcntl(master, F_DUPFD_CLOEXEC, 0);
	/* Opened after setsid(), so it becomes the controlling terminal. */
	posix_spawn_file_actions_addopen(actions, STDIN_FILENO, ptsname(master), O_RDWR, 0);
	posix_spawn_file_actions_adddup2(actions, STDIN_FILENO, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(actions, STDIN_FILENO, STDERR_FILENO);
	return 0;
}

static int spawn_shell(struct command *command, const posix_spawn_file_actions_t *actions,
		       char *line)
{
	char *arguments[] = { "bash", "-c", "--", line, NULL };
	posix_spawnattr_t attributes;
	sigset_t all;
	int error;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
	error = posix_spawn(&command->pid, "/bin/bash", actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	if (error)
		return error;
	command->pidfd = pidfd_open(command->pid, 0);
	return command->pidfd < 0 ? errno : 0;
}

int command_start(struct command *command, char *line, const char *term, const struct winsize *size)
{
	int theirs[STREAM_COUNT] = { -1, -1, -1 };
	posix_spawn_file_actions_t actions;
	int error;

	command->on_terminal = *term != '\0';
	setenv("TERM", command->on_terminal ? term : "dumb", 1);
	/* Loading a locale is slow here, so only terminals get one. */
	setenv("LANG", command->on_terminal ? "C.UTF-8" : "C", 1);
	posix_spawn_file_actions_init(&actions);
	error = command->on_terminal ? connect_terminal(command, &actions, size)
				     : connect_pipes(command, &actions, theirs);
	if (!error)
		error = spawn_shell(command, &actions, line);
	posix_spawn_file_actions_destroy(&actions);
	for (int stream = 0; stream < STREAM_COUNT; stream++)
		if (theirs[stream] >= 0)
			close(theirs[stream]);
	return error;
}

void command_signal(const struct command *command, int number)
{
	if (command->pid)
		kill(-command->pid, number);
}

void command_close_stream(struct command *command, int stream)
{
	if (command->stream[stream] >= 0)
		close(command->stream[stream]);
	command->stream[stream] = -1;
}

int command_finish(struct command *command)
{
	int status = 0;

	if (command->pid)
		waitpid(command->pid, &status, 0);
	if (command->pidfd >= 0)
		close(command->pidfd);
	for (int stream = 0; stream < STREAM_COUNT; stream++)
		command_close_stream(command, stream);
	*command = COMMAND_NONE;
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
