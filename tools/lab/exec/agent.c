// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The guest's process 1 after boot: one child per port runs the commands that arrive there. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "frame.h"

#define COMMAND_LINE_MAX (128 * 1024) /* the kernel's limit on one argument */
#define LAST_FRAMES_MAX 256 /* more than a pipe holds */
#define STATUS_CANNOT_RUN 126

struct session {
	int port;
	struct command command;
	struct winsize size;
	char term[FRAME_DATA_MAX + 1];
	char line[COMMAND_LINE_MAX];
	size_t line_length;
	struct frame input;
	size_t input_written;
};

static void reset(struct session *session)
{
	command_signal(&session->command, SIGKILL);
	command_finish(&session->command);
	session->term[0] = '\0';
	session->line_length = 0;
	session->input.size = 0;
	session->input_written = 0;
}

static void append_to_line(struct session *session, const struct frame *frame)
{
	if (session->line_length + frame->size >= sizeof(session->line))
		return;
	memcpy(session->line + session->line_length, frame->data, frame->size);
	session->line_length += frame->size;
}

static void run(struct session *session)
{
	struct frame message = { .type = FRAME_OUTPUT, .value = STDERR_FILENO };
	int error;

	session->line[session->line_length] = '\0';
	error = command_start(&session->command, session->line, session->term, &session->size);
	if (!error) {
		frame_send_value(session->port, FRAME_WANT_INPUT, 0);
		return;
	}
	message.size = (uint32_t)snprintf(message.data, sizeof(message.data),
					  "lab: the guest cannot run bash: %s\n", strerror(error));
	frame_write(session->port, &message);
	frame_send_value(session->port, FRAME_EXIT, STATUS_CANNOT_RUN);
	reset(session);
}

static void accept_input(struct session *session, const struct frame *frame)
{
	static const char end_of_file = 'D' & 0x1f;
	struct command *command = &session->command;

	session->input = *frame;
	session->input_written = 0;
	if (frame->size)
		return;
	if (command->on_terminal)
		write_all(command->stream[STDIN_FILENO], &end_of_file, 1);
	command_close_stream(command, STDIN_FILENO);
}

static void resize(struct session *session, const struct frame *frame)
{
	memcpy(&session->size, frame->data, sizeof(session->size));
	if (session->command.on_terminal)
		ioctl(session->command.stream[STDOUT_FILENO], TIOCSWINSZ, &session->size);
}

static void obey(struct session *session, const struct frame *frame)
{
	switch (frame->type) {
	case FRAME_HELLO:
		reset(session);
		write_all(session->port, frame->data, frame->size);
		break;
	case FRAME_COMMAND:
		append_to_line(session, frame);
		break;
	case FRAME_TERMINAL:
		memcpy(session->term, frame->data, frame->size);
		session->term[frame->size] = '\0';
		break;
	case FRAME_RESIZE:
		resize(session, frame);
		break;
	case FRAME_RUN:
		run(session);
		break;
	case FRAME_INPUT:
		accept_input(session, frame);
		break;
	case FRAME_SIGNAL:
		command_signal(&session->command, frame->value);
		break;
	case FRAME_CLOSE:
		command_close_stream(&session->command, frame->value % STREAM_COUNT);
		break;
	default:
		errx(1, "unknown frame type %d", frame->type);
	}
}

static void feed_input(struct session *session)
{
	ssize_t count = write(session->command.stream[STDIN_FILENO],
			      session->input.data + session->input_written,
			      session->input.size - session->input_written);

	if (count < 0) {
		if (errno != EAGAIN)
			command_close_stream(&session->command, STDIN_FILENO);
		return;
	}
	session->input_written += (size_t)count;
	if (session->input_written == session->input.size)
		frame_send_value(session->port, FRAME_WANT_INPUT, 0);
}

/* Returns whether there was any. */
static bool forward_output(struct session *session, int stream)
{
	struct frame frame = { .type = FRAME_OUTPUT, .value = (uint16_t)stream };
	ssize_t count = read(session->command.stream[stream], frame.data, sizeof(frame.data));

	if (count <= 0) {
		if (count == 0 || errno != EAGAIN)
			command_close_stream(&session->command, stream);
		return false;
	}
	frame.size = (uint32_t)count;
	return frame_write(session->port, &frame);
}

/* Does not wait for the end of the output: a background job may hold it open. */
static void report_exit(struct session *session)
{
	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
		for (int frames = 0; frames < LAST_FRAMES_MAX; frames++)
			if (!forward_output(session, stream))
				break;
	frame_send_value(session->port, FRAME_EXIT, command_finish(&session->command));
}

static void handle_events(struct session *session)
{
	enum {
		ENDED = STREAM_COUNT,
		PORT,
		EVENT_COUNT
	};
	const int *stream = session->command.stream;
	bool has_input = session->input_written < session->input.size;
	struct pollfd events[EVENT_COUNT] = {
		[STDIN_FILENO] = { has_input ? stream[STDIN_FILENO] : -1, POLLOUT, 0 },
		[STDOUT_FILENO] = { stream[STDOUT_FILENO], POLLIN, 0 },
		[STDERR_FILENO] = { stream[STDERR_FILENO], POLLIN, 0 },
		[ENDED] = { session->command.pidfd, POLLIN, 0 },
		[PORT] = { session->port, POLLIN, 0 },
	};
	struct frame frame;

	if (poll(events, EVENT_COUNT, -1) < 0)
		return;
	if (events[STDIN_FILENO].revents)
		feed_input(session);
	for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++)
		if (events[output].revents)
			forward_output(session, output);
	if (events[ENDED].revents)
		report_exit(session);
	if (events[PORT].revents && frame_receive(session->port, &frame))
		obey(session, &frame);
}

static _Noreturn void serve(int port)
{
	static struct session session;

	session.port = port;
	session.command = COMMAND_NONE;
	for (;;)
		handle_events(&session);
}

/* The driver adds its ports some time after it is loaded. */
static int open_port(int number)
{
	char path[sizeof("/dev/vport0p") + 16];

	(void)snprintf(path, sizeof(path), "/dev/vport0p%d", number);
	for (;;) {
		int port = open(path, O_RDWR | O_CLOEXEC);

		if (port >= 0)
			return port;
		if (errno != ENOENT && errno != ENXIO)
			err(1, "cannot open %s", path);
		usleep(10000);
	}
}

int main(void)
{
	(void)signal(SIGPIPE, SIG_IGN);
	for (int number = 1; number <= PORT_COUNT; number++) {
		int port = open_port(number);
		pid_t child = fork();

		if (child < 0)
			err(1, "cannot fork");
		if (child == 0)
			serve(port);
		close(port);
	}
	dprintf(STDOUT_FILENO, "lab: ready\n");
	/* Process 1 inherits every orphan. */
	while (wait(NULL) > 0)
		continue;
	return 1;
}
