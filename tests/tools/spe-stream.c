// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* spe-stream SEED COUNT: writes COUNT made-up Arm SPE records, with packets of every kind. It
 * shares no code with the product. */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	PAGE = 4096,
	LONGEST_RECORD = 128
};

enum header {
	PADDING = 0x00,
	END = 0x01,
	EXTENDED = 0x20,
	EVENTS = 0x42,
	DATA_SOURCE = 0x43,
	OPERATION = 0x48,
	CONTEXT = 0x64,
	TIMESTAMP = 0x71,
	COUNTER = 0x98,
	ADDRESS = 0xb0
};

enum {
	OTHER,
	MEMORY,
	BRANCH
};

enum {
	RETIRED = 1 << 1,
	NOT_TAKEN = 1 << 6,
	MISPREDICTED = 1 << 7
};

struct stream {
	uint64_t random, offset, time;
};

static uint64_t below(struct stream *stream, uint64_t limit)
{
	stream->random = stream->random * 6364136223846793005 + 1442695040888963407;
	return (stream->random >> 24) % limit;
}

static bool one_in(struct stream *stream, uint64_t times)
{
	return !below(stream, times);
}

static void put_byte(struct stream *stream, uint64_t byte)
{
	putchar_unlocked((uint8_t)byte);
	stream->offset++;
}

static void put_packet(struct stream *stream, uint64_t header, uint64_t payload)
{
	put_byte(stream, header);
	for (unsigned int i = 0; i < 1U << (header >> 4 & 3); i++)
		put_byte(stream, payload >> 8 * i);
}

/* A small index may have a long header too. */
static void put_indexed(struct stream *stream, enum header header, uint64_t index, uint64_t payload)
{
	if (index > 7 || one_in(stream, 16))
		put_byte(stream, EXTENDED | index >> 3);
	put_packet(stream, header | (index & 7), payload);
}

static void pad_to(struct stream *stream, uint64_t multiple)
{
	while (stream->offset % multiple)
		put_byte(stream, PADDING);
}

static void put_alignment(struct stream *stream)
{
	uint64_t order = 1 + below(stream, 2);

	pad_to(stream, 2);
	put_byte(stream, EXTENDED | order);
	put_byte(stream, PADDING);
	pad_to(stream, 2U << order);
}

/* Non-secure, at EL0, EL1 or EL2. */
static uint64_t code_address(struct stream *stream)
{
	uint64_t level = below(stream, 3), start = level ? 0xff800008000000 : 0x400000;

	return 1ULL << 63 | level << 61 | (start + 4 * below(stream, 64));
}

static uint64_t address_near(struct stream *stream, uint64_t pc)
{
	return pc ^ 4 * below(stream, 4);
}

static void put_events(struct stream *stream, uint64_t events)
{
	put_packet(stream, EVENTS | below(stream, 4) << 4, events | RETIRED);
}

static void put_branch(struct stream *stream, uint64_t pc)
{
	static const uint8_t kinds[] = {
		0x00, 0x01, 0x01, 0x02, 0x08, 0x0a, 0x12, 0x18, 0x19, 0x1a
	};
	uint8_t kind = kinds[below(stream, sizeof(kinds))];
	bool falls_through = kind & 1 && one_in(stream, 2);

	put_packet(stream, OPERATION | BRANCH, kind);
	put_events(stream,
		   (falls_through ? NOT_TAKEN : 0U) | (one_in(stream, 4) ? MISPREDICTED : 0U));
	put_indexed(stream, ADDRESS, 1, falls_through ? pc + 4 : address_near(stream, pc));
}

static void put_access(struct stream *stream)
{
	static const uint8_t kinds[] = { 0x00, 0x04, 0x10, 0x30, 0x06, 0x0a, 0x12, 0x28, 0xbc };
	uint8_t kind = kinds[below(stream, sizeof(kinds))];
	uint64_t tag = below(stream, 16) << 56, source = below(stream, 15);

	put_packet(stream, OPERATION | MEMORY, kind | below(stream, 2));
	put_events(stream, below(stream, 1 << 12) & 0xf3c);
	put_indexed(stream, ADDRESS, 2, tag | below(stream, 1ULL << 40));
	put_indexed(stream, COUNTER, 2, below(stream, 100));
	if (one_in(stream, 2))
		put_indexed(stream, ADDRESS, 3, 1ULL << 63 | tag | below(stream, 1ULL << 36));
	put_packet(stream, DATA_SOURCE | below(stream, 4) << 4, source);
}

static void put_other(struct stream *stream)
{
	static const uint8_t kinds[] = { 0x00, 0x01, 0x28, 0x3e };

	put_packet(stream, OPERATION | OTHER, kinds[below(stream, sizeof(kinds))]);
	put_events(stream, below(stream, 4) << 17);
}

static void put_extras(struct stream *stream)
{
	if (one_in(stream, 8))
		put_indexed(stream, ADDRESS, 4, code_address(stream));
	if (one_in(stream, 16)) {
		uint64_t unknown_index = 5 + below(stream, 27);

		put_indexed(stream, COUNTER, unknown_index, below(stream, 1 << 16));
	}
	if (one_in(stream, 16))
		put_alignment(stream);
}

static void put_record(struct stream *stream)
{
	uint64_t pc = code_address(stream), kind = below(stream, 4), level = below(stream, 2);

	put_packet(stream, ADDRESS, pc);
	put_packet(stream, CONTEXT | level, 100 + below(stream, 4));
	put_indexed(stream, COUNTER, 1, below(stream, 20));
	put_indexed(stream, COUNTER, 0, 20 + below(stream, 1000));
	if (kind == OTHER)
		put_other(stream);
	else if (kind == MEMORY)
		put_access(stream);
	else
		put_branch(stream, pc);
	put_extras(stream);
	stream->time += below(stream, 5000);
	if (one_in(stream, 4))
		put_byte(stream, END);
	else
		put_packet(stream, TIMESTAMP, stream->time);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: spe-stream SEED COUNT");

	struct stream stream = { .random = strtoull(argv[1], NULL, 0), .time = 1ULL << 36 };

	for (uint64_t count = strtoull(argv[2], NULL, 0); count; count--) {
		/* perf cannot read a record that is split between two of its chunks. */
		if (PAGE - stream.offset % PAGE < LONGEST_RECORD)
			pad_to(&stream, PAGE);
		put_record(&stream);
	}
	return fflush(stdout) != 0;
}
