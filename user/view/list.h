// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What `list` prints. */
#ifndef BRANCHSNOOP_VIEW_LIST_H
#define BRANCHSNOOP_VIEW_LIST_H

#include <stddef.h>
#include <stdint.h>

#include "base/writer.h"

struct list_row {
	const char *name;
	const char *kind; /* "function", "syscall" or "tracepoint" */
	const char *module; /* NULL in the kernel proper */
	uint64_t addr; /* 0 if there is none, or it is hidden */
	unsigned int mechanisms; /* BIT() of each enum mechanism */
};

void list_write_text(struct writer *out, const struct list_row *rows, size_t count);
void list_write_json(struct writer *out, const struct list_row *rows, size_t count);

#endif
