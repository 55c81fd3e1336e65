// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/brstack.h"

#include <endian.h>

#include "view/export/name.h"

enum {
	LONGEST_ENTRY = 96
};

/* The eight hexadecimal digits of @value, the first in the top byte. All eight at once, since
 * addresses are most of the text. */
static inline uint64_t spread_digits(uint32_t value)
{
	uint64_t nibbles = value;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffff;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
	nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0f;

	uint64_t letters = (nibbles + 0x0606060606060606) >> 4 & 0x0101010101010101;

	return nibbles + 0x3030303030303030 + letters * ('a' - '0' - 10);
}

/* Each put_*() returns where the text goes on, and may have scribbled beyond that. */
static inline char *put_address(char *text, uint64_t addr)
{
	unsigned int zeros = (unsigned int)__builtin_clzll(addr | 1) / 4;
	uint64_t first = addr << 4 * zeros;
	uint64_t digits[] = { htobe64(spread_digits((uint32_t)(first >> 32))),
			      htobe64(spread_digits((uint32_t)first)) };

	*text++ = '0';
	*text++ = 'x';
	memcpy(text, digits, sizeof(digits));
	return text + sizeof(digits) - zeros;
}

static inline char *put_cycles(char *text, unsigned int cycles)
{
	size_t count = 1U + (cycles >= 10) + (cycles >= 100) + (cycles >= 1000) + (cycles >= 10000);

	if (likely(count <= 2)) {
		text[0] = (char)('0' + cycles / 10);
		text[count - 1] = (char)('0' + cycles % 10);
		return text + count;
	}
	for (size_t i = count; i--; cycles /= 10)
		text[i] = (char)('0' + cycles % 10);
	return text + count;
}

static inline char *put_type(char *text, enum branch_type type)
{
	for (const char *name = type ? branch_type_name(type) : NULL; name && *name; name++)
		*text++ = (char)(*name >= 'a' ? *name - 'a' + 'A' : *name);
	return text;
}

static inline char *put_details(char *text, const struct branch *branch, enum branch_type type)
{
	unsigned int flags = branch->flags;

	*text++ = '/';
	*text++ = "-P-M"[flags & (BRANCH_HAS_PREDICTION | BRANCH_MISPREDICTED)];
	if (unlikely(flags & BRANCH_NOT_TAKEN))
		*text++ = 'N';
	*text++ = '/';
	*text++ = flags & BRANCH_IN_TX ? 'X' : '-';
	*text++ = '/';
	*text++ = flags & BRANCH_TX_ABORT ? 'A' : '-';
	*text++ = '/';
	text = put_cycles(text,
			  flags & (BRANCH_HAS_CYCLES | BRANCH_HAS_LATENCY) ? branch->cycles : 0);
	*text++ = '/';
	text = put_type(text, type);
	*text++ = ' ';
	return text;
}

/* As in perf's brstacksym, for a place that has no address. */
static void write_place(struct writer *out, const struct site *site, uint64_t addr)
{
	struct location_text name;

	if (!is_made_up_address(addr)) {
		write_hex(out, addr);
	} else if (site->symbol) {
		write_text(out, name_escape(&name, site->symbol->name));
		write_char(out, '+');
		write_hex(out, site_symbol_offset(site));
	} else {
		write_text(out, "[unknown]");
	}
}

static void write_named_entry(struct writer *out, const struct branch *branch,
			      enum branch_type type)
{
	char details[LONGEST_ENTRY];

	write_char(out, ' ');
	write_place(out, branch->edge->from, branch->from);
	write_char(out, '/');
	write_place(out, branch->edge->to, branch->to);
	write_bytes(out, details, (size_t)(put_details(details, branch, type) - details));
}

static inline void write_entry(struct writer *out, const struct branch *branch,
			       enum branch_type type)
{
	if (unlikely(WRITER_ROOM - out->used < LONGEST_ENTRY))
		writer_flush(out);

	char *text = out->buffer + out->used;

	*text++ = ' ';
	text = put_address(text, branch->from);
	*text++ = '/';
	text = put_address(text, branch->to);
	out->used = (size_t)(put_details(text, branch, type) - out->buffer);
}

void export_brstack(struct writer *out, const struct sample *sample, bool as_delivered)
{
	for (size_t i = sample->count; i--;) {
		const struct branch *branch = &sample->branches[i];
		const struct edge *edge = branch->edge;
		bool was_classified = edge->is_typed && edge->type == branch->type;
		enum branch_type type =
			as_delivered && was_classified ? edge->given_type : branch->type;

		if (unlikely(is_made_up_address(branch->from) || is_made_up_address(branch->to)))
			write_named_entry(out, branch, type);
		else
			write_entry(out, branch, type);
	}
	write_char(out, '\n');
}
