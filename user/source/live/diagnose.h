// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Why live capture does not work here. Each names only a cause that it has checked. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_DIAGNOSE_H
#define BRANCHSNOOP_SOURCE_LIVE_DIAGNOSE_H

#include <stdint.h>

#include "base/error.h"

/* Each fills in @error for the errno @code, of either sign, and returns -1. */

/* perf_event_open() refused the event that turns branch recording on, with @filter. */
int diagnose_branch_event(struct error *error, int code, uint64_t filter);

/* The event opened, but the kernel does not let it run. */
int diagnose_idle_event(struct error *error);

/* bpf_get_branch_snapshot() is missing or failed, though the event runs. */
int diagnose_snapshot(struct error *error, int code);

/* The BPF programs did not load. */
int diagnose_bpf_load(struct error *error, int code);

/* /proc/kallsyms shows zeros for addresses. */
int diagnose_hidden_addresses(struct error *error);

/* Fails, naming what is missing, unless this process may load tracing programs. */
int diagnose_privileges(struct error *error);

#endif
