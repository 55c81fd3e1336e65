// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/pt.h"

#include "base/bits.h"

enum {
	LONGEST_PACKET = PT_SYNC_SIZE,
	LONGEST_CYC = 10
};

/* The decoders below may read LONGEST_PACKET bytes. Those past the end of the stream are zeros. */
static inline uint64_t payload(const uint8_t *bytes, unsigned int size)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return bit_field(word, 0, size * 8);
}

static inline void set(struct packet *packet, unsigned int kind, unsigned int size, uint64_t value,
		       unsigned int detail)
{
	packet->kind = (uint8_t)kind;
	packet->size = (uint8_t)size;
	packet->value = value;
	packet->detail = (uint8_t)detail;
}

static inline void set_invalid(struct packet *packet, unsigned int size_needed_to_tell)
{
	set(packet, PACKET_INVALID, size_needed_to_tell, 0, 0);
}

/* The highest bit that is set marks where the outcomes end. */
static inline void set_outcomes(struct packet *packet, unsigned int size, uint64_t bits)
{
	unsigned int count = 63 - (unsigned int)__builtin_clzll(bits | 1);

	set(packet, PT_TNT, size, bits & ((1ULL << count) - 1), count);
}

/* Together, since a branch between these two common kinds would often be mispredicted. */
static inline void read_outcomes_or_pad(uint8_t byte, struct packet *packet)
{
	set_outcomes(packet, 1, byte >> 1);
	packet->kind = byte ? PT_TNT : PT_PAD;
}

static inline void read_ip(const struct pt_state *state, const uint8_t *bytes, enum pt_kind kind,
			   struct packet *packet)
{
	enum {
		SIGN_EXTENDED = 3,
		RESERVED = 9
	};
	static const uint8_t sizes[] = { 0, 2, 4, 6, 6, RESERVED, 8, RESERVED };
	unsigned int form = bytes[0] >> 5, size = sizes[form];

	if (size == RESERVED) {
		set_invalid(packet, 1);
		return;
	}

	uint64_t low = payload(bytes + 1, size),
		 high = state->last_ip - bit_field(state->last_ip, 0, size * 8);

	set(packet, kind, 1 + size, form == SIGN_EXTENDED ? sign_extend(low, 48) : high | low,
	    form);
}

static inline void read_cycles(const uint8_t *bytes, struct packet *packet)
{
	uint64_t value = bytes[0] >> 3;
	unsigned int size = 1;

	for (bool more = bytes[0] & 4; more; more = bytes[size++] & 1) {
		if (size == LONGEST_CYC) {
			set_invalid(packet, size);
			return;
		}
		value |= (uint64_t)(bytes[size] >> 1) << (7 * size - 2);
	}
	set(packet, PT_CYC, size, value, 0);
}

/* How many bytes it takes to see that these are no PSB. */
static unsigned int size_of_broken_sync(const uint8_t *bytes)
{
	unsigned int same = 0;

	while (bytes[same] == (uint8_t)PT_SYNC[same])
		same++;
	return same + 1;
}

