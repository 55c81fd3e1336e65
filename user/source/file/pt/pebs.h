// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The LBR entries of PEBS records that were written into a PT trace, as samples. */
#ifndef BRANCHSNOOP_SOURCE_FILE_PT_PEBS_H
#define BRANCHSNOOP_SOURCE_FILE_PT_PEBS_H

#include "decode/packet.h"
#include "source/file/pt/history.h"

enum {
	PEBS_LBR_BLOCKS = 3,
	PEBS_ITEMS_PER_BLOCK = 32
};

/* The record that one stream is in. A zeroed one is ready. */
struct pebs_record {
	bool is_open;
	unsigned int block_type;
	uint64_t ip, items[PEBS_LBR_BLOCKS][PEBS_ITEMS_PER_BLOCK];
	uint32_t present[PEBS_LBR_BLOCKS]; /* a bit for each item */
};

/* Takes every packet of the stream, and delivers each record that ends properly. */
void pebs_take(struct pebs_record *record, struct history *history, const struct packet *packet);

#endif
