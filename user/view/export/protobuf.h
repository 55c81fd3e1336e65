// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The two wire types of Protocol Buffers that pprof's profiles use. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_PROTOBUF_H
#define BRANCHSNOOP_VIEW_EXPORT_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed one is empty. Release it with vec_free(). */
struct message {
	uint8_t *at;
	size_t count, room;
};

/* An element of a packed field. */
void message_add_varint(struct message *message, uint64_t value);

/* Leaves out a 0, which is every field's default. */
void message_add_number(struct message *message, unsigned int field, uint64_t value);
void message_add_bytes(struct message *message, unsigned int field, const void *bytes, size_t size);

/* Adds @inner, a message or a packed field, and empties it for its next use. */
void message_move(struct message *message, unsigned int field, struct message *inner);

#endif
