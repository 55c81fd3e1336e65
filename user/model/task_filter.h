// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whose hits count. A zeroed filter accepts everyone; each member that is set must match. */
#ifndef BRANCHSNOOP_MODEL_TASK_FILTER_H
#define BRANCHSNOOP_MODEL_TASK_FILTER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/parse.h"

enum {
	MAX_TASK_IDS = 32
};

struct task_ids {
	unsigned int count;
	uint32_t at[MAX_TASK_IDS];
};

struct task_filter {
	struct task_ids pids, tids; /* a task may be in either */
	const char *comm; /* compared as far as the kernel keeps names: 15 bytes */
	const char *cgroup; /* with its descendants */
	bool has_cpus;
	struct cpu_set cpus;
};

#endif
