// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// The least that a program can do to deliver a snapshot with its time and pid.

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

enum {
	MAX_CPUS = 64,
	SNAPSHOT_BYTES = 32 * 24,
};

// Filled here rather than in the ring buffer: reserving first would use up the records.
static struct hit {
	__u64 time_ns;
	__u64 pid_tgid;
	__u8 snapshot[SNAPSHOT_BYTES];
} scratch[MAX_CPUS];

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} hits SEC(".maps");

SEC("fentry")
int on_entry(void)
{
	struct hit *hit = &scratch[bpf_get_smp_processor_id() & (MAX_CPUS - 1)];

	if (bpf_get_branch_snapshot(hit->snapshot, sizeof(hit->snapshot), 0) <= 0)
		return 0;
	hit->time_ns = bpf_ktime_get_ns();
	hit->pid_tgid = bpf_get_current_pid_tgid();
	bpf_ringbuf_output(&hits, hit, sizeof(*hit), 0);
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
