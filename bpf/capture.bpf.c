// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The probes. Each takes the snapshot first, since every taken branch before it evicts one of
 * the traced code's, and only then decides whether the hit is wanted. */
#include "bpf/call_hit.h"
#include "bpf/hit.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL"; /* the snapshot helper is GPL-only */

/* A debug exception stops the recording, for every user of it. Only a snapshot starts it again. */
static __always_inline void restart_recording(void)
{
	__u64 entry[ENTRY_WORDS];

	bpf_get_branch_snapshot(entry, sizeof(entry), 0);
}

static __always_inline long read_branches(void *ctx, __u32 probe, struct slot *slot)
{
	if (!settings.want_branches) {
		if (probe & IS_BREAKPOINT)
			restart_recording();
		return 0;
	}
	return probe & IS_SAMPLE ? bpf_read_branch_records(ctx, slot->words, SNAPSHOT_BYTES, 0)
				 : bpf_get_branch_snapshot(slot->words, SNAPSHOT_BYTES, 0);
}

/* The usual case has its own copy of the snapshot, or clang would jump to a shared one. */
static __always_inline int take_hit(void *ctx, __u32 probe)
{
	struct slot *slot = slot_for(this_stack());
	long bytes;

	RARELY_GOTO(is_taken(slot), borrow);
	bytes = read_branches(ctx, probe, slot);
	barrier_var(bytes);
	goto send;
borrow:
	slot = take_slot(this_stack());
	if (!slot) {
		if (probe & IS_BREAKPOINT)
			restart_recording();
		count_loss();
		return 0;
	}
	bytes = read_branches(ctx, probe, slot);
send:
	if (probe & IS_INSIDE_CALL)
		log_callee(ctx, slot, bytes);
	else if (logs_calls(probe))
		log_hit(ctx, probe, slot, bytes);
	else
		send_hit(ctx, probe, slot, bytes);
	release_slot(slot);
	return 0;
}

/* The verifier removes the marking from a run that logs no calls. */
static __always_inline int on_hit(void *ctx, __u32 probe)
{
	if (logs_calls(probe))
		*this_owner() |= IN_A_PROGRAM;
	take_hit(ctx, probe);
	if (logs_calls(probe))
		*this_owner() &= IN_A_PROGRAM - 1;
	return 0;
}

/* These four are never attached: the loader copies them for each target. The first three must
 * name some place in order to load, and any that every kernel has will do. */
SEC("?fentry/schedule_timeout")
int bsnoop_fentry(void *ctx)
{
	return on_hit(ctx, 0);
}

SEC("?fexit/schedule_timeout")
int bsnoop_fexit(void *ctx)
{
	return on_hit(ctx, RESULT_IN_TRAMPOLINE);
}

SEC("?tp_btf/sched_switch")
int bsnoop_tp_btf(void *ctx)
{
	return on_hit(ctx, 0);
}

SEC("?raw_tp")
int bsnoop_raw_tp(void *ctx)
{
	return on_hit(ctx, 0);
}

/* The events of syscalls: are classic tracepoints, which can use up every entry. These two serve
 * them all from the raw tracepoints that they are built on. */
static __always_inline int on_syscall(void *ctx, __u32 probe)
{
	RARELY_GOTO((syscall_target(ctx, probe) - 1) >> 63, unwanted);
	on_hit(ctx, probe);
unwanted:
	return 0;
}

SEC("?tp_btf/sys_enter")
int bsnoop_sysenter(void *ctx)
{
	return on_syscall(ctx, AT_SYSCALL_ENTRY);
}

SEC("?tp_btf/sys_exit")
int bsnoop_sysexit(void *ctx)
{
	return on_syscall(ctx, AT_SYSCALL_EXIT);
}

SEC("?kprobe")
int bsnoop_kprobe(void *ctx)
{
	return on_hit(ctx, HAS_COOKIE | ARGUMENTS_IN_REGISTERS);
}

SEC("?kretprobe")
int bsnoop_kret(void *ctx)
{
	return on_hit(ctx, HAS_COOKIE | RESULT_IN_REGISTER);
}

