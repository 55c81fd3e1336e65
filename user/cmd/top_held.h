// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Holds back what we and COMMAND write to standard error while `top` has the screen. */
#ifndef BRANCHSNOOP_CMD_TOP_HELD_H
#define BRANCHSNOOP_CMD_TOP_HELD_H

#include <sys/types.h>

#include "base/error.h"

enum {
	HELD_LINE_SIZE = 256
};

struct held {
	int file, real_stderr; /* -1 if standard error is not a terminal, and so is left alone */
	off_t size;
	char latest[HELD_LINE_SIZE]; /* the last line, as it came */
};

int held_start(struct held *held, struct error *error);

/* Updates @latest and bounds the memory in use. Returns true if more was written. */
bool held_update(struct held *held);

/* Gives standard error back, and prints the first and the last megabyte of what was held. */
void held_release(struct held *held);

#endif
