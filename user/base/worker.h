// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A second thread that does one job each time it is asked. Between worker_start() and
 * worker_wait() the job's data belongs to it, and at other times to the caller. */
#ifndef BRANCHSNOOP_BASE_WORKER_H
#define BRANCHSNOOP_BASE_WORKER_H

struct worker;

/* NULL if there is only one CPU to run on, or no thread to be had. */
struct worker *worker_new(void (*job)(void *context), void *context);

void worker_start(struct worker *worker);

/* These return at once if no job was started, and accept NULL. */
void worker_wait(struct worker *worker);
void worker_free(struct worker *worker);

#endif
