// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a hit means when calls are logged. */
#ifndef BRANCHSNOOP_BPF_CALL_HIT_H
#define BRANCHSNOOP_BPF_CALL_HIT_H

#include "bpf/hit.h"

enum {
	END_OF_HOOK = 9, /* the furthest that a function's entry is reported from its start */
	PAGE_BYTES = 4096,
};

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

#endif
