// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "port.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#include "frame.h"

#define TOKEN_SIZE 8

/* Without O_NONBLOCK this would wait for a QEMU that has ended. */
static int open_fifo(const char *directory, int number, const char *suffix, int mode)
{
	char path[PATH_MAX];

	(void)snprintf(path, sizeof(path), "%s/ports/%d.%s", directory, number, suffix);
	return open(path, mode | O_NONBLOCK | O_CLOEXEC);
}

/* Skips whatever the port's last user left unread, up to the echo of a random token. */
static bool greet(const struct port *port)
{
	char token[TOKEN_SIZE];
	char seen[TOKEN_SIZE];

	if (getrandom(token, sizeof(token), 0) != sizeof(token) ||
	    !frame_send(port->to_guest, FRAME_HELLO, token, sizeof(token)) ||
	    !read_all(port->from_guest, seen, sizeof(seen)))
		return false;
	while (memcmp(seen, token, sizeof(token)) != 0) {
		memmove(seen, seen + 1, sizeof(seen) - 1);
		if (!read_all(port->from_guest, &seen[sizeof(seen) - 1], 1))
			return false;
	}
	return true;
}

bool port_claim(struct port *port, const char *directory)
{
	for (int number = 1;; number = number % PORT_COUNT + 1) {
		int fifo = open_fifo(directory, number, "in", O_WRONLY);

		if (fifo < 0)
			return false;
		if (flock(fifo, LOCK_EX | LOCK_NB) == 0) {
			port->to_guest = fifo;
			port->from_guest = open_fifo(directory, number, "out", O_RDONLY);
			return port->from_guest >= 0 && greet(port);
		}
		close(fifo);
		if (number == PORT_COUNT)
			usleep(20000);
	}
}
