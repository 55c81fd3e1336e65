// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/file/pt/pebs.h"

#include "base/bits.h"
#include "decode/lbr.h"
#include "decode/pt.h"

enum {
	BASIC_BLOCK = 4,
	FIRST_LBR_BLOCK = 8,
	ENTRIES_PER_BLOCK = PEBS_ITEMS_PER_BLOCK / LBR_REGISTER_COUNT,
};

static bool has_entry(uint32_t present, unsigned int first_item)
{
	return bit_field(present, first_item, LBR_REGISTER_COUNT) == BIT(LBR_REGISTER_COUNT) - 1;
}

/* The blocks hold the newest entry first. */
static void deliver(const struct pebs_record *record, struct history *history)
{
	struct branch branches[PEBS_LBR_BLOCKS * ENTRIES_PER_BLOCK];
	size_t oldest = ARRAY_SIZE(branches);

	for (unsigned int entry = 0; entry < ARRAY_SIZE(branches); entry++) {
		unsigned int block = entry / ENTRIES_PER_BLOCK;
		unsigned int item = entry % ENTRIES_PER_BLOCK * LBR_REGISTER_COUNT;

		if (has_entry(record->present[block], item))
			branches[--oldest] =
				lbr_decode_record(LBR_FORMAT_INFO, &record->items[block][item]);
	}
	history_deliver(history, branches + oldest, ARRAY_SIZE(branches) - oldest, record->ip);
}

static void take_item(struct pebs_record *record, unsigned int id, uint64_t value)
{
	unsigned int block = record->block_type - FIRST_LBR_BLOCK;

	if (block < PEBS_LBR_BLOCKS) {
		record->items[block][id] = value;
		record->present[block] |= (uint32_t)BIT(id);
	} else if (record->block_type == BASIC_BLOCK && id == 0) {
		record->ip = value;
	}
}

void pebs_take(struct pebs_record *record, struct history *history, const struct packet *packet)
{
	if (packet->kind == PT_BBP) {
		if (!record->is_open)
			*record = (struct pebs_record){ .is_open = true };
		record->block_type = packet->value & 0x1f;
	} else if (packet->kind == PT_BIP) {
		take_item(record, packet->detail, packet->value);
	} else if (record->is_open && !pt_keeps_block_open(packet->kind)) {
		record->is_open = false;
		if (packet->kind == PT_BEP)
			deliver(record, history);
	}
}
