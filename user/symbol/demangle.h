// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* C++ and Rust names as their source spells them, without parameters or hashes. */
#ifndef BRANCHSNOOP_SYMBOL_DEMANGLE_H
#define BRANCHSNOOP_SYMBOL_DEMANGLE_H

#include "base/arena.h"

/* @name itself if it is not mangled, else a string in @arena. */
const char *demangle(struct arena *arena, const char *name);

#endif
