// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where a register belongs in a dump, by its number or its name. */
#ifndef BRANCHSNOOP_DECODE_LBR_PLACE_H
#define BRANCHSNOOP_DECODE_LBR_PLACE_H

#include "decode/lbr.h"

struct lbr_place {
	enum {
		PLACE_NONE,
		PLACE_SLOT,
		PLACE_CONTROL
	} kind;
	enum lbr_bank bank; /* BANK_NONE if the name does not tell */
	unsigned int slot;
	unsigned int reg; /* an enum lbr_register, or an enum lbr_control */
};

/* @word is in upper case. */
struct lbr_place lbr_place_of(const char *word);

#endif
