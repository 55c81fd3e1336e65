// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Counts of 16-bit values: exact below 64, and above that in buckets at most 1/16 wide. */
#ifndef BRANCHSNOOP_ANALYSIS_TABLE_HISTOGRAM_H
#define BRANCHSNOOP_ANALYSIS_TABLE_HISTOGRAM_H

#include <stdint.h>

#include "base/macros.h"

enum {
	HISTOGRAM_STEP_BITS = 4,
	HISTOGRAM_EXACT_BITS = 6,
	HISTOGRAM_EXACT = 1 << HISTOGRAM_EXACT_BITS,
};

/* A zeroed one is ready. It holds only the buckets up to its highest value. */
struct histogram {
	uint64_t *buckets;
	uint64_t sum;
	unsigned int size;
};

static inline unsigned int histogram_bucket(uint16_t value)
{
	if (likely(value < HISTOGRAM_EXACT))
		return value;

	unsigned int top = 31 - (unsigned int)__builtin_clz(value);
	unsigned int step = (unsigned int)(value - (1 << top)) >> (top - HISTOGRAM_STEP_BITS);

	return HISTOGRAM_EXACT + ((top - HISTOGRAM_EXACT_BITS) << HISTOGRAM_STEP_BITS) + step;
}

/* The least value of @bucket. */
unsigned int histogram_floor(unsigned int bucket);

/* Makes room for @bucket, and returns how many bytes that took. */
size_t histogram_grow(struct histogram *histogram, unsigned int bucket);

/* Returns how many bytes @histogram grew by. */
static inline size_t histogram_add(struct histogram *histogram, uint16_t value)
{
	unsigned int bucket = histogram_bucket(value);
	size_t grown = unlikely(bucket >= histogram->size) ? histogram_grow(histogram, bucket) : 0;

	histogram->buckets[bucket]++;
	histogram->sum += value;
	return grown;
}

void histogram_merge(struct histogram *into, const struct histogram *from);
uint64_t histogram_count(const struct histogram *histogram);

/* By nearest rank, rounded down to its bucket. 0 if @histogram is empty. */
unsigned int histogram_percentile(const struct histogram *histogram, unsigned int percent);

void histogram_free(struct histogram *histogram);

#endif
