// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The grammar of targets. Pure: it knows nothing of any kernel. */
#ifndef BRANCHSNOOP_SOURCE_TARGET_SPELLING_H
#define BRANCHSNOOP_SOURCE_TARGET_SPELLING_H

#include <stdbool.h>

#include "base/bits.h"
#include "base/error.h"
#include "model/target.h"

enum {
	SPELLING_SIZE = 512 /* the kernel's own limit for a symbol */
};

enum place_kind {
	PLACE_FUNCTION,
	PLACE_SYSCALL,
	PLACE_TRACEPOINT,
	PLACE_LINE,
	PLACE_USER,
	PLACE_VARIABLE
};

#define BY_BREAKPOINT (BIT(VIA_BREAKPOINT) | BIT(VIA_RETURN_BREAKPOINT) | BIT(VIA_WATCH))

/* The mechanisms that can be placed on any instruction. */
#define INSIDE_FUNCTIONS (BIT(VIA_BREAKPOINT) | BIT(VIA_KPROBE))

/* The name, module and category are patterns for fnmatch(). */
struct spelling {
	const char *text; /* as the user wrote it */
	enum place_kind place;
	enum target_kind kind;
	bool is_glob;
	bool is_forced; /* the user chose @via */
	enum mechanism via;
	char name[SPELLING_SIZE];
	char module[SPELLING_SIZE]; /* empty for any; "kernel" for the kernel proper */
	char category[SPELLING_SIZE]; /* a tracepoint's; empty for any */
	char path[SPELLING_SIZE]; /* a user function's program */
	uint64_t offset; /* of an instruction in the function; or from the variable @name, if any */
	unsigned int bytes; /* to watch; 0 for the variable's own size */
	unsigned int line; /* in the file @name */
};

/* Fails with a usage error. @spelling keeps a pointer to @text. */
int spelling_parse(struct spelling *spelling, const char *text, struct error *error);

/* BIT() of each mechanism that @spelling allows. */
unsigned int spelling_mechanisms(const struct spelling *spelling);

bool pattern_is_glob(const char *pattern);

/* An empty @pattern matches everything. */
bool pattern_matches(const char *pattern, const char *text);

#endif
