// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// peer FUNCTION BUFFER_KB: loads peer.bpf.c and counts its hits until SIGTERM. It prints
// "Tracing" and a JSON summary as branchsnoop does, so one script drives both.

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "peer.skel.h"

enum {
	POLL_MILLISECONDS = 100,
};

static volatile sig_atomic_t stopping;

static void stop(int signal_number)
{
	stopping = signal_number;
}

static void require(bool succeeded, const char *action)
{
	if (succeeded)
		return;
	fprintf(stderr, "peer: cannot %s: %s\n", action, strerror(errno));
	exit(1);
}

// The events stay open until we exit.
static void record_branches(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = 1,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL |
				      PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_TYPE_SAVE,
	};

	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		require(syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0) >= 0,
			"record branches");
}

static struct peer_bpf *attach(const char *function, __u32 buffer_bytes)
{
	struct peer_bpf *bpf = peer_bpf__open();

	require(bpf != NULL, "open the BPF object");
	require(!bpf_map__set_max_entries(bpf->maps.hits, buffer_bytes), "size the buffer");
	require(!bpf_program__set_attach_target(bpf->progs.on_entry, 0, function),
		"find the function");
	require(!peer_bpf__load(bpf), "load the program");
	require(!peer_bpf__attach(bpf), "attach the program");
	return bpf;
}

static int count_hit(void *hits, void *record, size_t size)
{
	(void)record;
	(void)size;
	++*(unsigned long *)hits;
	return 0;
}

int main(int argc, char **argv)
{
	unsigned long hits = 0;

	if (argc != 3) {
		fputs("usage: peer FUNCTION BUFFER_KB\n", stderr);
		return 2;
	}
	signal(SIGTERM, stop);
	record_branches();

	struct peer_bpf *bpf = attach(argv[1], (__u32)strtoul(argv[2], NULL, 10) * 1024);
	struct ring_buffer *ring =
		ring_buffer__new(bpf_map__fd(bpf->maps.hits), count_hit, &hits, NULL);

	require(ring != NULL, "map the buffer");
	fprintf(stderr, "Tracing %s\n", argv[1]);
	while (!stopping)
		ring_buffer__poll(ring, POLL_MILLISECONDS);
	ring_buffer__consume(ring);
	printf("{\"kind\":\"summary\",\"hits\":%lu}\n", hits);
	ring_buffer__free(ring);
	peer_bpf__destroy(bpf);
	return 0;
}
