// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/spe.h"

#include "base/bits.h"
#include "model/location.h"

enum {
	EVENT_NOT_TAKEN = 6,
	EVENT_MISPREDICTED = 7,
	EVENT_IN_TRANSACTION = 16,
	INSTRUCTION_SIZE = 4
};

enum {
	EXTENDED_HEADER = 0x20,
	ADDRESS_HEADER = 0xb0,
	LONGEST_READ = 10
};

/* By the header's last byte. Tables, since branches on a packet's kind are often mispredicted. */
static const struct form {
	uint8_t kind, payload_size, index_mask;
} forms[256] = {
	[0x00] = { SPE_PAD, 0, 0 },
	[0x01] = { SPE_END, 0, 0 },
	[0x42] = { SPE_EVENTS, 1, 0 },
	[0x52] = { SPE_EVENTS, 2, 0 },
	[0x62] = { SPE_EVENTS, 4, 0 },
	[0x72] = { SPE_EVENTS, 8, 0 },
	[0x43] = { SPE_DATA_SOURCE, 1, 0 },
	[0x53] = { SPE_DATA_SOURCE, 2, 0 },
	[0x63] = { SPE_DATA_SOURCE, 4, 0 },
	[0x73] = { SPE_DATA_SOURCE, 8, 0 },
	[0x48 ... 0x4b] = { SPE_OPERATION, 1, 3 },
	[0x64 ... 0x67] = { SPE_CONTEXT, 4, 3 },
	[0x71] = { SPE_TIMESTAMP, 8, 0 },
	[0x98 ... 0x9f] = { SPE_COUNTER, 2, 7 },
	[0xb0 ... 0xb7] = { SPE_ADDRESS, 8, 7 },
};

/* Index 0 of a kind is part @first, and so on up to @count. */
static const struct {
	uint8_t first, count;
} parts_by_kind[SPE_KIND_END] = {
	[SPE_ADDRESS] = { SPE_PC, 5 },
	[SPE_COUNTER] = { SPE_TOTAL_LATENCY, 3 },
	[SPE_CONTEXT] = { SPE_CONTEXT_EL1, 2 },
	[SPE_EVENTS] = { SPE_PART_EVENTS, 1 },
	[SPE_DATA_SOURCE] = { SPE_PART_SOURCE, 1 },
	[SPE_TIMESTAMP] = { SPE_PART_TIME, 1 },
};

/* @bytes starts with the header's last byte. */
static inline void read_plain(const uint8_t *bytes, struct packet *packet)
{
	struct form form = forms[bytes[0]];
	unsigned int half_width = 4U * form.payload_size; /* a shift by 64 is undefined */
	uint64_t payload;

	memcpy(&payload, bytes + 1, sizeof(payload));
	packet->value = payload & ((1ULL << half_width << half_width) - 1);
	packet->kind = form.kind;
	packet->size = (uint8_t)(1 + form.payload_size);
	packet->detail = bytes[0] & form.index_mask;
}

static void read_extended(const uint8_t *bytes, struct packet *packet)
{
	unsigned int high_index = bytes[0] & 3, alignment = 2U << high_index;

	read_plain(bytes + 1, packet);
	if (packet->kind == SPE_ADDRESS || packet->kind == SPE_COUNTER) {
		packet->size++;
		packet->detail |= (uint8_t)(high_index << 3);
	} else if (packet->kind == SPE_PAD) {
		packet->kind = SPE_ALIGNMENT;
		packet->size = (uint8_t)(alignment - packet->offset % alignment);
	} else {
		*packet = (struct packet){ packet->offset, 0, PACKET_INVALID, 1, 0 };
	}
}

/* Reads LONGEST_READ bytes, whatever the packet's size. */
static inline void read_packet(const uint8_t *bytes, struct packet *packet)
{
	if (unlikely((bytes[0] & 0xfc) == EXTENDED_HEADER))
		read_extended(bytes, packet);
	else
		read_plain(bytes, packet);
}

/* The filler makes an extended header that is cut in two ask for more bytes. */
static void read_near_end(struct cursor in, struct packet *packet)
{
	uint8_t bytes[LONGEST_READ];

	memset(bytes, ADDRESS_HEADER, sizeof(bytes));
	memcpy(bytes, in.at, in.left);
	read_packet(bytes, packet);
}

size_t spe_decode(struct piece *piece, struct packet *packets, size_t room)
{
	struct piece rest = *piece; /* a copy can stay in registers */
	size_t count = 0;

	for (; rest.in.left && count < room; count++) {
		struct packet *packet = &packets[count];

		packet->offset = piece_offset(&rest);
		if (likely(rest.in.left >= LONGEST_READ))
			read_packet(rest.in.at, packet);
		else
			read_near_end(rest.in, packet);
		if (unlikely(packet->size > rest.in.left)) {
			if (!rest.is_last)
				break;
			*packet = (struct packet){ packet->offset, 0, PACKET_TRUNCATED,
						   (uint8_t)rest.in.left, 0 };
		}
		cursor_take(&rest.in, packet->size);
	}
	*piece = rest;
	return count;
}

