// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A dump of the LBR registers, from a file. */
#ifndef BRANCHSNOOP_SOURCE_FILE_LBR_DUMP_H
#define BRANCHSNOOP_SOURCE_FILE_LBR_DUMP_H

#include "decode/lbr.h"
#include "source/file/input.h"

/* Reads all of @input into the zeroed @dump, decodes it, and warns of what it could not use. */
int lbr_dump_load(struct input *input, struct lbr_hints hints, struct lbr_dump *dump,
		  struct lbr_stack *stack, struct error *error);

#endif
