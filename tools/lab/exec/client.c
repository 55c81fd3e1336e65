// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* client [-T] DIR COMMAND_LINE: the host's side of `lab exec`. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frame.h"
#include "port.h"
#include "terminal.h"

#define DEFAULT_TIMEOUT_SECONDS 300
#define CONSOLE_TAIL_LINES "100"

enum {
	STATUS_USAGE = 2,
	STATUS_TIMEOUT = 124,
	STATUS_GUEST_GONE = 125
};

static struct port port = { -1, -1 };

static void give_up(int number)
{
	static const char message[] = "lab: the command ran out of time and was killed; "
				      "LAB_TIMEOUT sets the limit in seconds\n";

	frame_send_value(port.to_guest, FRAME_SIGNAL, SIGKILL);
	terminal_restore();
	if (number != SIGALRM)
		_exit(128 + number);
	write_all(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(STATUS_TIMEOUT);
}

static void send_size(void)
{
	struct winsize size = terminal_size();

	frame_send(port.to_guest, FRAME_RESIZE, &size, sizeof(size));
}

static void forward_signal(int number)
{
	int saved_errno = errno;

	if (number == SIGWINCH)
		send_size();
	else
		frame_send_value(port.to_guest, FRAME_SIGNAL, number);
	errno = saved_errno;
}

static void handle(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler };

	sigaction(number, &action, NULL);
}

static bool arm_timeout(void)
{
	const char *text = getenv("LAB_TIMEOUT");
	unsigned long seconds = DEFAULT_TIMEOUT_SECONDS;
	char *end;

	if (text && *text) {
		seconds = strtoul(text, &end, 10);
		if (*end || seconds > UINT_MAX) {
			dprintf(STDERR_FILENO, "lab: LAB_TIMEOUT takes whole seconds, not '%s'\n",
				text);
			return false;
		}
	}
	handle(SIGALRM, give_up);
	alarm((unsigned int)seconds);
	return true;
}

static void request_terminal(void)
{
	const char *term = getenv("TERM");

	if (!term || !*term)
		term = "dumb";
	frame_send(port.to_guest, FRAME_TERMINAL, term, strlen(term));
	handle(SIGWINCH, forward_signal);
	send_size();
	terminal_make_raw();
}

/* Signals wait until there is a command to receive them. */
static void start_command(const char *line, bool on_terminal)
{
	static const int forwarded[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2 };
	sigset_t held;

	sigemptyset(&held);
	for (size_t i = 0; i < sizeof(forwarded) / sizeof(*forwarded); i++)
		sigaddset(&held, forwarded[i]);
	sigprocmask(SIG_BLOCK, &held, NULL);
	for (size_t i = 0; i < sizeof(forwarded) / sizeof(*forwarded); i++)
		handle(forwarded[i], forward_signal);
	if (on_terminal)
		request_terminal();
	while (*line) {
		size_t size = strnlen(line, FRAME_DATA_MAX);

		frame_send(port.to_guest, FRAME_COMMAND, line, size);
		line += size;
	}
	frame_send_value(port.to_guest, FRAME_RUN, 0);
	sigprocmask(SIG_UNBLOCK, &held, NULL);
}

/* Returns false if it has to be tried again. */
static bool send_input(void)
{
	char data[FRAME_DATA_MAX];
	ssize_t count = read(STDIN_FILENO, data, sizeof(data));

	if (count < 0 && (errno == EINTR || errno == EAGAIN))
		return false;
	frame_send(port.to_guest, FRAME_INPUT, data, count < 0 ? 0 : (size_t)count);
	return true;
}

/* Returns the command's status, or -1 if the guest went away. */
static int relay(void)
{
	struct pollfd events[] = { { -1, POLLIN, 0 }, { port.from_guest, POLLIN, 0 } };
	struct pollfd *input = &events[0];
	struct frame frame;

	for (;;) {
		if (poll(events, 2, -1) < 0)
			continue;
		if (input->revents && send_input())
			input->fd = -1;
		if (!events[1].revents)
			continue;
		if (!frame_receive(port.from_guest, &frame))
			return -1;
		if (frame.type == FRAME_EXIT)
			return frame.value;
		if (frame.type == FRAME_WANT_INPUT)
			input->fd = STDIN_FILENO;
		else if (!write_all(frame.value, frame.data, frame.size))
			frame_send_value(port.to_guest, FRAME_CLOSE, frame.value);
	}
}

static void report_lost_guest(const char *directory)
{
	char console[PATH_MAX];

	(void)snprintf(console, sizeof(console), "%s/console", directory);
	dprintf(STDERR_FILENO, "lab: the guest panicked or was stopped; its console ends:\n");
	if (fork() == 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execlp("tail", "tail", "-n", CONSOLE_TAIL_LINES, "--", console, NULL);
		_exit(1);
	}
	wait(NULL);
}

/* Or a FIFO would take the place of a closed standard stream. */
static void fill_standard_streams(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

int main(int argc, char **argv)
{
	bool on_terminal = argc == 4 && strcmp(argv[1], "-T") == 0;
	int status = -1;

	if (argc != 3 + on_terminal || !arm_timeout())
		return STATUS_USAGE;
	fill_standard_streams();
	handle(SIGPIPE, SIG_IGN);
	handle(SIGQUIT, give_up);
	if (port_claim(&port, argv[argc - 2])) {
		start_command(argv[argc - 1], on_terminal);
		status = relay();
	}
	terminal_restore();
	if (status >= 0)
		return status;
	report_lost_guest(argv[argc - 2]);
	return STATUS_GUEST_GONE;
}
