// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Strings, untrusted ones included. */
#ifndef BRANCHSNOOP_BASE_TEXT_H
#define BRANCHSNOOP_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The ending of "%d hit%s". */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Returns the length of the character at @text and sets *@code, or 0 if it is not valid UTF-8. */
size_t utf8_decode(const char *text, uint32_t *code);

/* False for what would move the cursor, start an escape sequence or reorder a line. */
bool is_harmless_character(uint32_t code);

/* Copies @text for a terminal, with each harmful or invalid byte as \xNN. Cuts it, between
 * characters, to fit @size, which is at least 1. Returns the length of the copy. */
size_t text_escape(char *out, size_t size, const char *text);

#endif
