// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Call stacks: taking the tracer's frames off, and standing in for branch records. */
#ifndef BRANCHSNOOP_ANALYSIS_CALLCHAIN_H
#define BRANCHSNOOP_ANALYSIS_CALLCHAIN_H

#include "base/vec.h"
#include "model/sample.h"

struct branch_buffer {
	struct branch *at;
	size_t count, room;
};

void remove_tracer_frames(struct sample *sample);

/* Gives @sample one call for each pair of frames, from the return address to the callee's start.
 * The branches live in @buffer. */
void branches_from_stack(struct sample *sample, struct branch_buffer *buffer);

#endif
