// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* News of code that appears while we run: BPF programs and trampolines, our own among them.
 * Hearing of them is far cheaper than reading /proc/kallsyms again. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_SIDEBAND_H
#define BRANCHSNOOP_SOURCE_LIVE_SIDEBAND_H

#include "base/error.h"
#include "symbol/machine.h"

struct sideband;

int sideband_open(struct sideband **out, struct machine *machine, struct error *error);

/* Tells the machine what has happened since the last call. */
void sideband_update(struct sideband *sideband);

void sideband_close(struct sideband *sideband); /* accepts NULL */

#endif
