// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Scratch space for one hit, and its way into the ring buffer.
 *
 * A record is too big for the stack, and reserving ring buffer space would run dozens of branches
 * before the snapshot. So each CPU has a slot of its own. An interrupt or a preempting task can
 * find that slot taken, and then borrows another. */
#ifndef BRANCHSNOOP_BPF_SLOTS_H
#define BRANCHSNOOP_BPF_SLOTS_H

#include <vmlinux.h>

#include <bpf/bpf_helpers.h>

#include "bpf/record.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

enum {
	SLOT_COUNT = 256, /* more CPUs than this share slots, which is slower but safe */
	SLOT_TRIES = 4,
	WAKE_UP_EVERY = 256, /* hits; in between, the loader looks by itself */
};

struct slot {
	__u64 taken;
	__u64 submitter; /* 1 + the task that is inside the ring buffer's code on this CPU, or 0 */
	__u64 submitted;
	struct record record;
	__u64 words[MAX_ENTRIES * ENTRY_WORDS + MAX_FRAMES];
} __attribute__((aligned(64)));

static struct slot slots[SLOT_COUNT];
__u64 lost;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

static __always_inline void count_loss(void)
{
	__sync_fetch_and_add(&lost, 1);
}

static __always_inline struct slot *home_slot(__u32 cpu)
{
	return &slots[cpu % SLOT_COUNT];
}

static __always_inline bool try_to_take(struct slot *slot)
{
	return !__sync_lock_test_and_set(&slot->taken, 1);
}

/* NULL if every slot is taken. */
static __always_inline struct slot *borrow_slot(__u32 cpu)
{
#pragma nounroll
	for (__u32 i = 1; i < SLOT_TRIES; i++) {
		struct slot *slot = home_slot(cpu + i * (SLOT_COUNT / SLOT_TRIES));

		if (try_to_take(slot))
			return slot;
	}
	return NULL;
}

/* The usual case must fall straight through, which costs no entry. Left to itself, clang jumps. */
static __always_inline struct slot *take_slot(__u32 cpu)
{
	struct slot *slot = home_slot(cpu);

	asm goto("if %0 != 0 goto %l[taken]"
		 :
		 : "r"(__sync_lock_test_and_set(&slot->taken, 1))
		 :
		 : taken);
	return slot;
taken:
	return borrow_slot(cpu);
}

static __always_inline void release_slot(struct slot *slot)
{
	__sync_lock_test_and_set(&slot->taken, 0);
}

/* Sends the record and @words words after it, whole or not at all. */
static __always_inline void submit(struct slot *slot, __u32 cpu, __u64 task, __u64 words)
{
	volatile __u64 *submitter = &home_slot(cpu)->submitter;
	__u64 wake = ++slot->submitted % WAKE_UP_EVERY ? BPF_RB_NO_WAKEUP : BPF_RB_FORCE_WAKEUP;
	__u64 size = sizeof(slot->record) + words * sizeof(__u64);

	/* A probe on the ring buffer's own locking must not take that lock again. */
	if (*submitter == task + 1 || size > sizeof(slot->record) + sizeof(slot->words)) {
		count_loss();
		return;
	}
	*submitter = task + 1;
	if (bpf_ringbuf_output(&ring, &slot->record, size, wake))
		count_loss();
	*submitter = 0;
}

#endif
