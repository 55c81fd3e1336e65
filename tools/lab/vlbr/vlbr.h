// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The memory that the QEMU plugin (host) and the PMU driver (guest) share. */
#ifndef VLBR_H
#define VLBR_H

#include <linux/types.h>

#define VLBR_MAX_DEPTH 32
#define VLBR_MAX_CPUS 8
#define VLBR_SHM_BYTES (1 << 20)

/* Each kind's number is its "do not record" bit in Intel's MSR_LBR_SELECT. */
enum vlbr_kind {
	VLBR_NONE = 0,
	VLBR_JCC = 2,
	VLBR_REL_CALL,
	VLBR_IND_CALL,
	VLBR_RET,
	VLBR_IND_JMP,
	VLBR_REL_JMP,
	VLBR_FAR,
};

#define VLBR_SKIP_KERNEL (1U << 0)
#define VLBR_SKIP_USER (1U << 1)
#define VLBR_CALL_STACK (1U << 9) /* a return removes the newest entry */

struct vlbr_entry {
	__u64 from, to;
	__u16 cycles; /* modelled: instructions since the previous entry */
	__u8 kind;
	__u8 mispredicted; /* modelled: this site went elsewhere last time */
	__u8 is_wrong_path;
};

struct vlbr_stack {
	__u64 recorded; /* the newest entry is at (recorded - 1) % VLBR_MAX_DEPTH */
	__u64 valid; /* how many of the newest are */
	struct vlbr_entry entry[VLBR_MAX_DEPTH];
};

struct vlbr_cpu {
	volatile __u32 enabled;
	volatile __u32 select;
	__u64 unresolved_next; /* if set, #DB hid where the newest entry went; its fall-through */
	struct vlbr_stack live;
	struct vlbr_stack at_timer; /* stands in for freeze-on-PMI */
} __attribute__((aligned(64)));

struct vlbr_shm {
	__u64 timer_entry; /* address of the local timer's stub; 0 until the driver loads */
	__u64 debug_entry; /* address of the #DB stub; 0 if #DB does not stop recording */
	__u32 depth;
	__u32 records_wrong_path;
	struct vlbr_cpu cpu[VLBR_MAX_CPUS];
};

#endif