SEC("?uprobe")
int bsnoop_uprobe(void *ctx)
{
	return on_hit(ctx, HAS_COOKIE | ARGUMENTS_IN_REGISTERS);
}

static __always_inline int take_unwanted_snapshot(void)
{
	struct slot *slot = settings.compares_snapshots ? take_slot(this_stack()) : NULL;

	if (!slot) {
		restart_recording();
		return 0;
	}
	bpf_get_branch_snapshot(slot->words, SNAPSHOT_BYTES, 0);
	count_unproven(slot->words);
	release_slot(slot);
	return 0;
}

/* A uprobe single-steps the instruction that it displaced, which is a debug exception. */
SEC("?fentry/arch_uprobe_post_xol")
int bsnoop_restart(void *ctx __attribute__((unused)))
{
	return take_unwanted_snapshot();
}

/* The loader runs this on each CPU, so that the first hit has a snapshot to be compared with. */
SEC("?raw_tp")
int bsnoop_prime(void *ctx __attribute__((unused)))
{
	return take_unwanted_snapshot();
}

SEC("?perf_event")
int bsnoop_break(void *ctx)
{
	return on_hit(ctx, IS_BREAKPOINT | ARGUMENTS_IN_REGISTERS | RESULT_IN_REGISTER);
}

SEC("?kprobe.multi")
int bsnoop_multi(void *ctx)
{
	return on_hit(ctx, HAS_COOKIE | ARGUMENTS_IN_REGISTERS);
}

SEC("?kretprobe.multi")
int bsnoop_retmulti(void *ctx)
{
	return on_hit(ctx, HAS_COOKIE | RESULT_IN_REGISTER);
}

/* A snapshot here would restart the counters in the middle of their interrupt. */
SEC("?perf_event")
int bsnoop_sample(void *ctx)
{
	return on_hit(ctx, IS_SAMPLE);
}

SEC("?kprobe")
int bsnoop_site(__u64 *registers)
{
	__u64 cookie = bpf_get_attach_cookie(registers);
	struct record record;

	__builtin_memset(&record, 0, sizeof(record));
	if (!is_wanted(&record))
		return 0;
	record.flags |= RECORD_IS_SITE;
	record.target = (__u16)cookie;
	bpf_probe_read_kernel(&record.value, sizeof(record.value),
			      registers + (__u8)(cookie >> SITE_REGISTER_SHIFT));
	submit(&record, sizeof(record), false);
	return 0;
}

/* Returns 1 if the task has no log, which in a kprobe session spares it the probe at the exit. */
static __always_inline int on_callee(void *ctx)
{
	RARELY_GOTO(is_unlogged(), unlogged);
	return take_hit(ctx, IS_INSIDE_CALL);
unlogged:
	return 1;
}

SEC("?kprobe.multi")
int bsnoop_callees(void *ctx)
{
	return on_callee(ctx);
}

SEC("?kprobe")
int bsnoop_callee(void *ctx)
{
	on_callee(ctx);
	return 0;
}

SEC("?kprobe")
int bsnoop_block(__u64 *registers)
{
	struct call_log *log = is_unlogged() ? NULL : this_log();
	__u64 cookie = bpf_get_attach_cookie(registers), word = cookie >> POINTER_WORD_SHIFT;
	struct logged_event event = { .addr = cookie | ~0ULL << POINTER_WORD_SHIFT,
				      .kind = LOGGED_PROBE };

	if (!log)
		return 0;
	if (word < sizeof(struct pt_regs) / sizeof(*registers))
		bpf_probe_read_kernel(&event.value, sizeof(event.value), registers + word);
	log_probe(log, event);
	return 0;
}

/* A task that ends never returns from its last call. */
SEC("?tp_btf/sched_process_exit")
int bsnoop_ended(void *ctx __attribute__((unused)))
{
	struct call_log *log = this_log();

	if (log)
		log_close(log);
	return 0;
}

SEC("?tracepoint")
int bsnoop_tp(void *ctx)
{
	on_hit(ctx, HAS_COOKIE);
	return 1; /* 0 would hide the event from everyone else who records it with perf */
}
