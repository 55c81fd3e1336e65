// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The log of one call: the calls and probes inside it, each with a snapshot, in the order in which
 * they happened. It is sent when the call returns.
 *
 * A log belongs to a kernel stack. So it follows its task to sleep and to other CPUs, interrupts
 * stay out of it, and other tasks are turned away by one load. */
#ifndef BRANCHSNOOP_BPF_CALL_LOG_H
#define BRANCHSNOOP_BPF_CALL_LOG_H

#include "bpf/record.h"
#include "bpf/slots.h"
#include "bpf/tasks.h"

enum {
	STACK_COUNT = 1 << (32 - STACK_SIZE_BITS),
	IN_A_PROGRAM = 1 << 15, /* what it calls is not the traced code's doing */
	LOG_TRIES = 32,
	LARGEST_EVENT = sizeof(struct logged_event) + SNAPSHOT_BYTES,
	LOG_RESERVE = 2 * LARGEST_EVENT + LARGEST_RECORD,
	LARGEST_ERRNO = 4095,
};

/* A call that has not returned yet. The three are offsets in the log's events. */
struct open_call {
	__u64 function;
	__u32 start, body;
	__u32 kept; /* the end of its last callee that failed */
	bool has_loss;
};

struct call_log {
	__u64 taken, task;
	__u64 stack_pointer;
	__u32 used, depth;
	__u32 unlogged_depth; /* calls that were entered without room for them */
	__u32 unlogged_roots; /* the same for calls of a target inside this one */
	__u16 outer; /* the owner of the stack before this one */
	__u16 target;
	struct open_call calls[MOST_LOGGED_DEPTH];
	struct log_header header;
	__u8 events[];
};

_Static_assert(sizeof(struct call_log) + LOG_RESERVE <= LOG_OVERHEAD, "the loader leaves room");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(key_size, sizeof(__u32));
} call_logs SEC(".maps");

/* By stack: 1 + the number of its log, or 0; and IN_A_PROGRAM. */
static volatile __u16 owners[STACK_COUNT];

static __always_inline volatile __u16 *this_owner(void)
{
	return &owners[this_stack() % STACK_COUNT];
}

/* Nonzero unless this stack has a log that takes events. It does not branch. */
static __always_inline __u64 is_unlogged(void)
{
	return ((__u64)*this_owner() - 1) / IN_A_PROGRAM;
}

static __always_inline struct call_log *log_of(__u16 owner)
{
	__u32 number = (__u32)(owner % IN_A_PROGRAM) - 1;

	return bpf_map_lookup_elem(&call_logs, &number);
}

static __always_inline struct call_log *this_log(void)
{
	return log_of(*this_owner());
}

static __always_inline struct open_call *innermost(struct call_log *log)
{
	__u64 depth = log->depth;

	barrier_var(depth);
	return &log->calls[depth % MOST_LOGGED_DEPTH];
}

static __always_inline void drop_since(struct call_log *log, __u32 offset)
{
	innermost(log)->has_loss |= log->used != offset;
	log->used = offset;
}

/* A loop would fill the log. A call may take half of what its callers left, and then gives up its
 * older events, but for those that lead to the last error. */
static __always_inline bool make_room(struct call_log *log)
{
	struct open_call *call = innermost(log);

	if (call->kept > settings.log_bytes - (settings.log_bytes - call->body) / 4)
		call->kept = call->body;
	if (log->used > call->kept / 2 + settings.log_bytes / 2)
		drop_since(log, call->kept);
	call->has_loss |= log->used > settings.log_bytes;
	return log->used <= settings.log_bytes;
}

/* The end of the log, with room for LARGEST_RECORD bytes; or NULL. */
static __always_inline void *log_end(struct call_log *log)
{
	__u64 used = log->used;

	barrier_var(used);
	return used <= settings.log_bytes + 2 * LARGEST_EVENT ? &log->events[used] : NULL;
}

static __always_inline bool append(struct call_log *log, struct logged_event event,
				   const __u64 *words)
{
	struct logged_event *end = log_end(log);
	struct open_call *call = innermost(log);
	__u64 size = (__u64)event.entries * ENTRY_WORDS * sizeof(*words);

	barrier_var(size);
	if (!end || size > SNAPSHOT_BYTES)
		return false;
	event.follows_loss = call->has_loss;
	call->has_loss = false;
	*end = event;
	if (size)
		bpf_probe_read_kernel(end + 1, (__u32)size, words);
	log->used += (__u32)(sizeof(event) + size);
	return true;
}

static __always_inline void log_probe(struct call_log *log, struct logged_event event)
{
	if (!log->unlogged_depth && !log->unlogged_roots && make_room(log))
		append(log, event, NULL);
}

