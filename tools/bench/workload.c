// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Calls getpgid(), which is cheap and which nothing else in the lab calls.
//   workload time CALLS   makes that many calls, and prints the nanoseconds of one
//   workload tick         makes a call every few milliseconds, until it is killed

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
	BATCHES = 50,
	TICK_MICROSECONDS = 10000,
};

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int compare_longs(const void *a, const void *b)
{
	long left = *(const long *)a, right = *(const long *)b;

	return (left > right) - (left < right);
}

// The median batch leaves out QEMU's first translation, interrupts and the host's other work.
static long time_one_call(long calls_per_batch)
{
	long batch_ns[BATCHES];

	for (int batch = 0; batch < BATCHES; batch++) {
		long start = now_ns();

		for (long call = 0; call < calls_per_batch; call++)
			getpgid(0);
		batch_ns[batch] = now_ns() - start;
	}
	qsort(batch_ns, BATCHES, sizeof(*batch_ns), compare_longs);
	return batch_ns[BATCHES / 2] / calls_per_batch;
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "tick") == 0) {
		while (getpgid(0) >= 0)
			usleep(TICK_MICROSECONDS);
		return 1;
	}

	long calls = argc == 3 && strcmp(argv[1], "time") == 0 ? strtol(argv[2], NULL, 10) : 0;

	if (calls <= 0 || calls % BATCHES) {
		fprintf(stderr, "usage: workload tick | time CALLS (a multiple of %d)\n", BATCHES);
		return 2;
	}
	printf("%ld\n", time_one_call(calls / BATCHES));
	return 0;
}
