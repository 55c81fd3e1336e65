// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The probes. Each takes the snapshot first, since every taken branch before it evicts one of
 * the traced code's, and only then decides whether the hit is wanted. */
#include "bpf/arguments.h"
#include "bpf/breakpoints.h"
#include "bpf/call_log.h"
#include "bpf/leftovers.h"
#include "bpf/slots.h"
#include "bpf/tasks.h"
#include "bpf/thinning.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL"; /* the snapshot helper is GPL-only */

bool enabled;

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} branch_events SEC(".maps");

enum probe_flag {
	HAS_COOKIE = 1 << 0, /* the target's number is in the link, not in the program's code */
	RESULT_IN_TRAMPOLINE = 1 << 1,
	RESULT_IN_REGISTER = 1 << 2,
	AT_SYSCALL_ENTRY = 1 << 3,
	AT_SYSCALL_EXIT = 1 << 4,
	IS_SAMPLE = 1 << 5,
	ARGUMENTS_IN_REGISTERS = 1 << 6,
	IS_BREAKPOINT = 1 << 7,
	IS_INSIDE_CALL = 1 << 8, /* at the entry or exit of some callee of a logged call */
};

enum {
	AT_EXIT = RESULT_IN_TRAMPOLINE | RESULT_IN_REGISTER | AT_SYSCALL_EXIT,
	END_OF_HOOK = 9, /* the furthest that a function's entry is reported from its start */
	PAGE_BYTES = 4096,
};

/* For each system call, 1 + the number of the target at its entry and at its exit; or 0. */
__u16 syscall_targets[2][MAX_SYSCALLS];

static __always_inline __u64 syscall_target(struct pt_regs **args, __u32 probe)
{
	return syscall_targets[probe & AT_SYSCALL_EXIT ? 1 : 0]
			      [syscall_number(args[0]) % MAX_SYSCALLS];
}

static __always_inline __u16 target_number(void *ctx, __u32 probe)
{
	__u64 number;

	if (probe & (AT_SYSCALL_ENTRY | AT_SYSCALL_EXIT))
		return (__u16)(syscall_target(ctx, probe) - 1);

	if (probe & IS_SAMPLE)
		return 0;
	if (probe & IS_BREAKPOINT)
		return breakpoint_slots[slot_that_fired(ctx)].target;
	if (probe & HAS_COOKIE)
		return (__u16)bpf_get_attach_cookie(ctx);
	asm volatile("%0 = %1" : "=r"(number) : "i"(TARGET_PLACEHOLDER));
	return (__u16)number;
}

static __always_inline __u64 value_of(void *ctx, __u32 probe)
{
	__u64 value = 0;

	if (probe & RESULT_IN_TRAMPOLINE)
		bpf_get_func_ret(ctx, &value);
	if (probe & RESULT_IN_REGISTER)
		value = PT_REGS_RC((struct pt_regs *)ctx);
	if (probe & IS_BREAKPOINT) {
		const struct breakpoint_slot *fired = &breakpoint_slots[slot_that_fired(ctx)];
		__u64 size = fired->watched_bytes;

		if (size) {
			barrier_var(size);
			value = 0;
			bpf_probe_read_kernel(&value, (__u32)((size - 1) % sizeof(value) + 1),
					      (void *)fired->addr);
		}
	}
	return value;
}

/* With its event off, as after the CPU was offline, the snapshot succeeds with old entries. */
static __always_inline bool is_recording(void)
{
	/* The newer helper, with an error apart from the count, is not open to fentry programs. */
	return (__s64)bpf_perf_event_read(&branch_events, BPF_F_CURRENT_CPU) >= 0;
}

/* How many items of @size bytes a helper that returned @bytes wrote. */
static __always_inline __u64 items_written(long bytes, __u64 size, __u64 most)
{
	__u64 count = bytes > 0 ? (__u64)bytes / size : 0;

	barrier_var(count); /* or clang drops the bound that the verifier needs */
	return count > most ? most : count;
}

static __always_inline __u64 read_stack(void *ctx, __u64 *frames)
{
	__u32 size =
		(settings.frames < MAX_FRAMES ? settings.frames : MAX_FRAMES) * sizeof(*frames);

	return size ? items_written(bpf_get_stack(ctx, frames, size, 0), sizeof(*frames),
				    MAX_FRAMES)
		    : 0;
}

/* Fills in where, when and who, if the hit is wanted. */
static __always_inline bool is_wanted(struct record *record)
{
	record->cpu = (__u16)bpf_get_smp_processor_id();
	if (!enabled || !is_wanted_cpu(record->cpu) || !is_wanted_task(record))
		return false;
	record->time_ns = bpf_ktime_get_ns();
	return true;
}

/* A 32-bit program's calls have numbers of their own. */
static __always_inline bool is_native_syscall(struct pt_regs **args)
{
	return syscall_number(args[0]) < MAX_SYSCALLS &&
	       !in_compat_syscall(bpf_get_current_task_btf());
}

/* NULL if the hit does not meet its target's condition. */
static __always_inline const struct plan *follow_plan(void *ctx, __u32 probe, struct slot *slot)
{
	__u32 number = slot->record.target;
	const struct plan *plan = bpf_map_lookup_elem(&plans, &number);

	if (!plan)
		return NULL;
	read_arguments(ctx, probe & ARGUMENTS_IN_REGISTERS, plan, slot->evaluation.inputs);
	return meets_condition(plan, &slot->record, &slot->evaluation) ? plan : NULL;
}

