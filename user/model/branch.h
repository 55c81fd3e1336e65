// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One branch, whichever hardware or file it came from. */
#ifndef BRANCHSNOOP_MODEL_BRANCH_H
#define BRANCHSNOOP_MODEL_BRANCH_H

#include <stdbool.h>
#include <stdint.h>

/* Up to BRANCH_NO_TX these are perf's PERF_BR_*; from BRANCH_FAULT_ALIGN, 16 + PERF_BR_NEW_*. */
enum branch_type {
	BRANCH_UNKNOWN,
	BRANCH_COND,
	BRANCH_UNCOND,
	BRANCH_IND,
	BRANCH_CALL,
	BRANCH_IND_CALL,
	BRANCH_RET,
	BRANCH_SYSCALL,
	BRANCH_SYSRET,
	BRANCH_COND_CALL,
	BRANCH_COND_RET,
	BRANCH_ERET,
	BRANCH_IRQ,
	BRANCH_SERROR,
	BRANCH_NO_TX,
	BRANCH_FAULT_ALIGN = 16,
	BRANCH_FAULT_DATA,
	BRANCH_FAULT_INST,
	BRANCH_ARCH_1,
	BRANCH_ARCH_2,
	BRANCH_ARCH_3,
	BRANCH_ARCH_4,
	BRANCH_ARCH_5,
	BRANCH_TYPE_COUNT,
};

/* perf's PERF_BR_SPEC_* and PERF_BR_PRIV_*. */
enum speculation {
	SPECULATION_UNKNOWN,
	SPECULATION_WRONG_PATH,
	SPECULATION_NONE,
	SPECULATION_CORRECT
};
enum privilege {
	PRIVILEGE_UNKNOWN,
	PRIVILEGE_USER,
	PRIVILEGE_KERNEL,
	PRIVILEGE_HYPERVISOR
};

/* Absent is not zero: each measurement has a flag that says whether the hardware gave it. */
enum branch_flag {
	BRANCH_HAS_PREDICTION = 1 << 0,
	BRANCH_MISPREDICTED = 1 << 1,
	BRANCH_HAS_TSX = 1 << 2,
	BRANCH_IN_TX = 1 << 3,
	BRANCH_TX_ABORT = 1 << 4,
	BRANCH_HAS_CYCLES = 1 << 5,
	BRANCH_NOT_TAKEN = 1 << 6, /* a conditional that fell through, to @to */
	BRANCH_UNVERIFIED = 1 << 7, /* may be left over from an earlier read of the hardware */
	BRANCH_AFTER_GAP =
		1 << 8, /* entries between the previous branch and this one are missing */
	BRANCH_HAS_LATENCY = 1 << 9, /* never together with BRANCH_HAS_CYCLES */
};

struct branch {
	uint64_t from, to;
	struct edge *edge; /* both ends as places in binaries; set by machine_locate() */
	union { /* both saturate */
		uint16_t cycles; /* since the previous entry */
		uint16_t latency; /* the cycles that this one instruction took */
	};
	uint16_t flags; /* enum branch_flag */
	uint8_t entries; /* how many hardware entries this stands for */
	uint8_t type; /* enum branch_type */
	uint8_t speculation; /* enum speculation */
	uint8_t privilege; /* enum privilege */
};

/* The names that JSON and text use. Each is NULL for the unknown value. */
const char *branch_type_name(enum branch_type type);
const char *speculation_name(enum speculation speculation);
const char *privilege_name(enum privilege privilege);

static inline bool is_kernel_address(uint64_t addr)
{
	return addr >> 63;
}

#endif
