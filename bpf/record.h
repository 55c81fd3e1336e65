// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the capture programs and their loader share. */
#ifndef BRANCHSNOOP_BPF_RECORD_H
#define BRANCHSNOOP_BPF_RECORD_H

#include <linux/types.h>
#include <stdbool.h>

#include "bpf/condition.h"

enum {
	MAX_ENTRIES = 64,
	MAX_FRAMES = 127,
	MAX_SYSCALLS = 1024,
	MAX_TARGET_NUMBERS = 1024,
	MAX_BREAKPOINTS = 4,
	MOST_HOOKED_CALLS = 1024,
	MAX_WATCHED_MODULES = 256,
	MODULE_NAME_WORDS = 8,
	MAX_FILTER_IDS = 32,
	MAX_FILTER_CPUS = 8192,
	ENTRY_WORDS = 3, /* struct perf_branch_entry */
	SNAPSHOT_BYTES = MAX_ENTRIES * ENTRY_WORDS * 8,
	COMM_WORDS = 2,
	CALLER_FRAMES = 8, /* enough for the tracer's frames, the function and its caller */
	SITE_REGISTER_SHIFT = 16, /* a site probe's cookie: its number, then its word of pt_regs */
};

/* The cookie of a kprobe that stands in for fentry or fexit is its hook's number times HOOK_ROLES,
 * plus one of these. */
enum hook_role {
	HOOK_RUNS_AT_ENTRY,
	HOOK_KEEPS_ARGUMENT,
	HOOK_RUNS_AT_RETURN,
	HOOK_ROLES
};

/* Stands for the target's number in a program that the loader copies for each target. */
#define TARGET_PLACEHOLDER 0x7a46e7

/* What it stands for in the two copies of a program that watches every system call. */
enum casting {
	LEAD,
	UNDERSTUDY
};

enum record_flag {
	RECORD_HAS_TASK = 1 << 0,
	RECORD_NOT_RECORDING = 1 << 1,
	RECORD_IS_SAMPLE = 1 << 2, /* it has no target */
	RECORD_IS_SITE =
		1 << 3, /* `target` numbers a site probe; `value` is where its branch goes */
	RECORD_BY_BREAKPOINT = 1 << 4,
	RECORD_IS_FROZEN = 1 << 5,
	RECORD_IS_LOG = 1 << 6, /* a struct log_header; `value` is the size of its events */
	RECORD_IS_MODULE_NEWS = 1 << 7, /* no hit: some module was loaded or unloaded */
};

/* In the ring, @entries branch entries follow, newest first, then @frames addresses, and
 * with --args a struct argument_record. */
struct record {
	__u64 time_ns;
	__u64 value; /* the return value, unless the flags say otherwise */
	__u64 ip; /* of a sample or a breakpoint */
	__u64 comm[COMM_WORDS];
	__u32 pid, tid;
	__u16 target, cpu;
	__u8 flags, entries, frames;
	__u8 unproven; /* of the oldest entries: they may be left from the previous snapshot */
};

struct argument_record {
	__u64 words[MAX_ARGUMENT_WORDS];
	char strings[MAX_STRINGS][STRING_WORDS * sizeof(__u64)];
	__s32 string_sizes[MAX_STRINGS]; /* with the NUL; negative if it could not be read */
};

enum {
	RECORD_WORDS = MAX_ENTRIES * ENTRY_WORDS + MAX_FRAMES +
		       sizeof(struct argument_record) / sizeof(__u64),
	LARGEST_RECORD = sizeof(struct record) + RECORD_WORDS * sizeof(__u64),
	RING_SEGMENT_BYTES = 2 << 20, /* older kernels allow an array's element 4 MB */
};

/* Each record in the ring follows a word with their joint size, which is 0 until it is whole. The
 * loader zeroes what it has read, and then takes that from @used. */
struct ring_counters {
	__u64 end, used;
} __attribute__((aligned(64)));

enum {
	MOST_LOGGED_DEPTH = 64,
	LOGGED_PATH_SIZE = 127,
	LOG_OVERHEAD = 12 * 1024, /* what a log takes besides settings.log_bytes */
	/* A block probe's cookie is its address. The top byte is the word of pt_regs to log, if
	 * any. */
	POINTER_WORD_SHIFT = 56,
};

/* In the ring a call's events follow, and then the hit at its return. */
struct log_header {
	struct record record;
	char path[LOGGED_PATH_SIZE]; /* the string that a system call's first pointer leads to */
	bool ends_in_loss;
};

enum logged_kind {
	LOGGED_ENTRY = 1,
	LOGGED_EXIT,
	LOGGED_PROBE
};

/* @entries branch entries follow. The rest is as in struct log_entry. */
struct logged_event {
	__u64 addr, value;
	__u8 kind, entries;
	bool follows_loss, is_recording;
};

struct breakpoint_slot {
	__u64 addr;
	__u16 target;
	__u8 watched_bytes; /* 0 for an instruction */
};

/* The arrays go by breakpoint slot. */
struct cpu_state {
	__u64 hits[MAX_BREAKPOINTS];
	__u8 is_handed_over[MAX_BREAKPOINTS];
	__u64 recording_until_ns; /* its event was seen running so lately that it need not be asked
				   */
} __attribute__((aligned(64)));

struct watched_module {
	__u64 name_hash;
	__u64 changes; /* how often it went or came; 0 while its targets are where we think */
	__u64 returned_ns; /* when it first came back */
};

static inline __u64 module_name_hash(const __u64 name[MODULE_NAME_WORDS])
{
	__u64 hash = 0;

	for (int i = 0; i < MODULE_NAME_WORDS; i++)
		hash = ((hash >> 32 | hash << 32) ^ name[i]) * 0x9e3779b97f4a7c15;
	return hash;
}

struct id_list {
	__u32 count;
	__u32 ids[MAX_FILTER_IDS];
};

/* Fixed before loading, so that the verifier removes the code of what is switched off. */
struct settings {
	bool want_branches, want_arguments, has_plans, has_breakpoints;
	bool compares_snapshots, returns_pop;
	__u32 log_count, log_bytes; /* the count is a power of two, or 0 unless calls are logged */
	__u16 exit_count; /* of targets; when calls are logged, their entries are numbered after
			     them */
	__u32 ring_bytes; /* a power of two */
	__u32 wake_bytes; /* with this much unread, the loader is woken */
	__u32 depth, cpu_count, module_count;
	__u32 most_steps; /* of any target's plan */
	__u8 frames; /* of the call stack, at most */
	__u64 every, max_rate;
	bool only_command, only_cgroup, only_comm, only_cpus;
	struct id_list pids, tids; /* if either has any, a task must be in one of them */
	struct id_list ignored_pids;
	__u64 comm[COMM_WORDS];
	__u64 cpus[MAX_FILTER_CPUS / 64];
};

/* What the `followed` map says of COMMAND and its descendants. */
enum follow_state {
	FOLLOW_AFTER_EXEC = 1,
	FOLLOW_NOW
};

#endif