static inline void read_extended(const uint8_t *bytes, struct packet *packet)
{
	static const struct {
		uint8_t kind, size, header;
	} forms[256] = {
		[0x82] = { PT_PSB, 16, 16 },  [0x23] = { PT_PSBEND, 2, 2 },
		[0xf3] = { PT_OVF, 2, 2 },    [0x83] = { PT_STOP, 2, 2 },
		[0x43] = { PT_PIP, 8, 2 },    [0xc8] = { PT_VMCS, 7, 2 },
		[0x03] = { PT_CBR, 4, 2 },    [0x73] = { PT_TMA, 7, 2 },
		[0xc3] = { PT_MNT, 11, 3 },   [0x12] = { PT_PTW, 6, 2 },
		[0x92] = { PT_PTW, 6, 2 },    [0x32] = { PT_PTW, 10, 2 },
		[0xb2] = { PT_PTW, 10, 2 },   [0x62] = { PT_EXSTOP, 2, 2 },
		[0xe2] = { PT_EXSTOP, 2, 2 }, [0xc2] = { PT_MWAIT, 10, 2 },
		[0x22] = { PT_PWRE, 4, 2 },   [0xa2] = { PT_PWRX, 7, 2 },
		[0x63] = { PT_BBP, 3, 2 },    [0x33] = { PT_BEP, 2, 2 },
		[0xb3] = { PT_BEP, 2, 2 },    [0x13] = { PT_CFE, 4, 2 },
		[0x53] = { PT_EVD, 11, 3 },   [0xa3] = { PT_TNT, 8, 2 },
	};
	unsigned int kind = forms[bytes[1]].kind, size = forms[bytes[1]].size,
		     header = forms[bytes[1]].header;

	if (!size)
		set_invalid(packet, 2);
	else if (kind == PT_MNT && bytes[2] != 0x88)
		set_invalid(packet, 3);
	else if (kind == PT_PSB && memcmp(bytes, PT_SYNC, size) != 0)
		set_invalid(packet, size_of_broken_sync(bytes));
	else if (kind == PT_TNT)
		set_outcomes(packet, size, payload(bytes + header, size - header));
	else
		set(packet, kind, size, size > header ? payload(bytes + header, size - header) : 0,
		    kind == PT_EVD ? bytes[2] & 0x3fU : bytes[1] >> 7);
}

static inline void read_by_opcode(const uint8_t *bytes, struct packet *packet)
{
	unsigned int trigger_size = bytes[1] & 0x40 ? 5 : 3;

	if (bytes[0] == 0x59)
		set(packet, PT_MTC, 2, bytes[1], 0);
	else if (bytes[0] == 0x19)
		set(packet, PT_TSC, 8, payload(bytes + 1, 7), 0);
	else if (bytes[0] == 0xd9)
		set(packet, PT_TRIG, trigger_size, payload(bytes + 1, trigger_size - 1), 0);
	else if (bytes[0] == 0x99 && bytes[1] >> 5 <= 1 && (bytes[1] & 3) != 3)
		set(packet, PT_MODE, 2, bytes[1], 0);
	else
		set_invalid(packet, bytes[0] == 0x99 ? 2 : 1);
}

static inline void read_packet(const struct pt_state *state, const uint8_t *bytes,
			       struct packet *packet)
{
	static const uint8_t ip_kinds[32] = {
		[0x0d] = PT_TIP, [0x11] = PT_TIP_PGE, [0x01] = PT_TIP_PGD, [0x1d] = PT_FUP
	};
	uint8_t first = bytes[0];

	if (unlikely(state->item_size) && (first & 7) == 4)
		set(packet, PT_BIP, 1U + state->item_size, payload(bytes + 1, state->item_size),
		    first >> 3);
	else if (likely(!(first & 1) && first != 2))
		read_outcomes_or_pad(first, packet);
	else if ((first & 3) == 3)
		read_cycles(bytes, packet);
	else if (ip_kinds[first & 0x1f])
		read_ip(state, bytes, ip_kinds[first & 0x1f], packet);
	else if (first == 2)
		read_extended(bytes, packet);
	else
		read_by_opcode(bytes, packet);
}

static inline void update_state(struct pt_state *state, const struct packet *packet)
{
	if (unlikely(state->item_size) && !pt_keeps_block_open(packet->kind))
		state->item_size = 0;
	if (packet->kind >= PT_TIP && packet->kind <= PT_FUP)
		state->last_ip = packet->value;
	else if (unlikely(packet->kind == PT_PSB))
		state->last_ip = 0;
	else if (unlikely(packet->kind == PT_BBP))
		state->item_size = packet->value & 0x80 ? 4 : 8;
}

/* How many bytes precede the next PSB, or cannot be part of one. A payload can end in the same
 * pattern, so of a longer run the last sixteen bytes count. */
