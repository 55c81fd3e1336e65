// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Places that a text file gives by name, with no binary behind them. */
#ifndef BRANCHSNOOP_SYMBOL_NAMED_H
#define BRANCHSNOOP_SYMBOL_NAMED_H

#include "model/location.h"
#include "symbol/machine.h"

/* Without an address, @location gets a made-up one, the same for the same names. */
struct frame machine_named_place(struct machine *machine, struct location location);

/* Gives @site a source line, unless it has one. */
void site_name_source(struct site *site, const char *file, unsigned int line);

#endif
