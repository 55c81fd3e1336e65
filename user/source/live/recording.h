// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Turning the hardware on for a request: for snapshots, for samples, or doing without it. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_RECORDING_H
#define BRANCHSNOOP_SOURCE_LIVE_RECORDING_H

#include <stdbool.h>

#include "base/error.h"
#include "model/capture.h"
#include "source/live/events.h"
#include "source/live/request.h"

struct recording {
	struct branch_events
		*events; /* NULL if targets are probed and there are no branch records */
	char event_text[128];
};

/* Sets the origin, capabilities and event of @capture, which then points into @recording.
 * Snapshots record @rings unless the request names its own. */
int recording_start(struct recording *recording, const struct live_request *request, uint64_t rings,
		    struct capture *capture, struct error *error);

#endif