unsigned int spe_part_of(const struct packet *packet)
{
	unsigned int part = parts_by_kind[packet->kind].first + packet->detail;

	part = packet->detail < parts_by_kind[packet->kind].count ? part : SPE_PART_COUNT;
	return packet->kind == SPE_OPERATION ? SPE_PART_OPERATION : part;
}

static bool shows_damage(const struct spe_state *state, const struct packet *packet,
			 unsigned int part)
{
	unsigned int present = state->record.present;
	bool has_lost_an_end = present & BIT(part);
	/* What ended the damaged record may have been a byte of a payload. */
	bool is_rest_of_damaged =
		state->follows_damage && !present && part < SPE_PART_COUNT && part != SPE_PC;

	return packet->kind < PACKET_FIRST_KIND || has_lost_an_end || is_rest_of_damaged ||
	       (part == SPE_PART_OPERATION && packet->detail > SPE_CLASS_BRANCH);
}

/* Suspicion lasts for one record, or a processor that starts records otherwise would lose all. */
static void start_record(struct spe_state *state)
{
	*state =
		(struct spe_state){ .follows_damage = state->is_damaged && !state->follows_damage };
}

enum spe_progress spe_assemble(struct spe_state *state, const struct packet *packet)
{
	struct spe_record *record = &state->record;
	unsigned int part = spe_part_of(packet);

	if (state->is_complete)
		start_record(state);
	if (!spe_is_inside_record(state))
		record->offset = packet->offset;
	state->is_damaged |= shows_damage(state, packet, part);
	if (part < SPE_PART_COUNT) {
		record->present |= BIT(part);
		record->parts[part] = packet->value;
	}
	if (part == SPE_PART_OPERATION)
		record->operation_class = packet->detail;
	state->is_complete = packet->kind == SPE_END || packet->kind == SPE_TIMESTAMP ||
			     packet->kind == PACKET_TRUNCATED;
	if (state->is_complete && state->is_damaged)
		return SPE_DROPPED_RECORD;
	return state->is_complete && record->present ? SPE_HAS_RECORD : SPE_IN_RECORD;
}

uint64_t spe_address(unsigned int index, uint64_t payload)
{
	uint64_t addr = bit_field(payload, 0, 56), level = bit_field(payload, 61, 2);
	bool is_code = index <= SPE_TARGET || index == SPE_PREVIOUS_TARGET;
	bool is_high = is_code ? payload >> 63 && (level == 1 || level == 2)
			       : index == SPE_DATA_ADDRESS && addr >> 52 == 0xf;

	return is_high ? addr | 0xffULL << 56 : addr;
}

/* Older CPUs do not say whether it was a call or a return, and then neither do we. */
enum branch_type spe_branch_type(uint64_t operation)
{
	enum {
		NOT_REPORTED,
		CALL,
		RETURN
	};
	bool is_conditional = operation & 1, is_indirect = operation & 2;
	uint64_t link = bit_field(operation, 3, 2);

	if (link == CALL)
		return is_conditional ? BRANCH_COND_CALL
		       : is_indirect  ? BRANCH_IND_CALL
				      : BRANCH_CALL;
	if (link == RETURN)
		return is_conditional ? BRANCH_COND_RET : BRANCH_RET;
	if (is_conditional && !is_indirect)
		return BRANCH_COND;
	return link == NOT_REPORTED ? BRANCH_UNKNOWN : is_indirect ? BRANCH_IND : BRANCH_UNCOND;
}

static uint16_t flags_of(const struct spe_record *record)
{
	uint64_t events = record->parts[SPE_PART_EVENTS];

	return (uint16_t)((record->present & BIT(SPE_PART_EVENTS) ? BRANCH_HAS_PREDICTION : 0) |
			  (events >> EVENT_MISPREDICTED & 1 ? BRANCH_MISPREDICTED : 0) |
			  (events >> EVENT_NOT_TAKEN & 1 ? BRANCH_NOT_TAKEN : 0) |
			  (events >> EVENT_IN_TRANSACTION & 1 ? BRANCH_HAS_TSX | BRANCH_IN_TX : 0) |
			  (record->present & BIT(SPE_TOTAL_LATENCY) ? BRANCH_HAS_LATENCY : 0));
}

bool spe_branch(const struct spe_record *record, struct branch *branch)
{
	unsigned int needed = BIT(SPE_PC) | BIT(SPE_PART_OPERATION);

	if ((record->present & needed) != needed || record->operation_class != SPE_CLASS_BRANCH)
		return false;
	*branch = (struct branch){
		.from = spe_address(SPE_PC, record->parts[SPE_PC]),
		.to = record->present & BIT(SPE_TARGET)
			      ? spe_address(SPE_TARGET, record->parts[SPE_TARGET])
			      : MADE_UP_ADDRESS,
		.latency = (uint16_t)record->parts[SPE_TOTAL_LATENCY],
		.flags = flags_of(record),
		.entries = 1,
		.type = (uint8_t)spe_branch_type(record->parts[SPE_PART_OPERATION]),
	};
	if (branch->flags & BRANCH_NOT_TAKEN)
		branch->to = branch->from + INSTRUCTION_SIZE;
	return true;
}
