// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A call's log, turned into samples. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_CALL_LOG_H
#define BRANCHSNOOP_SOURCE_LIVE_CALL_LOG_H

#include "bpf/record.h"
#include "source/source.h"

/* The ordinary record, of the call's return, that ends @log. */
const struct record *call_log_hit(const struct log_header *log);

/* Delivers the call's entry, and each event inside it, as a copy of @hit. Then makes @hit, which
 * was read from call_log_hit(), the call's last event. */
void call_log_deliver(const struct log_header *log, struct sample *hit, struct sink sink);

#endif
