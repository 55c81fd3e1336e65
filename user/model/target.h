// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A probed place in the kernel, and the means by which it is probed. */
#ifndef BRANCHSNOOP_MODEL_TARGET_H
#define BRANCHSNOOP_MODEL_TARGET_H

#include <stdbool.h>
#include <stdint.h>

/* A kernel has this function if it has kprobe.multi. */
#define KPROBE_MULTI_SYMBOL "register_fprobe_ips"

enum target_kind {
	TARGET_ENTRY,
	TARGET_EXIT,
	TARGET_TRACEPOINT,
	TARGET_INSTRUCTION,
	TARGET_USER_ENTRY,
	TARGET_WRITE
};

/* Within each kind of target, those that leave more entries to the traced code come first. */
enum mechanism {
	VIA_BREAKPOINT,
	VIA_FENTRY,
	VIA_KPROBE_MULTI,
	VIA_KPROBE,
	VIA_RETURN_BREAKPOINT,
	VIA_FEXIT,
	VIA_KRETPROBE_MULTI,
	VIA_KRETPROBE,
	VIA_TP_BTF,
	VIA_RAW_TRACEPOINT,
	VIA_TRACEPOINT,
	VIA_UPROBE,
	VIA_WATCH,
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
	struct value_type result; /* or the watched memory's */
	uint64_t offset; /* an instruction's in its function; a user function's in its file */
};

static inline uint64_t target_address(const struct target *target)
{
	return target->start + target->offset;
}

/* A function's result, or what a watched variable now holds. */
static inline bool target_has_value(const struct target *target)
{
	return target->kind == TARGET_WRITE ||
	       (target->kind == TARGET_EXIT && target->result.kind != VALUE_VOID);
}

/* "fentry", "kprobe.multi", "tp_btf" and so on. */
const char *mechanism_name(enum mechanism mechanism);
enum target_kind mechanism_kind(enum mechanism mechanism);
/* The mechanism called @name that suits the target called @target, or MECHANISM_COUNT. */
enum mechanism mechanism_named(const char *name, const char *target);

/* The one of the three mechanisms that use a debug register which suits @kind. */
static inline enum mechanism breakpoint_for(enum target_kind kind)
{
	return kind == TARGET_EXIT    ? VIA_RETURN_BREAKPOINT
	       : kind == TARGET_WRITE ? VIA_WATCH
				      : VIA_BREAKPOINT;
}

static inline bool is_breakpoint(enum mechanism via)
{
	return via == VIA_BREAKPOINT || via == VIA_RETURN_BREAKPOINT || via == VIA_WATCH;
}

/* The value of type @type in the register @raw, whose upper bits may hold anything. */
int64_t value_from_register(struct value_type type, uint64_t raw);

#endif
