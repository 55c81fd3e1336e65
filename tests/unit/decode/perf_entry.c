// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/perf_entry.h"

#include <linux/perf_event.h>

#include "base/support.h"

static struct branch decoded(struct perf_branch_entry entry, bool has_tsx)
{
	struct branch branch;

	perf_entries_decode(&branch, &entry, 1, &(struct capabilities){ .has_tsx = has_tsx });
	return branch;
}

static bool has(const struct branch *branch, enum branch_flag flag)
{
	return branch->flags & flag;
}

/* The compiler's reading of the kernel's own bit fields is the reference. */
static bool agrees(const struct branch *got, const struct perf_branch_entry *entry)
{
	unsigned int type = entry->type;

	if (type == PERF_BR_EXTEND_ABI)
		type = entry->new_type < PERF_BR_NEW_MAX ? 16U + entry->new_type : 0;
	return got->from == entry->from && got->to == entry->to && got->entries == 1 &&
	       got->type == type && got->cycles == entry->cycles &&
	       got->speculation == entry->spec &&
	       got->privilege == (entry->priv <= PERF_BR_PRIV_HV ? entry->priv : 0) &&
	       has(got, BRANCH_MISPREDICTED) == entry->mispred &&
	       has(got, BRANCH_HAS_PREDICTION) == (entry->mispred || entry->predicted) &&
	       has(got, BRANCH_IN_TX) == entry->in_tx &&
	       has(got, BRANCH_TX_ABORT) == entry->abort &&
	       has(got, BRANCH_HAS_TSX) == (entry->in_tx || entry->abort) &&
	       has(got, BRANCH_HAS_CYCLES) == (entry->cycles != 0) && got->flags < BRANCH_NOT_TAKEN;
}

Test(perf_entry, random_entries_agree_with_the_kernels_header)
{
	uint64_t seed = 4;
	size_t wrong = 0;

	for (int i = 0; i < 20000; i++) {
		uint64_t words[] = { next_random(&seed), next_random(&seed), next_random(&seed) };
		struct perf_branch_entry entry;

		memcpy(&entry, words, sizeof(entry));

		struct branch branch = decoded(entry, false);

		wrong += !agrees(&branch, &entry);
	}
	cr_expect_eq(wrong, 0);
}

Test(perf_entry, absent_stays_absent)
{
	struct perf_branch_entry bare = { .from = 1, .to = 2, .reserved = 0xff };

	cr_expect_eq(decoded(bare, false).flags, 0);
	cr_expect_eq(decoded(bare, true).flags, BRANCH_HAS_TSX);
}

Test(perf_entry, unaligned_entries_come_out_oldest_first)
{
	const struct perf_branch_entry entries[] = { { .from = 30 }, { .from = 20 }, { 0 } };
	char bytes[1 + sizeof(entries)];
	struct branch out[3];

	memcpy(bytes + 1, entries, sizeof(entries));
	perf_entries_decode(out, bytes + 1, 3, &(struct capabilities){ 0 });
	cr_expect_eq(out[0].from, 0);
	cr_expect_eq(out[1].from, 20);
	cr_expect_eq(out[2].from, 30);
}
