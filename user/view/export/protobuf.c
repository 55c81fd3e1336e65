// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/protobuf.h"

#include <string.h>

#include "base/vec.h"

enum {
	WIRE_VARINT = 0,
	WIRE_BYTES = 2,
	WIRE_TYPE_BITS = 3,
	LONGEST_VARINT = 10,
};

void message_add_varint(struct message *message, uint64_t value)
{
	vec_reserve(message, message->count + LONGEST_VARINT);

	uint8_t *next = message->at + message->count;

	for (; value >= 0x80; value >>= 7)
		*next++ = (uint8_t)(value | 0x80);
	*next++ = (uint8_t)value;
	message->count = (size_t)(next - message->at);
}

void message_add_number(struct message *message, unsigned int field, uint64_t value)
{
	if (!value)
		return;
	message_add_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
	message_add_varint(message, value);
}

void message_add_bytes(struct message *message, unsigned int field, const void *bytes, size_t size)
{
	message_add_varint(message, field << WIRE_TYPE_BITS | WIRE_BYTES);
	message_add_varint(message, size);
	vec_reserve(message, message->count + size);
	if (size)
		memcpy(message->at + message->count, bytes, size);
	message->count += size;
}

void message_move(struct message *message, unsigned int field, struct message *inner)
{
	message_add_bytes(message, field, inner->at, inner->count);
	inner->count = 0;
}
