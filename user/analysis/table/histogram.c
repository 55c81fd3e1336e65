// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/table/histogram.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/bits.h"

enum {
	GROW_BY = 8 /* buckets: a cache line */
};

unsigned int histogram_floor(unsigned int bucket)
{
	if (bucket < HISTOGRAM_EXACT)
		return bucket;

	unsigned int top =
		HISTOGRAM_EXACT_BITS + ((bucket - HISTOGRAM_EXACT) >> HISTOGRAM_STEP_BITS);
	unsigned int step = bucket % BIT(HISTOGRAM_STEP_BITS);

	return BIT(top) + (step << (top - HISTOGRAM_STEP_BITS));
}

size_t histogram_grow(struct histogram *histogram, unsigned int bucket)
{
	unsigned int size = (bucket / GROW_BY + 1) * GROW_BY;
	size_t added = (size - histogram->size) * sizeof(uint64_t);

	histogram->buckets = xreallocarray(histogram->buckets, size, sizeof(uint64_t));
	memset(histogram->buckets + histogram->size, 0, added);
	histogram->size = size;
	return added;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (from->size > into->size)
		histogram_grow(into, from->size - 1);
	for (unsigned int i = 0; i < from->size; i++)
		into->buckets[i] += from->buckets[i];
	into->sum += from->sum;
}

uint64_t histogram_count(const struct histogram *histogram)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < histogram->size; i++)
		count += histogram->buckets[i];
	return count;
}

unsigned int histogram_percentile(const struct histogram *histogram, unsigned int percent)
{
	uint64_t rank = (histogram_count(histogram) * percent + 99) / 100, seen = 0;

	for (unsigned int i = 0; i < histogram->size; i++) {
		seen += histogram->buckets[i];
		if (seen >= rank)
			return histogram_floor(i);
	}
	return 0;
}

void histogram_free(struct histogram *histogram)
{
	free(histogram->buckets);
	*histogram = (struct histogram){ 0 };
}
