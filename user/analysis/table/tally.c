// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/table/tally.h"

#include "analysis/table/table.h"
#include "base/bits.h"

const char *const table_names[TABLE_KIND_COUNT + 1] = {
	[TABLE_BRANCH] = "branch", [TABLE_CALLER] = "caller",	  [TABLE_FUNCTION] = "function",
	[TABLE_PATH] = "path",	   [TABLE_INDIRECT] = "indirect", [TABLE_COND] = "cond",
	[TABLE_TYPE] = "type",	   [TABLE_LINE] = "line",
};

static const struct table_ops *const table_ops[TABLE_KIND_COUNT] = {
	[TABLE_BRANCH] = &branch_table,	    [TABLE_CALLER] = &caller_table,
	[TABLE_FUNCTION] = &function_table, [TABLE_PATH] = &path_table,
	[TABLE_INDIRECT] = &indirect_table, [TABLE_COND] = &cond_table,
	[TABLE_TYPE] = &type_table,	    [TABLE_LINE] = &line_table,
};

struct tally *tally_new(struct tally_options options)
{
	struct tally *tally = xcalloc(1, sizeof(*tally));

	tally->memory_limit = options.memory_limit ? options.memory_limit : TABLE_MEMORY_LIMIT;
	for (enum table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++)
		if (options.tables & BIT(kind))
			tally->tables[kind] =
				(struct table){ .ops = table_ops[kind], .raw = options.raw };
	return tally;
}

void tally_free(struct tally *tally)
{
	if (tally)
		tally_reset(tally);
	free(tally);
}

static void count_hit(struct tally *tally, const struct sample *sample)
{
	uint64_t entries = 0, unverified = 0;

	UNROLLED
	for (size_t i = 0; i < sample->count; i++) {
		if (unlikely(sample->branches[i].flags & BRANCH_UNVERIFIED))
			unverified++;
		else
			entries += sample->branches[i].entries;
	}
	tally->samples++;
	tally->entries += entries;
	tally->unverified += unverified;
	tally->probed += is_function_target(sample->target);
}

void tally_add(struct tally *tally, const struct sample *sample)
{
	bool is_hit = !(sample->flags & SAMPLE_IS_INDIRECT_SITE);

	if (is_hit)
		count_hit(tally, sample);
	else
		tally->site_reads++;
	tally->has_targets |= sample->target != NULL;
	for (enum table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
		struct table *table = &tally->tables[kind];

		if (!table->ops || !(is_hit || table->ops->takes_indirect_sites))
			continue;
		table->seen += table->ops->add(table, sample) && is_hit;
		if (unlikely(table->bytes > tally->memory_limit))
			table_shrink(table, tally->memory_limit / 2);
	}
}

void tally_reset(struct tally *tally)
{
	for (enum table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++)
		table_clear(&tally->tables[kind]);
	tally->samples = tally->entries = tally->unverified = tally->probed = tally->site_reads = 0;
}

uint64_t tally_samples(const struct tally *tally)
{
	return tally->samples;
}

uint64_t tally_entries(const struct tally *tally)
{
	return tally->entries;
}
