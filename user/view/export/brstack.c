// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/brstack.h"

#include <endian.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "view/export/name.h"

enum {
	ADDRESS_DIGITS = 16,
	LONGEST_ENTRY = 96
};

#ifdef __SSE2__
/* All sixteen digits at once, since addresses are most of the text. */
static inline void put_digits(char *text, uint64_t value)
{
	__m128i bytes = _mm_set_epi64x(0, (long long)htobe64(value));
	__m128i nibbles = _mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi64(bytes, 4), bytes),
					_mm_set1_epi8(0xf));
	__m128i letters = _mm_and_si128(_mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)),
					_mm_set1_epi8('a' - '0' - 10));
	__m128i digits = _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), letters);

	memcpy(text, &digits, sizeof(digits));
}
#else
static inline void put_digits(char *text, uint64_t value)
{
	for (size_t i = ADDRESS_DIGITS; i--; value >>= 4)
		text[i] = "0123456789abcdef"[value & 0xf];
}
#endif

/* Each of these returns where the text goes on, and may have scribbled beyond that. */
static inline char *put_address(char *text, char before, uint64_t addr)
{
	unsigned int zeros = (unsigned int)__builtin_clzll(addr | 1) / 4;
	char start[] = { before, '0', 'x', 0 };

	memcpy(text, start, sizeof(start));
	put_digits(text + 3, addr << 4 * zeros);
	return text + 3 + ADDRESS_DIGITS - zeros;
}

static inline char *put_cycles(char *text, unsigned int cycles)
{
	if (likely(cycles < 100)) {
		size_t last = cycles >= 10;

		text[0] = (char)('0' + cycles / 10);
		text[last] = (char)('0' + cycles % 10);
		return text + last + 1;
	}

	size_t count = 3U + (cycles >= 1000) + (cycles >= 10000);

	for (size_t i = count; i--; cycles /= 10)
		text[i] = (char)('0' + cycles % 10);
	return text + count;
}

static char *put_type(char *text, enum branch_type type)
{
	for (const char *name = branch_type_name(type); name && *name; name++)
		*text++ = (char)(*name >= 'a' ? *name - 'a' + 'A' : *name);
	return text;
}

static char *put_rare_flags(char *text, unsigned int flags)
{
	if (flags & BRANCH_NOT_TAKEN)
		*text++ = 'N';
	*text++ = '/';
	*text++ = flags & BRANCH_IN_TX ? 'X' : '-';
	*text++ = '/';
	*text++ = flags & BRANCH_TX_ABORT ? 'A' : '-';
	*text++ = '/';
	return text;
}

static inline char *put_details(char *text, struct branch branch)
{
	static const char usual[][8] = { "/-/-/-/", "/P/-/-/", "/-/-/-/", "/M/-/-/" };

	memcpy(text, usual[branch.flags & (BRANCH_HAS_PREDICTION | BRANCH_MISPREDICTED)],
	       sizeof(*usual));
	text = unlikely(branch.flags & (BRANCH_NOT_TAKEN | BRANCH_IN_TX | BRANCH_TX_ABORT))
		       ? put_rare_flags(text + strlen("/P"), branch.flags)
		       : text + sizeof(*usual) - 1;
	text = put_cycles(
		text, branch.flags & (BRANCH_HAS_CYCLES | BRANCH_HAS_LATENCY) ? branch.cycles : 0);
	*text++ = '/';
	if (branch.type)
		text = put_type(text, branch.type);
	*text++ = ' ';
	return text;
}

/* As in perf's brstacksym, for a place that has no address. */
static void write_place(struct writer *out, const struct site *site, uint64_t addr)
{
	struct location_text name;

	if (!is_made_up_address(addr)) {
		write_hex(out, addr);
	} else if (site && site->symbol) {
		write_text(out, name_escape(&name, site->symbol->name));
		write_char(out, '+');
		write_hex(out, site_symbol_offset(site));
	} else {
		write_text(out, "[unknown]");
	}
}

static void write_named_entry(struct writer *out, const struct branch *branch)
{
	char details[LONGEST_ENTRY];

	write_char(out, ' ');
	write_place(out, branch->edge ? branch->edge->from : NULL, branch->from);
	write_char(out, '/');
	write_place(out, branch->edge ? branch->edge->to : NULL, branch->to);
	write_bytes(out, details, (size_t)(put_details(details, *branch) - details));
}

static inline bool has_addresses(const struct branch *branch)
{
	return !is_made_up_address(branch->from) && !is_made_up_address(branch->to);
}

/* Writes the last of @count branches, and so on back, for as long as they have addresses and the
 * buffer has room. Returns how many are left. */
static size_t write_entries(struct writer *out, const struct branch *branches, size_t count)
{
	char *text = out->buffer + out->used, *full = out->buffer + WRITER_ROOM - LONGEST_ENTRY;

	for (; count && text <= full && has_addresses(&branches[count - 1]); count--) {
		struct branch branch = branches[count - 1];

		text = put_address(text, ' ', branch.from);
		text = put_address(text, '/', branch.to);
		text = put_details(text, branch);
	}
	out->used = (size_t)(text - out->buffer);
	return count;
}

void export_brstack(struct writer *out, const struct sample *sample)
{
	for (size_t left = sample->count; (left = write_entries(out, sample->branches, left));) {
		if (has_addresses(&sample->branches[left - 1]))
			writer_flush(out);
		else
			write_named_entry(out, &sample->branches[--left]);
	}
	write_char(out, '\n');
}
