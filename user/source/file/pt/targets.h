// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a PT trace tells without its code: interrupts, and where indirect branches went. */
#ifndef BRANCHSNOOP_SOURCE_FILE_PT_TARGETS_H
#define BRANCHSNOOP_SOURCE_FILE_PT_TARGETS_H

#include "source/file/pt/history.h"

/* @bytes start with a PSB. Adds the targets from offset @first on, each after a gap. */
void add_bare_targets(struct history *history, const uint8_t *bytes, size_t size, size_t first);

#endif
