// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Time in nanoseconds. */
#ifndef BRANCHSNOOP_BASE_CLOCK_H
#define BRANCHSNOOP_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_SECOND 1000000000ULL

static inline uint64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* The clock that hits are stamped with. */
static inline uint64_t now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

/* Several times cheaper than the exact clock, which matters once per sample. */
static inline uint64_t coarse_now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC_COARSE);
}

#endif
