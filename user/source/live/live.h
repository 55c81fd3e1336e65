// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Live capture as a source. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_LIVE_H
#define BRANCHSNOOP_SOURCE_LIVE_LIVE_H

#include "base/error.h"
#include "source/live/request.h"
#include "source/source.h"
#include "symbol/machine.h"

/* Attaches the probes, which stay idle until live_start(). @request and @machine, which follows
 * the running kernel, must outlive the source. */
int live_open(struct source **out, const struct live_request *request, struct machine *machine,
	      struct error *error);

/* A BIT() for each mechanism that some target is attached by, or may move to. VIA_BREAKPOINT stands
 * for all kinds of breakpoint. */
unsigned int live_mechanisms(const struct source *source);

/* Adds a probe on each indirect call and jump of the targets that are functions, once. */
int live_probe_indirect_sites(struct source *source, struct error *error);

/* Starts capturing, and then COMMAND. */
int live_start(struct source *source, struct error *error);

#endif
