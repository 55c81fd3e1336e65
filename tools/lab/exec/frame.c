// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "frame.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define HEADER_SIZE offsetof(struct frame, data)

static bool worth_retrying(int fd, short event)
{
	struct pollfd ready = { .fd = fd, .events = event };

	if (errno != EAGAIN)
		return errno == EINTR;
	return poll(&ready, 1, -1) >= 0 || errno == EINTR;
}

bool read_all(int fd, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = read(fd, (char *)data + done, size - done);

		if (count > 0)
			done += (size_t)count;
		else if (count == 0 || !worth_retrying(fd, POLLIN))
			return false;
	}
	return true;
}

bool write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)data + done, size - done);

		if (count >= 0)
			done += (size_t)count;
		else if (!worth_retrying(fd, POLLOUT))
			return false;
	}
	return true;
}

bool frame_receive(int fd, struct frame *frame)
{
	return read_all(fd, frame, HEADER_SIZE) && frame->size <= FRAME_DATA_MAX &&
	       read_all(fd, frame->data, frame->size);
}

bool frame_write(int fd, const struct frame *frame)
{
	return write_all(fd, frame, HEADER_SIZE + frame->size);
}

bool frame_send(int fd, enum frame_type type, const void *data, size_t size)
{
	struct frame frame = { .type = (uint16_t)type, .size = (uint32_t)size };

	if (size > FRAME_DATA_MAX)
		return false;
	memcpy(frame.data, data, size);
	return frame_write(fd, &frame);
}

bool frame_send_value(int fd, enum frame_type type, int value)
{
	struct frame frame = { .type = (uint16_t)type, .value = (uint16_t)value };

	return frame_write(fd, &frame);
}
