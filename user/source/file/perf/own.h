// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading what `record` adds to perf.data. */
#ifndef BRANCHSNOOP_SOURCE_FILE_PERF_OWN_H
#define BRANCHSNOOP_SOURCE_FILE_PERF_OWN_H

#include <linux/perf_event.h>

#include "decode/cursor.h"
#include "decode/perf/additions.h"
#include "source/file/format.h"

/* A zeroed one is ready. */
struct own_file {
	bool is_ours, has_indirect_sites;
	bool has_beginning, has_end; /* those notes; the first promises the second */
	bool was_incomplete;
	unsigned int version;
	VEC(const struct target *) targets;
	struct argument arguments[MAX_ARGUMENTS];
	VEC(struct branch) path; /* of --source probes, as far as it has been read */
	uint32_t steps_to_come;
};

/* Takes in notes and code. @pid is the one in the record's trailer. */
void own_learn(struct own_file *own, const struct reading *reading,
	       const struct perf_event_header *record, uint32_t pid);

/* Completes @sample from its RAW field. False if that is damaged, which adds to *@skipped, or if
 * its path goes on in the next sample. */
bool own_read_hit(struct own_file *own, struct cursor raw, struct sample *sample,
		  uint64_t *skipped);

/* At the end of the file: warns if the recorder was cut short, or could not see everything. Older
 * recordings show the first only by a header that @lacks_ending. */
void own_finish(const struct own_file *own, const struct reading *reading, bool lacks_ending);

void own_free(struct own_file *own);

#endif
