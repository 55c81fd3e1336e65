// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Waits for processes to die of SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE or SIGABRT. It stops no
 * task, and works beside a debugger. */
#ifndef BRANCHSNOOP_SOURCE_PROGRAM_FAULTS_H
#define BRANCHSNOOP_SOURCE_PROGRAM_FAULTS_H

#include "base/error.h"
#include "model/fault.h"
#include "source/live/request.h"
#include "source/target/resolve.h"
#include "symbol/machine.h"

struct fault_request {
	const struct live_request *live; /* whose. What the processes of -p start is watched too */
	struct resolver *resolver;
	uint32_t command_pid; /* of a command that has yet to be released; or 0 */
	/* Called once for each thread that died of its own fault. @fault lasts for the call. */
	void (*take)(void *context, const struct fault *fault);
	void *context;
};

struct fault_source;

/* Sites go in @catalog. Sets *@out even on failure. */
int faults_open(struct fault_source **out, const struct fault_request *request,
		struct catalog *catalog, struct error *error);

/* Never blocks. Call it several times a second, and once more when the tasks have ended. */
void faults_poll(struct fault_source *source);
void faults_detach(struct fault_source *source); /* no crash is seen after that */

/* How many crashes, or tasks, the kernel had no room to note. */
uint64_t faults_lost(const struct fault_source *source);

void faults_close(struct fault_source *source); /* accepts NULL */

#endif
