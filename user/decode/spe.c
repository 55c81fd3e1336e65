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

static const struct form {
	uint8_t mask, match, index_mask;
	enum spe_kind kind;
} forms[] = {
	{ 0xf8, 0xb0, 7, SPE_ADDRESS },	    { 0xf8, 0x98, 7, SPE_COUNTER },
	{ 0xcf, 0x42, 0, SPE_EVENTS },	    { 0xfc, 0x48, 3, SPE_OPERATION },
	{ 0xff, 0x71, 0, SPE_TIMESTAMP },   { 0xfc, 0x64, 3, SPE_CONTEXT },
	{ 0xcf, 0x43, 0, SPE_DATA_SOURCE },
};

/* Sets the kind, the index and the size, and returns the header's length. */
static unsigned int read_header(const struct cursor *in, struct packet *packet)
{
	uint8_t first = in->at[0];
	bool is_extended = (first & 0xfc) == 0x20;
	uint8_t last = !is_extended ? first : in->left > 1 ? in->at[1] : 0xb0;
	unsigned int length = is_extended ? 2 : 1, alignment = 2U << (first & 3);

	packet->kind = first == 0 ? SPE_PAD : first == 1 ? SPE_END : PACKET_INVALID;
	packet->size = 1;
	if (is_extended && !last) {
		packet->kind = SPE_ALIGNMENT;
		packet->size = (uint8_t)(alignment - packet->offset % alignment);
		return packet->size;
	}
	for (size_t i = 0; i < (is_extended ? 2 : ARRAY_SIZE(forms)) && first > 1; i++) {
		if ((last & forms[i].mask) == forms[i].match) {
			packet->kind = (uint8_t)forms[i].kind;
			packet->detail = (uint8_t)((is_extended ? (first & 3) << 3 : 0) |
						   (last & forms[i].index_mask));
			packet->size = (uint8_t)(length + (1U << (last >> 4 & 3)));
			return length;
		}
	}
	return 1;
}

size_t spe_decode(struct piece *piece, struct packet *packets, size_t room)
{
	size_t count = 0;

	for (; piece->in.left && count < room; count++) {
		struct packet *packet = &packets[count];

		*packet = (struct packet){ .offset = piece_offset(piece) };

		unsigned int header = read_header(&piece->in, packet);

		if (packet->size <= piece->in.left) {
			cursor_take(&piece->in, header);
			packet->value = cursor_number(&piece->in, packet->size - header);
			continue;
		}
		if (!piece->is_last)
			break;
		*packet = (struct packet){ packet->offset, 0, PACKET_TRUNCATED,
					   (uint8_t)piece->in.left, 0 };
		cursor_take(&piece->in, piece->in.left);
	}
	return count;
}

unsigned int spe_part_of(const struct packet *packet)
{
	switch (packet->kind) {
	case SPE_ADDRESS:
		return packet->detail <= SPE_PREVIOUS_TARGET ? packet->detail : SPE_PART_COUNT;
	case SPE_COUNTER:
		return packet->detail <= 2 ? SPE_TOTAL_LATENCY + packet->detail : SPE_PART_COUNT;
	case SPE_CONTEXT:
		return packet->detail <= 1 ? SPE_CONTEXT_EL1 + packet->detail : SPE_PART_COUNT;
	case SPE_OPERATION:
		return SPE_PART_OPERATION;
	case SPE_EVENTS:
		return SPE_PART_EVENTS;
	case SPE_DATA_SOURCE:
		return SPE_PART_SOURCE;
	default:
		return packet->kind == SPE_TIMESTAMP ? SPE_PART_TIME : SPE_PART_COUNT;
	}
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
