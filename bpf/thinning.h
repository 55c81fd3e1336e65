// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* --every and --max-rate: leaving hits out on purpose, before they cost a copy. */
#ifndef BRANCHSNOOP_BPF_THINNING_H
#define BRANCHSNOOP_BPF_THINNING_H

#include "bpf/tasks.h"

#define NS_PER_SECOND 1000000000ULL

__u64 thinned;
static __u64 seen, second_end_ns, sent_this_second;

static __always_inline bool is_nth(void)
{
	return settings.every <= 1 || __sync_fetch_and_add(&seen, 1) % settings.every == 0;
}

static __always_inline bool is_within_rate(__u64 now)
{
	__u64 end = second_end_ns;

	if (!settings.max_rate)
		return true;
	if (now >= end && __sync_bool_compare_and_swap(&second_end_ns, end, now + NS_PER_SECOND))
		sent_this_second = 0;
	return __sync_fetch_and_add(&sent_this_second, 1) < settings.max_rate;
}

static __always_inline bool survives_thinning(__u64 now)
{
	if (is_nth() && is_within_rate(now))
		return true;
	__sync_fetch_and_add(&thinned, 1);
	return false;
}

#endif
