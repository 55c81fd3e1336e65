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
	MAX_FILTER_IDS = 32,
	MAX_FILTER_CPUS = 8192,
	ENTRY_WORDS = 3, /* struct perf_branch_entry */
	COMM_WORDS = 2,
	CALLER_FRAMES = 8, /* enough for the tracer's frames, the function and its caller */
	SITE_REGISTER_SHIFT = 16, /* a site probe's cookie: its number, then its word of pt_regs */
};

/* Stands for the target's number in a program that the loader copies for each target. */
#define TARGET_PLACEHOLDER 0x7a46e7

enum record_flag {
	RECORD_HAS_TASK = 1 << 0,
	RECORD_NOT_RECORDING = 1 << 1,
	RECORD_IS_SAMPLE = 1 << 2, /* no target; `value` is the instruction pointer */
	RECORD_IS_SITE =
		1 << 3, /* `target` numbers a site probe; `value` is where its branch goes */
};

/* In the ring buffer, @entries branch entries follow, newest first, then @frames addresses, and
 * with --args a struct argument_record. */
struct record {
	__u64 time_ns;
	__u64 value; /* the return value, unless the flags say otherwise */
	__u64 comm[COMM_WORDS];
	__u32 pid, tid;
	__u16 target, cpu;
	__u8 flags, entries, frames;
};

struct argument_record {
	__u64 words[MAX_ARGUMENT_WORDS];
	char strings[MAX_STRINGS][STRING_WORDS * sizeof(__u64)];
	__s32 string_sizes[MAX_STRINGS]; /* with the NUL; negative if it could not be read */
};

struct id_list {
	__u32 count;
	__u32 ids[MAX_FILTER_IDS];
};

/* Fixed before loading, so that the verifier removes the code of what is switched off. */
struct settings {
	bool want_branches, want_arguments, has_plans;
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
