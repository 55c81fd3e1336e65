// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/optimiser.h"

#include <inttypes.h>

static void write_bolt_place(struct writer *out, uint64_t addr)
{
	if (addr == OUTSIDE_BINARY)
		write_text(out, " X:0");
	else
		write_format(out, " %" PRIx64, addr);
}

static void write_bolt_range(struct writer *out, char kind, const struct feedback_entry *range,
			     uint64_t count)
{
	if (count)
		write_format(out, "%c %" PRIx64 " %" PRIx64 " %" PRIu64 "\n", kind, range->from,
			     range->to, count);
}

void export_bolt(struct writer *out, const struct feedback *feedback)
{
	vec_for_each(branch, &feedback->branches) {
		write_char(out, 'B');
		write_bolt_place(out, branch->from);
		write_bolt_place(out, branch->to);
		write_format(out, " %" PRIu64 " %" PRIu64 "\n", branch->count,
			     branch->mispredicted);
	}
	/* By "f", BOLT tells a return to a block's start from a jump to it. */
	vec_for_each(range, &feedback->ranges) {
		write_bolt_range(out, 'F', range, range->count - range->entered_from_outside);
		write_bolt_range(out, 'f', range, range->entered_from_outside);
	}
}

static bool is_inside(const struct feedback_entry *entry)
{
	return entry->from != OUTSIDE_BINARY && entry->to != OUTSIDE_BINARY;
}

/* The number of lines, then the lines. There is no way to write an end outside the binary. */
static void write_section(struct writer *out, const struct feedback_entries *entries,
			  const char *separator)
{
	size_t lines = 0;

	vec_for_each(entry, entries)
		lines += is_inside(entry);
	write_format(out, "%zu\n", lines);
	vec_for_each(entry, entries)
		if (is_inside(entry))
			write_format(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", entry->from,
				     separator, entry->to, entry->count);
}

void export_autofdo(struct writer *out, const struct feedback *feedback)
{
	write_section(out, &feedback->ranges, "-");
	write_text(out, "0\n"); /* sampled addresses, which count only where there are no ranges */
	write_section(out, &feedback->branches, "->");
}

void export_profgen(struct writer *out, const struct feedback *feedback)
{
	write_section(out, &feedback->ranges, "-");
	write_section(out, &feedback->branches, "->");
}