static __always_inline void pack_and_submit(void *ctx, __u32 probe, struct slot *slot, long bytes,
					    const struct plan *plan, struct call_log *log)
{
	__u64 entries = items_written(bytes, ENTRY_WORDS * sizeof(__u64), MAX_ENTRIES);
	__u64 frames = read_stack(ctx, &slot->words[entries * ENTRY_WORDS]);
	__u64 words = entries * ENTRY_WORDS + frames;
	__u64 size = sizeof(slot->record) + words * sizeof(__u64);

	slot->record.entries = (__u8)entries;
	slot->record.frames = (__u8)frames;
	if (settings.want_arguments && plan) {
		copy_arguments((struct argument_record *)&slot->words[words], plan,
			       slot->evaluation.inputs);
		size += sizeof(struct argument_record);
	}
	if (log)
		log_submit(log, &slot->record, size);
	else if (size <= LARGEST_RECORD)
		submit(&slot->record, size, probe & (IS_SAMPLE | IS_BREAKPOINT));
}

static __always_inline void send_hit(void *ctx, __u32 probe, struct slot *slot, long bytes)
{
	struct record *record = &slot->record;
	const struct plan *plan = NULL;

	bool is_frozen = probe & IS_BREAKPOINT && follows_a_skipped_hit(slot_that_fired(ctx));

	record->unproven = settings.compares_snapshots ? count_unproven(slot->words) : 0;
	if (probe & (AT_SYSCALL_ENTRY | AT_SYSCALL_EXIT) && !is_native_syscall(ctx))
		return;
	record->target = target_number(ctx, probe);
	if (settings.has_breakpoints && !is_our_turn(record->target, probe & IS_BREAKPOINT))
		return;
	if (!is_wanted(record))
		return;
	record->value = value_of(ctx, probe);
	if (probe & (IS_SAMPLE | IS_BREAKPOINT))
		record->ip = PT_REGS_IP((struct pt_regs *)ctx);
	if (probe & IS_BREAKPOINT)
		record->flags |=
			is_frozen ? RECORD_BY_BREAKPOINT | RECORD_IS_FROZEN : RECORD_BY_BREAKPOINT;
	if (!(probe & IS_SAMPLE) && settings.has_plans && !(plan = follow_plan(ctx, probe, slot)))
		return;
	if (!survives_thinning(record->time_ns))
		return;
	if (probe & IS_SAMPLE)
		record->flags |= RECORD_IS_SAMPLE;
	else if (settings.want_branches && !is_recording())
		record->flags |= RECORD_NOT_RECORDING;
	pack_and_submit(ctx, probe, slot, bytes, plan, NULL);
}

static __always_inline void log_callee(struct pt_regs *regs, struct slot *slot, long bytes)
{
	struct call_log *log = this_log();
	struct logged_event event = {
		.addr = bpf_get_func_ip(regs),
		.value = PT_REGS_RC(regs),
		.kind = LOGGED_EXIT,
		.entries = (__u8)items_written(bytes, ENTRY_WORDS * sizeof(__u64), MAX_ENTRIES),
		.is_recording = settings.want_branches && is_recording(),
	};

	if (!log)
		return;
	if (PT_REGS_IP(regs) - event.addr > END_OF_HOOK) {
		log_exit(log, event, slot->words);
		return;
	}
	event.kind = LOGGED_ENTRY;
	bpf_probe_read_kernel(&event.value, sizeof(event.value), (void *)PT_REGS_SP(regs));
	log_entry(log, event, slot->words);
}

/* Which system calls take a path is the loader's business. It follows a descriptor, if any. */
static __always_inline void log_path(struct call_log *log, struct pt_regs *saved, __u64 *words)
{
	struct pt_regs regs;

	bpf_probe_read_kernel(&regs, sizeof(regs), saved);
	syscall_arguments(&regs, words);
	bpf_probe_read_user_str(log->header.path, sizeof(log->header.path),
				(void *)words[(__u32)words[0] + PAGE_BYTES < 2 * PAGE_BYTES]);
}

static __always_inline void send_call(void *ctx, __u32 probe, struct slot *slot, long bytes,
				      struct call_log *log)
{
	struct record *record = &slot->record;
	const struct plan *plan = NULL;

	if (probe & AT_SYSCALL_EXIT) {
		record->value = ((__u64 *)ctx)[1];
		record->ip = syscall_number(*(struct pt_regs **)ctx);
		if (record->value < (__u64)-LARGEST_ERRNO)
			return;
		log_path(log, *(struct pt_regs **)ctx, slot->evaluation.inputs);
	} else {
		record->value = value_of(ctx, probe);
	}
	if (!is_wanted(record) || (settings.has_plans && !(plan = follow_plan(ctx, probe, slot))) ||
	    !survives_thinning(record->time_ns))
		return;
	if (settings.want_branches && !is_recording())
		record->flags |= RECORD_NOT_RECORDING;
	pack_and_submit(ctx, probe, slot, probe & AT_SYSCALL_EXIT ? 0 : bytes, plan, log);
}

/* With calls logged, a target's entry opens a log, and its exit sends it. */
static __always_inline void log_hit(void *ctx, __u32 probe, struct slot *slot, long bytes)
{
	struct record *record = &slot->record;

	record->unproven = 0;
	record->target = target_number(ctx, probe);
	if (probe & AT_SYSCALL_ENTRY) {
		log_open(record->target, is_native_syscall(ctx) && is_wanted(record), false);
	} else if (!(probe & AT_EXIT)) {
		log_open((__u16)(record->target - settings.exit_count), is_wanted(record), true);
	} else {
		struct call_log *log = returning_log(record->target);

		if (log) {
			send_call(ctx, probe, slot, bytes, log);
			log_close(log);
		}
	}
}

static __always_inline bool logs_calls(__u32 probe)
{
	return !(probe & (IS_SAMPLE | IS_BREAKPOINT)) && settings.log_count;
}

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
