// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A line for each register, as people paste them. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/bits.h"
#include "base/text.h"
#include "decode/lbr_place.h"

#define BLANKS " \t"
#define SEPARATORS BLANKS "=:,;|\"'()"

enum {
	MAX_WORDS = 4 /* a register's name, its number, its value, and whatever comes next */
};

bool lbr_parse_hex(const char *text, uint64_t *value)
{
	char digits[32], *end;
	size_t count = 0;

	/* Debuggers group digits with these. */
	for (; *text && count < sizeof(digits) - 1; text++)
		if (*text != '_' && *text != '`')
			digits[count++] = *text;
	digits[count] = '\0';
	errno = 0;
	*value = strtoull(digits, &end, 16);
	return isxdigit((unsigned char)digits[0]) && !errno && !*text &&
	       (!*end || text_equal(end, "H") || text_equal(end, "h"));
}

/* Upper case, with blanks for what is not ASCII, such as a web page's no-break spaces. */
static void normalise(char *line)
{
	for (char *c = line; *c; c++)
		*c = (char)(isascii(*c) ? toupper(*c) : ' ');
}

/* The kernel's log starts each line with "[   12.345678]". */
static char *skip_time_stamp(char *line)
{
	size_t length = *line == '[' ? 1 + strspn(line + 1, " 0123456789.") : 0;

	return memchr(line, '.', length) && line[length] == ']' ? line + length + 1 : line;
}

/* Leaves the register and its value. A write, or a read that faulted, tells nothing. */
static char *strip(char *line)
{
	line += strspn(line, BLANKS);

	char *event = strstr(line, "READ_MSR:"), *slashes = strstr(line, "//");

	if (slashes == line || strchr("#;", *line) || strstr(line, "WRITE_MSR:") ||
	    (event && strstr(event, "#GP")))
		return line + strlen(line);
	if (slashes)
		*slashes = '\0';
	line = event ? event + strlen("READ_MSR:") : skip_time_stamp(line);
	line[strcspn(line, "#")] = '\0';
	return line;
}

static bool is_filler(const char *word)
{
	static const char *const fillers[] = {
		"MSR", "RDMSR", "VALUE", "EAX", "XEN", "-", "->", ">"
	};

	for (size_t i = 0; i < ARRAY_SIZE(fillers); i++)
		if (text_equal(word, fillers[i]))
			return true;
	return false;
}

/* WinDbg writes "msr[680]". */
static char *without_brackets(char *word)
{
	char *inside = text_starts(word, "MSR[") ? word + strlen("MSR[") : word + (*word == '[');

	if (inside != word)
		inside[strcspn(inside, "]")] = '\0';
	return inside;
}

/* The words that the line lacks are "". */
static void split(char *line, const char *words[MAX_WORDS])
{
	size_t count = 0;
	char *state;

	for (char *word = strtok_r(line, SEPARATORS, &state); word && count < MAX_WORDS;
	     word = strtok_r(NULL, SEPARATORS, &state))
		if (!is_filler(word))
			words[count++] = without_brackets(word);
	while (count < MAX_WORDS)
		words[count++] = "";
}

/* Leaves out English that happens to be hexadecimal, such as "bad". */
static bool looks_like_number(const char *word)
{
	uint64_t value;

	return lbr_parse_hex(word, &value) &&
	       (isdigit((unsigned char)*word) || strlen(word) >= strlen("FFFF"));
}

/* As in "LBR_TOS (0x1c9) = 3". */
static bool names_register_twice(const char *const *words, struct lbr_place first)
{
	struct lbr_place second = lbr_place_of(words[1]);

	return second.kind == first.kind && second.slot == first.slot && second.reg == first.reg &&
	       looks_like_number(words[2]);
}

static bool contradicts(const struct lbr_dump *dump, struct lbr_place place, uint64_t value)
{
	/* The kernel changes the other controls while it reads the records. */
	if (place.kind == PLACE_CONTROL)
		return place.reg == LBR_TOS && dump->has_controls & BIT(LBR_TOS) &&
		       dump->controls[LBR_TOS] != value;
	return (place.bank && dump->bank && dump->bank != place.bank) ||
	       (dump->slot_has[place.slot] & BIT(place.reg) &&
		dump->slots[place.slot][place.reg] != value);
}

static int store(struct lbr_dump *dump, struct lbr_place place, uint64_t value, struct error *error)
{
	if (contradicts(dump, place, value)) {
		fail(error, "line %u contradicts an earlier line", dump->lines);
		error_cause(error,
			    "it gives a register another value, or is of another kind of LBR");
		return error_fix(error, "keep one dump, of one CPU");
	}
	if (place.kind == PLACE_CONTROL) {
		dump->controls[place.reg] = value;
		dump->has_controls |= BIT(place.reg);
		return 0;
	}
	dump->bank = place.bank ? place.bank : dump->bank;
	dump->slots[place.slot][place.reg] = value;
	dump->slot_has[place.slot] |= (uint8_t)BIT(place.reg);
	return 0;
}

static int pass_over(struct lbr_dump *dump, enum lbr_unused why, uint64_t offset)
{
	struct lbr_unused_lines *unused = &dump->unused[why];

	if (!unused->count++) {
		unused->first_line = dump->lines;
		unused->first_offset = offset;
	}
	return 0;
}

int lbr_dump_add_line(struct lbr_dump *dump, char *line, uint64_t offset, struct error *error)
{
	const char *words[MAX_WORDS], **rest = words + 1;
	uint64_t value;

	dump->lines++;
	normalise(line);
	split(strip(line), words);
	if (!*words[0])
		return 0;

	struct lbr_place place = lbr_place_of(words[0]);

	if (place.kind == PLACE_NONE)
		return pass_over(dump, LBR_LINE_OTHER, offset);
	if (names_register_twice(words, place)) {
		enum lbr_bank bank = lbr_place_of(*rest++).bank;

		place.bank = bank ? bank : place.bank;
	}
	if (!*rest[0] || text_equal(rest[0], "0X"))
		return pass_over(dump, LBR_LINE_TRUNCATED, offset);
	/* Two numbers may be halves of a value, or columns of a table. */
	if (!lbr_parse_hex(rest[0], &value) || looks_like_number(rest[1]))
		return pass_over(dump, LBR_LINE_INVALID, offset);
	return store(dump, place, value, error);
}
