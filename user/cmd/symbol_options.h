// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where symbols are. */
#ifndef BRANCHSNOOP_CMD_SYMBOL_OPTIONS_H
#define BRANCHSNOOP_CMD_SYMBOL_OPTIONS_H

#include <argp.h>

#include "symbol/search.h"

/* Its input is a zeroed struct symbol_search. */
extern const struct argp symbol_argp;

#endif
