// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One call of a kernel function, with what is known of its inside and of the calls that it made. */
#ifndef BRANCHSNOOP_MODEL_CALL_H
#define BRANCHSNOOP_MODEL_CALL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"

enum call_event_kind {
	EVENT_NONE,
	EVENT_ENTRY,
	EVENT_EXIT,
	EVENT_PROBE,
};

/* A source gives a call as samples that carry these, in order. The last is the outermost exit. */
struct call_event {
	uint64_t addr; /* the function, or the probed instruction; 0 for a system call as a whole */
	/* An entry's return address, which is 0 after a tail jump, or a system call's number; the
	 * result register at an exit; the target of a probed indirect branch. */
	uint64_t value;
	const char *path; /* at a system call's exit, the file that it named; or NULL */
	uint8_t kind; /* enum call_event_kind */
	bool follows_loss; /* earlier events of the same caller were dropped */
	bool is_last;
};

/* Where the lack of an event is evidence too. Each is a set of addresses. */
struct call_coverage {
	struct map functions; /* whose entries and exits are logged */
	struct map probes;
	struct map probed_functions; /* that have probes, which spoil their branch records */
};

static inline void address_set_add(struct map *set, uint64_t addr)
{
	map_put(set, addr, 0, set);
}

static inline bool address_set_has(const struct map *set, uint64_t addr)
{
	return map_get(set, addr, 0);
}

static inline void call_coverage_free(struct call_coverage *coverage)
{
	map_free(&coverage->functions);
	map_free(&coverage->probes);
	map_free(&coverage->probed_functions);
}

#endif
