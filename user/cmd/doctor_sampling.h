// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Tries branch sampling for real, on this process. Loads no BPF. */
#ifndef BRANCHSNOOP_CMD_DOCTOR_SAMPLING_H
#define BRANCHSNOOP_CMD_DOCTOR_SAMPLING_H

#include "base/error.h"
#include "source/live/host.h"

/* Succeeds once a sample has come with branches, and sets *@branches to their number. */
int trial_sampling(const struct host *host, unsigned int *branches, struct error *error);

#endif