static __always_inline void log_entry(struct call_log *log, struct logged_event event,
				      const __u64 *words)
{
	bool fits = !log->unlogged_depth && log->depth + 1 < MOST_LOGGED_DEPTH && make_room(log);
	__u32 start = log->used;

	if (!fits || !append(log, event, words)) {
		innermost(log)->has_loss = true;
		log->unlogged_depth++;
		return;
	}
	log->depth++;
	*innermost(log) = (struct open_call){ event.addr, start, log->used, log->used, false };
}

/* Forgets the innermost call, whose return will not be logged. */
static __always_inline void abandon_call(struct call_log *log)
{
	__u32 start = innermost(log)->start;

	log->depth--;
	drop_since(log, start);
}

static __always_inline bool is_error(__u64 result)
{
	return (__u32)result >= (__u32)-LARGEST_ERRNO;
}

/* The inside of a call that succeeded explains no error, and would soon fill the log. */
static __always_inline void log_exit(struct call_log *log, struct logged_event event,
				     const __u64 *words)
{
	if (log->unlogged_depth) {
		log->unlogged_depth--;
		return;
	}
	if (!log->depth)
		return;
	if (innermost(log)->function != event.addr) {
		log->depth = 1; /* some return was missed, so the nesting is not known */
		abandon_call(log);
		return;
	}
	if (!is_error(event.value))
		drop_since(log, innermost(log)->body);
	if (!append(log, event, words) || log->used > settings.log_bytes + 2 * LARGEST_EVENT) {
		abandon_call(log);
		return;
	}
	log->depth--;
	if (is_error(event.value))
		innermost(log)->kept = log->used;
}

static __always_inline void log_close(struct call_log *log)
{
	*this_owner() = log->outer | (*this_owner() & IN_A_PROGRAM);
	__sync_lock_test_and_set(&log->taken, 0);
}

/* 1 + the number of a log that is now ours, or 0. */
static __always_inline __u16 take_log(void)
{
	__u64 first = this_stack() * 0x9e3779b97f4a7c15 >> 40;

#pragma nounroll
	for (__u64 i = 0; i < LOG_TRIES; i++) {
		__u16 owner = (__u16)(((first + i) & (settings.log_count - 1)) + 1);
		struct call_log *log = log_of(owner);

		if (log && !__sync_lock_test_and_set(&log->taken, 1))
			return owner;
	}
	return 0;
}

/* The log of a call that this one is inside. One whose return was missed is closed instead. */
static __always_inline struct call_log *outer_log(bool can_nest)
{
	struct call_log *log = this_log();

	if (!log || (can_nest && log->task == bpf_get_current_pid_tgid() &&
		     stack_pointer() < log->stack_pointer))
		return log;
	count_loss();
	log_close(log);
	return NULL;
}

static __always_inline void log_open(__u16 target, bool is_wanted, bool can_nest)
{
	struct call_log *outer = outer_log(can_nest);
	__u16 owner = is_wanted ? take_log() : 0;
	struct call_log *log = log_of(owner);

	if (!log) {
		if (is_wanted)
			count_loss();
		if (outer)
			outer->unlogged_roots++;
		return;
	}
	log->task = bpf_get_current_pid_tgid();
	log->stack_pointer = stack_pointer();
	log->used = log->depth = log->unlogged_depth = log->unlogged_roots = 0;
	log->outer = outer ? *this_owner() % IN_A_PROGRAM : 0;
	log->target = target;
	log->calls[0] = (struct open_call){ 0 };
	log->header.path[0] = '\0';
	*this_owner() = owner | IN_A_PROGRAM;
}

/* The log that was opened for the call of @target that is now returning, or NULL. */
static __always_inline struct call_log *returning_log(__u16 target)
{
	struct call_log *log = this_log();

	if (log && log->unlogged_roots) {
		log->unlogged_roots--;
		return NULL;
	}
	return log && log->target == target && log->task == bpf_get_current_pid_tgid() ? log : NULL;
}

/* Sends the log, and after its events the @size bytes of @hit. */
static __always_inline void log_submit(struct call_log *log, const struct record *hit, __u64 size)
{
	if (log->depth) {
		log->depth = 1;
		abandon_call(log);
	}
	void *end = log_end(log);

	if (!end || size > LARGEST_RECORD) {
		count_loss();
		return;
	}
	bpf_probe_read_kernel(end, (__u32)size, hit);
	log->header.record =
		(struct record){ .value = log->used, .cpu = hit->cpu, .flags = RECORD_IS_LOG };
	log->header.ends_in_loss = log->calls[0].has_loss;
	size += sizeof(log->header) + log->used;
	barrier_var(size);
	if (size <= sizeof(log->header) + settings.log_bytes + LOG_RESERVE)
		submit(&log->header.record, size, false);
}

#endif
