// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A probed place in the kernel, and the means by which it is probed. */
#ifndef BRANCHSNOOP_MODEL_TARGET_H
#define BRANCHSNOOP_MODEL_TARGET_H

#include <stdbool.h>
#include <stdint.h>

enum target_kind {
	TARGET_ENTRY,
	TARGET_EXIT,
	TARGET_TRACEPOINT,
	TARGET_INSTRUCTION,
	TARGET_USER_ENTRY
};

/* Within each kind of target, those that leave more entries to the traced code come first. */
enum mechanism {
	VIA_FENTRY,
	VIA_KPROBE_MULTI,
	VIA_KPROBE,
	VIA_FEXIT,
	VIA_KRETPROBE_MULTI,
	VIA_KRETPROBE,
	VIA_TP_BTF,
	VIA_RAW_TRACEPOINT,
	VIA_TRACEPOINT,
	VIA_UPROBE,
	MECHANISM_COUNT,
};

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_VOID,
	VALUE_BOOL,
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_POINTER
};

struct value_type {
	enum value_kind kind;
	unsigned int bytes; /* 0 if unknown */
};

struct target {
	const char *name; /* "vfs_read", "vfs_read%return", "sched:sched_switch" */
	enum target_kind kind;
	enum mechanism via;
	uint64_t start,
		end; /* the function's code; 0 for a tracepoint, or if addresses are hidden */
	struct value_type result;
	uint64_t offset; /* an instruction's in its function; a user function's in its file */
};

static inline uint64_t target_address(const struct target *target)
{
	return target->start + target->offset;
}

/* "fentry", "kprobe.multi", "tp_btf" and so on. */
const char *mechanism_name(enum mechanism mechanism);
enum target_kind mechanism_kind(enum mechanism mechanism);

/* The value of type @type in the register @raw, whose upper bits may hold anything. */
int64_t value_from_register(struct value_type type, uint64_t raw);

#endif
