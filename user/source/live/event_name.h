// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The event of -e, spelled as perf spells it. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_EVENT_NAME_H
#define BRANCHSNOOP_SOURCE_LIVE_EVENT_NAME_H

#include <linux/perf_event.h>

#include "base/error.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* Sets the type, the config and the exclude_* bits of @attr from "cycles", "branch-misses:u",
 * "r20c4" or "cpu/event=0xc4,umask=0x20/k". PMUs are described in @pmu_folder. */
int event_name_parse(const char *name, const char *pmu_folder, struct perf_event_attr *attr,
		     struct error *error);

#endif
