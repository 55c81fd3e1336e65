// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"

enum {
	EXIT_GRACE_MS = 1000
};

struct child {
	const char *name;
	pid_t pid;
	int pidfd;
	int channel; /* carries "go" to the child, and the errno of a failed exec back */
	bool has_ended;
};

static void __attribute__((noreturn))
run_when_told(int channel, char *const *argv, bool stdout_is_taken)
{
	char go;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	signal(SIGTERM, SIG_DFL);
	if (stdout_is_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(channel, &go, 1) == 1) {
		execvp(argv[0], argv);

		int code = errno;

		send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

int child_fork(struct child **out, char *const *argv, bool stdout_is_taken, struct error *error)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_errno(error, errno, "cannot start '%s'", argv[0]);

	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run_when_told(ends[1], argv, stdout_is_taken);
	}

	int pidfd = pid < 0 ? -1 : pidfd_open(pid, 0);
	int code = errno;

	close(ends[1]);
	if (pidfd < 0) {
		close(ends[0]);
		return fail_errno(error, code, "cannot start '%s'", argv[0]);
	}
	*out = xcalloc(1, sizeof(**out));
	**out = (struct child){ .name = argv[0], .pid = pid, .pidfd = pidfd, .channel = ends[0] };
	return 0;
}

int child_fd(const struct child *child)
{
	return child->pidfd;
}

int child_start(struct child *child, struct error *error)
{
	int code;

	send(child->channel, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(child->channel, &code, sizeof(code))) != sizeof(code))
		return 0;
	fail_errno(error, code, "cannot run '%s'", child->name);
	return error_fix(error, "give the path of a program that can be run, or put it on PATH");
}

bool child_has_ended(struct child *child)
{
	int status;

	if (child->has_ended)
		return true;

	pid_t reaped = waitpid(child->pid, &status, WNOHANG);

	if (reaped > 0 && WIFSIGNALED(status))
		log_note("%s was ended by a signal: %s", child->name, strsignal(WTERMSIG(status)));
	else if (reaped > 0 && WEXITSTATUS(status))
		log_note("%s exited with status %d", child->name, WEXITSTATUS(status));
	child->has_ended = reaped != 0;
	return child->has_ended;
}

void child_free(struct child *child)
{
	if (!child)
		return;
	close(child->channel);
	if (!child->has_ended) {
		pidfd_send_signal(child->pidfd, SIGTERM, NULL, 0);
		poll(&(struct pollfd){ child->pidfd, POLLIN, 0 }, 1, EXIT_GRACE_MS);
		waitpid(child->pid, NULL, WNOHANG);
	}
	close(child->pidfd);
	free(child);
}
