// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The kernel's struct perf_branch_entry, as snapshots, samples and perf.data all hold it. */
#ifndef BRANCHSNOOP_DECODE_PERF_ENTRY_H
#define BRANCHSNOOP_DECODE_PERF_ENTRY_H

#include <stddef.h>

#include "model/branch.h"
#include "model/capture.h"

enum {
	PERF_ENTRY_SIZE = 24
};

/* Decodes @count little-endian entries, newest first and at any alignment, into @out, oldest
 * first. Empty slots are kept. */
void perf_entries_decode(struct branch *out, const void *entries, size_t count,
			 const struct capabilities *can);

/* The other way round. */
void perf_entries_encode(void *entries, const struct branch *branches, size_t count);

#endif
