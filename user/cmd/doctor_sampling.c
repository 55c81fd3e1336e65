// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/doctor_sampling.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "source/live/diagnose.h"

#define FILTER PERF_SAMPLE_BRANCH_ANY
#define PATIENCE_NS (500 * NS_PER_MS) /* of this thread's CPU time */

enum {
	PERIOD = 200000,
	DATA_PAGES = 8,
	AMD_RETIRED_TAKEN_BRANCHES = 0xc4, /* the only event that Zen 3 records branches for */
	SPINS = 100000,
};

struct branch_sample {
	struct perf_event_header header;
	uint64_t count;
	struct perf_branch_entry entries[];
};

/* Returns a descriptor, or a negative errno. Naming the CPU picks the right PMU on a hybrid. */
static int open_event(uint32_t type, uint64_t config, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = FILTER,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Nothing is consumed, so the kernel stops at the ring's end and no record wraps. */
static unsigned int most_branches(const struct perf_event_mmap_page *ring)
{
	const char *data = (const char *)ring + ring->data_offset;
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	unsigned int most = 0;

	for (uint64_t at = 0; at < head;) {
		const struct branch_sample *sample = (const void *)(data + at);
		unsigned int filled = 0;

		for (uint64_t i = 0; sample->header.type == PERF_RECORD_SAMPLE && i < sample->count;
		     i++)
			filled += sample->entries[i].from != 0;
		most = MAX(most, filled);
		at += sample->header.size;
	}
	return most;
}

static unsigned int spin_until_sampled(const struct perf_event_mmap_page *ring)
{
	uint64_t deadline = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + PATIENCE_NS;
	unsigned int branches = 0;

	while (!branches && clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < deadline) {
		for (volatile unsigned int spin = 0; spin < SPINS; spin++)
			;
		branches = most_branches(ring);
	}
	return branches;
}

static int read_samples(int fd, unsigned int *branches, struct error *error)
{
	size_t size = (size_t)(1 + DATA_PAGES) * (size_t)getpagesize();
	struct perf_event_mmap_page *ring =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	uint64_t cycles = 0;

	if (ring == MAP_FAILED)
		return fail_errno(error, errno, "cannot map the buffer for samples");
	*branches = spin_until_sampled(ring);

	bool has_samples = ring->data_head != 0;

	munmap(ring, size);
	if (*branches)
		return 0;
	if (read(fd, &cycles, sizeof(cycles)) == sizeof(cycles) && !cycles && !has_samples)
		return diagnose_idle_event(error);
	return fail(error, "%s",
		    has_samples ? "samples come, but without branches"
				: "the event counts, but gives no samples");
}

static int sample_on(const struct host *host, int cpu, unsigned int *branches, struct error *error)
{
	int fd = open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, cpu);

	if (fd < 0 && host->cpu.vendor == VENDOR_AMD && host->depth)
		fd = open_event(PERF_TYPE_RAW, AMD_RETIRED_TAKEN_BRANCHES, cpu);
	if (fd < 0)
		return diagnose_branch_event(error, fd, FILTER);

	int status = read_samples(fd, branches, error);

	close(fd);
	return status;
}

int trial_sampling(const struct host *host, unsigned int *branches, struct error *error)
{
	cpu_set_t allowed, here;
	int cpu = sched_getcpu();

	CPU_ZERO(&here);
	CPU_SET((size_t)cpu, &here);
	if (sched_getaffinity(0, sizeof(allowed), &allowed) ||
	    sched_setaffinity(0, sizeof(here), &here))
		return sample_on(host, -1, branches, error);

	int status = sample_on(host, cpu, branches, error);

	sched_setaffinity(0, sizeof(allowed), &allowed);
	return status;
}
