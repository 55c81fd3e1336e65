// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/perf_entry.h"

#include <endian.h>
#include <string.h>

#include "base/bits.h"

/* Where the fields lie in an entry's third word. The bits above them are not always zero. */
enum {
	MISPREDICTED = BIT(0),
	PREDICTED = BIT(1),
	IN_TX = BIT(2),
	TX_ABORT = BIT(3),
	CYCLES_SHIFT = 4,
	TYPE_SHIFT = 20,
	SPECULATION_SHIFT = 24,
	NEW_TYPE_SHIFT = 26,
	PRIVILEGE_SHIFT = 30,
	TYPE_IS_EXTENDED = 15,
};

static uint8_t type_of(uint64_t word)
{
	uint64_t type = bit_field(word, TYPE_SHIFT, 4);

	if (type == TYPE_IS_EXTENDED)
		type = BRANCH_FAULT_ALIGN + bit_field(word, NEW_TYPE_SHIFT, 4);
	return type < BRANCH_TYPE_COUNT ? (uint8_t)type : BRANCH_UNKNOWN;
}

static uint8_t privilege_of(uint64_t word)
{
	uint64_t privilege = bit_field(word, PRIVILEGE_SHIFT, 3);

	return privilege <= PRIVILEGE_HYPERVISOR ? (uint8_t)privilege : PRIVILEGE_UNKNOWN;
}

static uint16_t flags_of(uint64_t word, const struct capabilities *can)
{
	uint16_t flags = 0;

	if (word & (MISPREDICTED | PREDICTED))
		flags |= BRANCH_HAS_PREDICTION;
	if (word & MISPREDICTED)
		flags |= BRANCH_MISPREDICTED;
	if (can->has_tsx || word & (IN_TX | TX_ABORT))
		flags |= BRANCH_HAS_TSX;
	if (word & IN_TX)
		flags |= BRANCH_IN_TX;
	if (word & TX_ABORT)
		flags |= BRANCH_TX_ABORT;
	if (bit_field(word, CYCLES_SHIFT, 16))
		flags |= BRANCH_HAS_CYCLES;
	return flags;
}

static uint64_t word_of(const struct branch *branch)
{
	unsigned int flags = branch->flags;
	bool is_extended = branch->type >= BRANCH_FAULT_ALIGN;
	uint64_t word =
		(flags & BRANCH_IN_TX ? IN_TX : 0) | (flags & BRANCH_TX_ABORT ? TX_ABORT : 0);

	if (flags & BRANCH_HAS_PREDICTION)
		word |= flags & BRANCH_MISPREDICTED ? MISPREDICTED : PREDICTED;
	if (flags & BRANCH_HAS_CYCLES)
		word |= (uint64_t)branch->cycles << CYCLES_SHIFT;
	if (is_extended)
		word |= (uint64_t)(branch->type - BRANCH_FAULT_ALIGN) << NEW_TYPE_SHIFT;
	word |= (uint64_t)(is_extended ? TYPE_IS_EXTENDED : branch->type) << TYPE_SHIFT;
	return word | (uint64_t)branch->speculation << SPECULATION_SHIFT |
	       (uint64_t)branch->privilege << PRIVILEGE_SHIFT;
}

void perf_entries_encode(void *entries, const struct branch *branches, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct branch *branch = &branches[count - 1 - i];
		uint64_t words[] = { htole64(branch->from), htole64(branch->to),
				     htole64(word_of(branch)) };

		memcpy((char *)entries + i * PERF_ENTRY_SIZE, words, sizeof(words));
	}
}

void perf_entries_decode(struct branch *out, const void *entries, size_t count,
			 const struct capabilities *can)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t words[PERF_ENTRY_SIZE / sizeof(uint64_t)];

		memcpy(words, (const char *)entries + i * PERF_ENTRY_SIZE, sizeof(words));

		uint64_t word = le64toh(words[2]);

		out[count - 1 - i] = (struct branch){
			.from = le64toh(words[0]),
			.to = le64toh(words[1]),
			.cycles = (uint16_t)bit_field(word, CYCLES_SHIFT, 16),
			.flags = flags_of(word, can),
			.entries = 1,
			.type = type_of(word),
			.speculation = (uint8_t)bit_field(word, SPECULATION_SHIFT, 2),
			.privilege = privilege_of(word),
		};
	}
}
