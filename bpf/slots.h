// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Scratch space for one hit, and its way into the ring buffer.
 *
 * A record is too big for the stack, and reserving ring buffer space would run dozens of branches
 * before the snapshot. Even asking for the CPU's number costs three on some kernels. So a hit takes
 * the slot that the address of its stack hashes to, and borrows another if that one is in use. */
#ifndef BRANCHSNOOP_BPF_SLOTS_H
#define BRANCHSNOOP_BPF_SLOTS_H

#include <vmlinux.h>

#include <bpf/bpf_helpers.h>

#include "bpf/record.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Jumps only if @condition is true. Left to itself clang often jumps in the usual case instead,
 * which costs an entry. */
// NOLINTBEGIN(bugprone-macro-parentheses): a label takes none
#define RARELY_GOTO(condition, label) \
	asm goto("if %0 != 0 goto %l1" : : "r"((__u64)(condition)) : : label)
// NOLINTEND(bugprone-macro-parentheses)

enum {
	SLOT_BITS = 9,
	SLOT_COUNT = 1 << SLOT_BITS,
	SLOT_TRIES = 16,
	SLOT_WORDS = MAX_ENTRIES * ENTRY_WORDS + MAX_FRAMES +
		     sizeof(struct argument_record) / sizeof(__u64),
	LARGEST_RECORD = sizeof(struct record) + SLOT_WORDS * sizeof(__u64),
	MOST_LOCK_TRIES = 1 << 20,
	STACK_SIZE_BITS = 14,
	WAKE_UP_EVERY = 256, /* hits; in between, the loader looks by itself */
	WAKE_UP_BYTES = 8192, /* and at each record of this size */
};

struct slot {
	__u64 taken;
	struct record record;
	__u64 words[SLOT_WORDS];
	struct evaluation evaluation;
} __attribute__((aligned(64)));

struct submitter {
	__u64 stack; /* the one that is inside the ring buffer's code on this CPU, or 0 */
	__u64 count;
} __attribute__((aligned(64)));

static struct slot slots[SLOT_COUNT];
static struct submitter submitters[SLOT_COUNT]; /* by CPU */
__u64 lost;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

static __always_inline void count_loss(void)
{
	__sync_fetch_and_add(&lost, 1);
}

static __always_inline __u64 stack_pointer(void)
{
	__u64 address;

	asm volatile("w0 = w10\n%0 = r0" : "=r"(address) : : "r0"); /* half a pointer is a number */
	return address;
}

/* Differs between tasks, and between a task and an interrupt. Never 0. */
static __always_inline __u64 this_stack(void)
{
	return (stack_pointer() >> STACK_SIZE_BITS) + 1;
}

static __always_inline struct slot *slot_for(__u64 stack)
{
	return &slots[stack * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
}

/* Takes @slot, and returns nonzero if someone else had. */
static __always_inline __u64 is_taken(struct slot *slot)
{
	return __sync_lock_test_and_set(&slot->taken, 1);
}

/* NULL if every slot that was tried is in use. */
static __always_inline struct slot *take_slot(__u64 stack)
{
#pragma nounroll
	for (__u64 i = 0; i < SLOT_TRIES; i++) {
		struct slot *slot = slot_for(stack + i);

		if (!is_taken(slot))
			return slot;
	}
	return NULL;
}

static __always_inline void release_slot(struct slot *slot)
{
	__sync_lock_test_and_set(&slot->taken, 0);
}

struct submission {
	struct record *record;
	__u64 size;
	bool is_sent;
};

static long try_again(__u64 tries __attribute__((unused)), struct submission *submission)
{
	__u64 size = submission->size;

	if (size > LARGEST_RECORD ||
	    bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) + 2 * LARGEST_RECORD >
		    bpf_ringbuf_query(&ring, BPF_RB_RING_SIZE))
		return 1;
	submission->is_sent =
		!bpf_ringbuf_output(&ring, submission->record, size, BPF_RB_NO_WAKEUP);
	return submission->is_sent;
}

/* In an NMI or a debug exception the ring buffer gives up if its lock is taken. */
static __always_inline bool wait_for_other_cpu(struct record *record, __u64 size)
{
	struct submission submission = { record, size, false };

	bpf_loop(MOST_LOCK_TRIES, try_again, &submission, 0);
	return submission.is_sent;
}

/* Sends @size bytes from @record on, whole or not at all. */
static __always_inline void submit(struct record *record, __u64 size, bool is_in_nmi)
{
	volatile struct submitter *submitter = &submitters[record->cpu % SLOT_COUNT];
	__u64 wake = ++submitter->count % WAKE_UP_EVERY && size < WAKE_UP_BYTES
			     ? BPF_RB_NO_WAKEUP
			     : BPF_RB_FORCE_WAKEUP;
	__u64 stack = this_stack(), interrupted = submitter->stack;

	/* A probe on the ring buffer's own locking must not take that lock again. */
	if (interrupted == stack) {
		count_loss();
		return;
	}
	submitter->stack = stack;
	if (bpf_ringbuf_output(&ring, record, size, wake) &&
	    !(is_in_nmi && !interrupted && wait_for_other_cpu(record, size)))
		count_loss();
	submitter->stack = is_in_nmi ? interrupted : 0;
}

#endif
