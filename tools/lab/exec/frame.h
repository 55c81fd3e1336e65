// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * What `lab exec` (client.c) and the guest (agent.c) say to each other. A port is a virtio serial
 * port in the guest and a pair of FIFOs on the host, and carries one command at a time.
 */
#ifndef LAB_FRAME_H
#define LAB_FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PORT_COUNT 16
/* A whole frame fits PIPE_BUF, so a client that is killed never leaves half of one behind. */
#define FRAME_DATA_MAX 4088

enum frame_type {
	/* From the client. */
	FRAME_HELLO, /* ends what an earlier client left; the agent echoes the data, unframed */
	FRAME_COMMAND, /* a piece of the command line */
	FRAME_TERMINAL, /* run on a pty; the data is TERM */
	FRAME_RESIZE, /* a struct winsize */
	FRAME_RUN,
	FRAME_INPUT, /* empty at the end of input */
	FRAME_SIGNAL, /* value: the signal for the command's process group */
	FRAME_CLOSE, /* value: the output that has lost its reader */
	/* From the agent. */
	FRAME_OUTPUT, /* value: STDOUT_FILENO or STDERR_FILENO */
	FRAME_WANT_INPUT, /* allows one FRAME_INPUT, so unread input never holds up a signal */
	FRAME_EXIT, /* value: the exit status */
};

struct frame {
	uint16_t type;
	uint16_t value;
	uint32_t size;
	char data[FRAME_DATA_MAX];
};

/* All return false on an error or at the end of the stream, and are safe in signal handlers. */
bool read_all(int fd, void *data, size_t size);
bool write_all(int fd, const void *data, size_t size);
bool frame_receive(int fd, struct frame *frame);
bool frame_send(int fd, enum frame_type type, const void *data, size_t size);
bool frame_send_value(int fd, enum frame_type type, int value);
bool frame_write(int fd, const struct frame *frame);

#endif
