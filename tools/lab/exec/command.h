// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A shell command line running in the guest, on pipes or on a pty. */
#ifndef LAB_COMMAND_H
#define LAB_COMMAND_H

#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/types.h>

#define STREAM_COUNT 3

struct command {
	pid_t pid; /* 0 if nothing runs */
	int pidfd;
	int stream[STREAM_COUNT]; /* our non-blocking ends of its stdin, stdout and stderr, or -1 */
	bool on_terminal;
};

#define COMMAND_NONE ((struct command){ .pidfd = -1, .stream = { -1, -1, -1 } })

/* Uses a pty if term is not empty. Returns 0 or an errno value. */
int command_start(struct command *command, char *line, const char *term,
		  const struct winsize *size);
void command_signal(const struct command *command, int number);
void command_close_stream(struct command *command, int stream);
/* Waits for the end, frees everything, and returns the status as a shell would. */
int command_finish(struct command *command);

#endif
