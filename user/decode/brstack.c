// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/brstack.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "base/text.h"

#define BLANKS " \t"
#define SEPARATORS " \t,;\""
#define HEX_DIGITS "0123456789abcdefABCDEF"

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

/* The length of "/P/-/-" at @text, which may have an N after the P; or 0. */
static size_t flags_length(const char *text, size_t size)
{
	size_t length = size > 2 && is_one_of(text[2], "Nn") ? 7 : 6;

	if (size < length || text[0] != '/' || !is_one_of(text[1], "MPmp-"))
		return 0;
	text += length - 4;
	return text[0] == '/' && is_one_of(text[1], "Xx-") && text[2] == '/' &&
			       is_one_of(text[3], "Aa-")
		       ? length
		       : 0;
}

bool brstack_recognise(const uint8_t *bytes, size_t size)
{
	for (size_t at = 1; at < size; at++)
		if (bytes[at] == '/' && flags_length((const char *)bytes + at, size - at))
			return true;
	return false;
}

static bool word_is(const char *word, size_t length, const char *name)
{
	return name && strlen(name) == length && strncasecmp(word, name, length) == 0;
}

static void read_type_or_speculation(const char *word, size_t length, struct branch *branch)
{
	for (unsigned int type = 1; length > 1 && type < BRANCH_TYPE_COUNT; type++)
		if (word_is(word, length, branch_type_name(type)))
			branch->type = (uint8_t)type;
	for (unsigned int kind = 1; length > 1 && kind <= SPECULATION_CORRECT; kind++)
		if (word_is(word, length, speculation_name(kind)))
			branch->speculation = (uint8_t)kind;
}

/* Reads "/P/-/-/12/COND/-" and returns what follows it. */
static char *read_flags(char *text, size_t length, struct branch *branch)
{
	unsigned int flags = (text[1] != '-' ? BRANCH_HAS_PREDICTION : 0U) |
			     (is_one_of(text[1], "Mm") ? BRANCH_MISPREDICTED : 0U) |
			     (length == 7 ? BRANCH_NOT_TAKEN : 0U) |
			     (text[length - 3] != '-' ? BRANCH_HAS_TSX | BRANCH_IN_TX : 0U) |
			     (text[length - 1] != '-' ? BRANCH_HAS_TSX | BRANCH_TX_ABORT : 0U);
	unsigned long cycles = 0;

	*branch = (struct branch){ .entries = 1 };
	for (text += length; *text == '/'; text += length) {
		length = strcspn(++text, "/" SEPARATORS);
		if (isdigit((unsigned char)*text))
			cycles = strtoul(text, NULL, 10);
		else
			read_type_or_speculation(text, length, branch);
	}
	branch->cycles = (uint16_t)MIN(cycles, UINT16_MAX);
	branch->flags = (uint16_t)(flags | (cycles ? BRANCH_HAS_CYCLES : 0U));
	return text;
}

/* Where the bracket that closes just before @end opens, or NULL. */
static char *opening_of(const char *start, char *end)
{
	for (int depth = 0; end > start;) {
		end--;
		depth += is_one_of(*end, ")>") - is_one_of(*end, "(<");
		if (!depth)
			return end;
	}
	return NULL;
}

/* Steps back over " (/lib/libc.so.6)" before @end, if it is there, and sets *@module. */
static char *take_module(const char *start, char *end, const char **module)
{
	char *open = end > start && end[-1] == ')' ? opening_of(start, end) : NULL;

	if (!open || open == start)
		return end;
	end[-1] = '\0';
	*module = text_equal(open + 1, "[kernel.kallsyms]") ? "kernel"
		  : text_equal(open + 1, "[unknown]")	    ? NULL
							    : open + 1;
	return open - (open[-1] == ' ');
}

/* C++ names hold blanks and slashes, but only inside brackets or after "operator". */
static char *start_of_word(const char *start, char *end, const char *stops)
{
	enum {
		OPERATOR = sizeof("operator") - 1
	};

	while (end > start) {
		char *open = is_one_of(end[-1], ")>") ? opening_of(start, end) : NULL;
		bool after_operator = end - start > OPERATOR &&
				      strncmp(end - 1 - OPERATOR, "operator", OPERATOR) == 0;

		if (!open && is_one_of(end[-1], stops) && !after_operator)
			break;
		end = open ? open : end - 1;
	}
	return end;
}

/* Reads the place that ends at @end, back to one of @stops. Returns its start; NULL if it is none.
 */
static char *read_place(char *start, char *end, const char *stops, struct location *place)
{
	*place = (struct location){ 0 };
	end = take_module(start, end, &place->module);
	start = start_of_word(start, end, stops);
	*end = '\0';

	char *number = strrchr(start, '+') ? strrchr(start, '+') + 1 : start;

	if (strcasecmp(start, "[unknown]") == 0)
		return start;
	if (strncasecmp(number, "0x", 2) != 0 || number[2 + strspn(number + 2, HEX_DIGITS)])
		return NULL;
	if (number == start) {
		*place = (struct location){ .addr = strtoull(number, NULL, 16), .has_addr = true };
		return start;
	}
	number[-1] = '\0';
	place->symbol = start;
	place->offset = strtoull(number, NULL, 16);
	return start;
}

static bool read_places(struct brstack_line *line, char *start, char *end, struct text_entry *entry)
{
	char *to = read_place(start, end, "/", &entry->to);
	bool is_first = start == line->start;
	char *from = to && to > start
			     ? read_place(start, to - 1, is_first ? SEPARATORS : "\t", &entry->from)
			     : NULL;

	if (from && is_first)
		line->prefix_length = (size_t)(from - start);
	return from != NULL;
}

bool brstack_next_entry(struct brstack_line *line, struct text_entry *entry)
{
	for (char *slash = line->rest; (slash = strchr(slash, '/'));) {
		size_t length = flags_length(slash, strnlen(slash, 7));
		char *start = line->rest;

		if (!length) {
			slash++;
			continue;
		}
		line->rest = read_flags(slash, length, &entry->branch);
		line->rest += strspn(line->rest, SEPARATORS);
		if (read_places(line, start, slash, entry))
			return true;
		line->damaged++;
		slash = line->rest;
	}
	return false;
}