static size_t find_sync(const struct piece *piece, bool *is_found)
{
	const uint8_t *start = piece->in.at, *end = start + piece->in.left;
	const uint8_t *sync = memmem(start, piece->in.left, PT_SYNC, PT_SYNC_SIZE);

	while (sync && end - sync >= PT_SYNC_SIZE + 2 &&
	       memcmp(sync + PT_SYNC_SIZE, PT_SYNC, 2) == 0)
		sync += 2;
	*is_found = sync && (piece->is_last || end - sync >= PT_SYNC_SIZE + 2);
	if (sync)
		return (size_t)(sync - start);
	return piece->is_last ? piece->in.left
			      : piece->in.left - MIN(piece->in.left, PT_SYNC_SIZE - 1);
}

/* Returns true if it wrote a packet, which says how much was skipped. */
static bool resynchronise(struct pt_state *state, struct piece *piece, struct packet *packet)
{
	size_t skipped = find_sync(piece, &state->is_synced);

	cursor_take(&piece->in, skipped);
	state->skipped += skipped;
	if (!state->skipped || (!state->is_synced && !piece->is_last))
		return false;
	*packet = (struct packet){ piece_offset(piece) - state->skipped, state->skipped,
				   PACKET_SKIPPED, 0, 0 };
	state->skipped = 0;
	return true;
}

/* Decodes the packets that start before @limit, up to @room of them or an invalid one. */
static size_t decode_run(struct pt_state *shared_state, struct piece *piece, const uint8_t *limit,
			 struct packet *packets, size_t room)
{
	/* Copies, so that the loop keeps them in registers. */
	struct pt_state state = *shared_state;
	const uint8_t *start = piece->in.at, *at = start;
	uint64_t start_offset = piece_offset(piece);
	struct packet *packet = packets;

	for (; at < limit && packet < packets + room; at += packet++->size) {
		packet->offset = start_offset + (uint64_t)(at - start);
		read_packet(&state, at, packet);
		if (unlikely(packet->kind == PACKET_INVALID)) {
			packet++;
			break;
		}
		update_state(&state, packet);
	}
	*shared_state = state;
	cursor_take(&piece->in, (size_t)(at - start));
	return (size_t)(packet - packets);
}

/* Decodes one packet from a padded copy. Returns 0 if it may go on in the next piece. */
static size_t decode_near_end(struct pt_state *state, struct piece *piece, struct packet *packet)
{
	uint8_t padded[2 * LONGEST_PACKET] = { 0 };
	struct piece copy = { cursor_over(padded, sizeof(padded)),
			      piece_offset(piece) + sizeof(padded), true };
	struct pt_state after = *state;

	memcpy(padded, piece->in.at, piece->in.left);
	decode_run(&after, &copy, padded + 1, packet, 1);
	if (packet->size <= piece->in.left)
		*state = after;
	else if (piece->is_last)
		set(packet, PACKET_TRUNCATED, (unsigned int)piece->in.left, 0, 0);
	else
		return 0;
	if (packet->kind != PACKET_INVALID)
		cursor_take(&piece->in, packet->size);
	return 1;
}

size_t pt_decode(struct pt_state *state, struct piece *piece, struct packet *packets, size_t room)
{
	if (!state->is_synced && resynchronise(state, piece, packets))
		return 1;
	if (!state->is_synced || !piece->in.left)
		return 0;

	size_t count =
		piece->in.left > LONGEST_PACKET
			? decode_run(state, piece, piece->in.at + piece->in.left - LONGEST_PACKET,
				     packets, room)
			: decode_near_end(state, piece, packets);

	if (count && packets[count - 1].kind == PACKET_INVALID) {
		*state = (struct pt_state){ .skipped = 1 };
		packets[count - 1].size = 1;
		cursor_take(&piece->in, 1);
	}
	return count;
}
