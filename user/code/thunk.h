// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Code that control only passes through, on a branch that the source code wrote as one. */
#ifndef BRANCHSNOOP_CODE_THUNK_H
#define BRANCHSNOOP_CODE_THUNK_H

#include "symbol/machine.h"

enum thunk {
	THUNK_NONE = 1,
	THUNK_INDIRECT, /* called or jumped to, in place of a call or jump through a register */
	THUNK_INLINE, /* the end of a retpoline that is written out in place of a jump */
	THUNK_RETURN, /* jumped to in place of a return */
	THUNK_STATIC_CALL,
	THUNK_PADDING, /* before a function: call depth accounting, or a check of the caller */
};

enum thunk thunk_find(struct machine *machine, const struct site *site, uint64_t addr);

static inline enum thunk code_thunk(struct machine *machine, struct site *site, uint64_t addr)
{
	if (!site->thunk)
		site->thunk = (uint8_t)thunk_find(machine, site, addr);
	return site->thunk;
}

/* The register that the THUNK_INDIRECT at @site jumps through, or NO_REGISTER. */
uint8_t thunk_register(struct machine *machine, const struct site *site, uint64_t addr);

/* How far it is from @site to the function that it pads. 0 if it is not padding. */
uint64_t thunk_padding_left(const struct site *site);

#endif
