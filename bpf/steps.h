// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the probes inside a program's functions share with their loader. */
#ifndef BRANCHSNOOP_BPF_STEPS_H
#define BRANCHSNOOP_BPF_STEPS_H

#include "bpf/record.h"

enum {
	STEP_SAVED_WORDS = 34,
	NO_WORD = 0xff,
	MOST_OPEN_CALLS = 16384,
	MOST_ERRNO_PLACES = 4096,
};

enum point_flag {
	POINT_IN_TARGET = 1 << 0, /* else it counts only while a call of the target is open */
	POINT_ENTERS = 1 << 1,
	POINT_RETURNS = 1 << 2,
	POINT_IS_SILENT = 1 << 3, /* it is there only to find errno */
	POINT_HAS_THREAD_POINTER = 1 << 4, /* in saved[base] */
};

/* A probe. Its index is its cookie. */
struct step_point {
	__s64 errno_slot; /* in the C library: how far off the word is that says where errno lies */
	/* Memory to read: at saved[base] + saved[index] * scale + distance. */
	__s64 distance;
	__u8 base, index, scale, bytes;
	__u8 flags;
};

struct step_record {
	__u64 saved[STEP_SAVED_WORDS]; /* struct pt_regs */
	__u64 memory;
	__u64 stack_top; /* at an entry */
	__u64 lost; /* steps of any thread, so far */
	__u32 point, pid, tid;
	__s32 error_number; /* at an entry or a return */
	bool has_memory, has_error_number;
	bool meets_condition; /* at a return */
};

#endif
