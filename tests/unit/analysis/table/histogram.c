// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/table/histogram.h"

#include "base/support.h"

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const uint16_t *)a, *(const uint16_t *)b);
}

Test(histogram, every_value_lies_in_its_bucket)
{
	for (unsigned int value = 0; value <= UINT16_MAX; value++) {
		unsigned int bucket = histogram_bucket((uint16_t)value);

		if (histogram_floor(bucket) > value || histogram_floor(bucket + 1) <= value)
			cr_assert_fail("%u is outside bucket %u", value, bucket);
	}
}

static void check_percentiles(uint64_t *seed, size_t count, uint64_t range)
{
	struct histogram histogram = { 0 };
	uint16_t values[500];

	for (size_t i = 0; i < count; i++) {
		values[i] = (uint16_t)(next_random(seed) % range);
		histogram_add(&histogram, values[i]);
	}
	qsort(values, count, sizeof(*values), ascending);
	for (unsigned int percent = 1; percent <= 100; percent += 7) {
		size_t at = 0;

		while ((at + 1) * 100 < count * percent)
			at++;

		unsigned int exact = values[at], got = histogram_percentile(&histogram, percent);

		cr_assert(got <= exact && exact - got <= (exact < 64 ? 0 : exact / 16), "%u for %u",
			  got, exact);
	}
	histogram_free(&histogram);
}

Test(histogram, percentiles_agree_with_a_sorted_array)
{
	uint64_t seed = 1;

	for (size_t round = 0; round < 64; round++)
		check_percentiles(&seed, 1 + next_random(&seed) % 500, 2ULL << round % 16);
}
