// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The processes that carry our output: the rest of a pipeline, and the terminal or ssh server at
 * its end. Tracing them would turn each line that we print into more hits to print. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_READERS_H
#define BRANCHSNOOP_SOURCE_LIVE_READERS_H

#include "model/task_filter.h"

/* False if /proc is that of an outer PID namespace, whose numbers are not the ones that we use. */
bool proc_is_ours(void);

/* Appends the readers of our descriptor @fd to @pids, and theirs in turn, while there is room. */
void find_output_readers(int fd, struct task_ids *pids);

#endif
