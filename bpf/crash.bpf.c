// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Waits for a crash. A thread's state is noted when it meets a signal, and sent if it dies of it.
 */
#include "bpf/crash_trail.h"
#include "bpf/registers.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

enum {
	SIGILL = 4,
	SIGTRAP = 5,
	SIGABRT = 6,
	SIGBUS = 7,
	SIGFPE = 8,
	SIGSEGV = 11,
	CRASH_SIGNALS = 1 << SIGILL | 1 << SIGTRAP | 1 << SIGABRT | 1 << SIGBUS | 1 << SIGFPE |
			1 << SIGSEGV,
	SIGNAL_IN_EXIT_CODE = 0x7f,
	SA_NODEFER = 0x40000000,
	PF_EXITING = 4,
	TRACE_SIGNAL_IGNORED = 1,
	SMALLEST_SIGNAL_FRAME = 1024,
	LARGEST_SIGNAL_FRAME = 13 * 1024, /* with the tile registers of AMX */
	FRAME_ALIGNMENT = 16,
	SYSCALL_SIZE = 4, /* at most */
	RED_ZONE = 128,
};

struct task_struct___crash {
	unsigned int flags;
	int exit_code;
	struct {
		unsigned long sig[1];
	} blocked;
	unsigned long sas_ss_sp, sas_ss_size;
} __attribute__((preserve_access_index));

/* The starts of siginfo_t and struct sigaction, whose layouts are part of the ABI. */
struct signal_facts {
	__s32 number, error, code;
	__u64 address;
};

struct signal_action {
	__u64 handler, flags;
};

#define SA_RESETHAND 0x80000000U

__u64 lost_crashes;

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct fault_record);
} faults SEC(".maps");

/* A map for each page of the stack, since recent kernels give a task under 8 KB in one. */
struct page_map {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, __u8[STACK_PAGE_BYTES]);
};

#define EACH_PAGE(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6)
#define DECLARE_PAGE(n) struct page_map stack_##n SEC(".maps");
EACH_PAGE(DECLARE_PAGE)

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, CRASH_RING_BYTES);
} crashes SEC(".maps");

static __always_inline struct task_struct___crash *current_task(void)
{
	return (struct task_struct___crash *)bpf_get_current_task_btf();
}

static __always_inline struct pt_regs *user_registers(void)
{
	return (struct pt_regs *)bpf_task_pt_regs(bpf_get_current_task_btf());
}

static __always_inline struct fault_record *own_fault(__u64 flags)
{
	return bpf_task_storage_get(&faults, bpf_get_current_task_btf(), NULL, flags);
}

static __always_inline bool is_watched(void)
{
	struct record who;

	return (!settings.only_command && is_followed()) || is_wanted_task(&who);
}

static __always_inline bool is_crash_signal(__u64 signal)
{
	return signal < 32 && CRASH_SIGNALS >> signal & 1;
}

static __always_inline struct signal_facts read_facts(__u64 signal, const void *info)
{
	struct signal_facts facts;

	/* The kernel passes 0 or 1 for a signal that it says no more of, which leaves zeroes. */
	bpf_probe_read_kernel(&facts, sizeof(facts), info);
	facts.number = (__s32)signal;
	return facts;
}

/* A page that is not there, or finds no room, only shortens the call stack. */
static __always_inline void keep_page(struct fault_record *fault, void *map, __u64 index)
{
	void *page = bpf_task_storage_get(map, bpf_get_current_task_btf(), NULL,
					  BPF_LOCAL_STORAGE_GET_F_CREATE);

	if (page && !bpf_probe_read_user(page, STACK_PAGE_BYTES,
					 (void *)(fault->stack_start + index * STACK_PAGE_BYTES)))
		fault->stack_pages |= (__u8)(1 << index);
}

static __always_inline void copy_stack(struct fault_record *fault, __u64 sp)
{
	fault->stack_start = (sp - RED_ZONE) & -(__u64)STACK_PAGE_BYTES;
	fault->stack_pages = 0;
#define KEEP_PAGE(n) keep_page(fault, &stack_##n, n);
	EACH_PAGE(KEEP_PAGE)
}

static __always_inline void report_crash(const struct fault_record *fault)
{
	struct crash_report *report = bpf_ringbuf_reserve(&crashes, sizeof(*report), 0);
	struct task_struct *task = bpf_get_current_task_btf();

	if (!report) {
		__sync_fetch_and_add(&lost_crashes, 1);
		return;
	}
	bpf_probe_read_kernel(&report->fault, sizeof(*fault), fault);
#define SEND_PAGE(n)                                              \
	bpf_probe_read_kernel(report->stack[n], STACK_PAGE_BYTES, \
			      bpf_task_storage_get(&stack_##n, task, NULL, 0));
	EACH_PAGE(SEND_PAGE)
	bpf_ringbuf_submit(report, 0);
}

static __always_inline void copy_trail(struct trail *copy, __u64 sp, __s32 signal)
{
	struct trail *trail = own_trail();
	bool has_ended = trail && is_giving_up(trail, sp) && signal == SIGABRT;

	if (trail)
		bpf_probe_read_kernel(copy, sizeof(*copy), trail);
	else
		copy->count = 0;
	if (has_ended)
		return;
	copy->giving_up.ip = 0;
	extend_trail(copy, SLOT_TRACEPOINT, true);
}

static __always_inline void note_fault(struct fault_record *fault, const struct pt_regs *regs,
				       const struct signal_facts *facts)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct record who;

	copy_trail(&fault->trail, PT_REGS_SP(regs), facts->number);
	copy_stack(fault, PT_REGS_SP(regs));
	identify_task(&who, task);
	copy_name(&who, task);
	__builtin_memcpy(fault->comm, who.comm, sizeof(fault->comm));
	copy_registers(fault->saved, sizeof(fault->saved), user_registers());
	fault->wrote = page_fault_wrote(task);
	fault->time_ns = bpf_ktime_get_ns();
	fault->pid = who.pid;
	fault->tid = who.tid;
	fault->signal = facts->number;
	fault->code = facts->code;
	fault->address = facts->address;
	fault->is_fatal = fault->was_handled = false;
}

static __always_inline bool is_on_alternate_stack(__u64 sp)
{
	return sp - current_task()->sas_ss_sp < current_task()->sas_ss_size;
}

/* A signal's frame has the stack pointer and the program counter side by side, the second set back
 * if a system call is to be restarted. A 32-bit program's frame is not known, and gets the doubt.
 */
static __always_inline bool has_signal_frame(const struct fault_record *fault)
{
	__u64 top = fault->resumes_sp & -(__u64)FRAME_ALIGNMENT, saved[2];

	if (!(top >> 32))
		return true;
	for (__u64 depth = 0; depth < LARGEST_SIGNAL_FRAME; depth += FRAME_ALIGNMENT) {
		bpf_probe_read_user(saved, sizeof(saved), (void *)(top - depth));
		if (!((saved[0] ^ fault->resumes_sp) |
		      (fault->resumes_ip - saved[1]) / (2 * SYSCALL_SIZE)))
			return true;
	}
	return false;
}

/* Neither a return from a handler nor a jump out of one is announced. But a handler runs on its own
 * stack or below the signal's frame, and as a rule with its signal blocked, or to raise that again.
 */
static __always_inline bool is_in_handler(const struct fault_record *fault, __u64 sp, __s32 raised,
					  bool exits)
{
	struct task_struct___crash *task = current_task();
	bool is_blocked = task->blocked.sig[0] >> ((fault->signal - 1) & 63) & 1;

	if (!fault->was_handled)
		return false;
	if (is_on_alternate_stack(sp))
		return is_blocked || fault->stays_unblocked || raised == fault->signal;
	/* A frame may outlast its handler, so one that is meant to run again has to show more. */
	if (!(is_blocked || fault->runs_once || raised == fault->signal) ||
	    sp + SMALLEST_SIGNAL_FRAME >= fault->resumes_sp)
		return false;
	/* A task that exits has no memory left to look at. */
	return exits ? task->exit_code != 0 : has_signal_frame(fault);
}

/* A handler may restore the default and return, so that the same instruction fails again. Flags
 * and selectors may differ. */
static __always_inline bool is_same_attempt(const struct fault_record *fault,
					    const struct pt_regs *regs)
{
	const struct pt_regs *before = (const struct pt_regs *)fault->saved;

	return fault->was_handled && PT_REGS_IP(before) == PT_REGS_IP(regs) &&
	       PT_REGS_SP(before) == PT_REGS_SP(regs) && PT_REGS_RC(before) == PT_REGS_RC(regs) &&
	       PT_REGS_PARM1(before) == PT_REGS_PARM1(regs) &&
	       PT_REGS_PARM2(before) == PT_REGS_PARM2(regs) &&
	       PT_REGS_PARM3(before) == PT_REGS_PARM3(regs);
}

/* What a handler does about a fault is not the crash. */
static __always_inline struct fault_record *meet_signal(const struct signal_facts *facts,
							bool is_own)
{
	struct fault_record *fault = own_fault(BPF_LOCAL_STORAGE_GET_F_CREATE);
	struct pt_regs regs;

	if (!fault || bpf_probe_read_kernel(&regs, sizeof(regs), user_registers())) {
		__sync_fetch_and_add(&lost_crashes, 1);
		return NULL;
	}
	if (!is_same_attempt(fault, &regs) &&
	    !is_in_handler(fault, PT_REGS_SP(&regs), facts->code <= 0 ? facts->number : 0, false)) {
		note_fault(fault, &regs, facts);
		fault->is_own = is_own;
	}
	fault->is_pending = true;
	return fault;
}

/* At signal_generate, which for a fault or raise() runs in the thread itself. */
SEC("?template")
int bsnoop_raised(__u64 *args)
{
	struct task_struct *receiver = (struct task_struct *)args[2];
	struct signal_facts facts = read_facts(args[0], (void *)args[1]);

	/* A debugger keeps its breakpoints' signals, so a trap counts only once it is delivered. */
	if (args[0] == SIGTRAP && facts.code > 0)
		return 0;
	if (is_crash_signal(args[0]) && (int)args[4] != TRACE_SIGNAL_IGNORED &&
	    BPF_CORE_READ(receiver, tgid) == bpf_get_current_task_btf()->tgid && is_watched())
		meet_signal(&facts, true);
	return 0;
}

/* At signal_deliver. One that another process sent is new here. */
SEC("?template")
int bsnoop_deliver(__u64 *args)
{
	if (!is_crash_signal(args[0]) || !is_watched())
		return 0;

	struct signal_facts facts = read_facts(args[0], (void *)args[1]);
	struct fault_record *fault = own_fault(0);
	struct signal_action action;
	struct pt_regs regs;

	if (!fault || !fault->is_pending)
		fault = meet_signal(&facts, false);
	if (!fault || bpf_probe_read_kernel(&action, sizeof(action), (void *)args[2]) ||
	    bpf_probe_read_kernel(&regs, sizeof(regs), user_registers()))
		return 0;
	fault->is_pending = false;
	fault->is_fatal = !action.handler;
	if (action.handler && !fault->was_handled) {
		fault->was_handled = true;
		fault->stays_unblocked = action.flags & SA_NODEFER;
		fault->runs_once = fault->stays_unblocked && action.flags & SA_RESETHAND;
		fault->resumes_sp = PT_REGS_SP(&regs);
		fault->resumes_ip = PT_REGS_IP(&regs);
	}
	return 0;
}

/* At sched_process_exit. */
SEC("?template")
int bsnoop_died(void *ctx __attribute__((unused)))
{
	struct fault_record *fault = own_fault(0);
	struct pt_regs regs;

	forget_own_trail();
	if (!fault || !fault->signal ||
	    bpf_probe_read_kernel(&regs, sizeof(regs), user_registers()))
		return 0;
	fault->exit_code = current_task()->exit_code;

	bool was_killed = (fault->is_fatal || fault->is_pending) &&
			  is_crash_signal((__u64)fault->exit_code & SIGNAL_IN_EXIT_CODE);

	if (was_killed || is_in_handler(fault, PT_REGS_SP(&regs), 0, true))
		report_crash(fault);
	return 0;
}

/* At sched_process_exec. */
SEC("?template")
int bsnoop_renewed(void *ctx __attribute__((unused)))
{
	struct fault_record *fault = own_fault(0);

	if (fault)
		fault->signal = fault->was_handled = fault->is_pending = 0;
	forget_own_trail();
	return 0;
}

/* At task_newtask, for what the processes of -p start. */
SEC("?template")
int bsnoop_born(struct task_struct **args)
{
	if (is_watched())
		follow_task(args[0]);
	return 0;
}

/* At sched_switch, while the hardware still holds the branches of the task that leaves. */
SEC("?template")
int bsnoop_switch(void *ctx __attribute__((unused)))
{
	if (!is_watched() || current_task()->flags & PF_EXITING)
		return 0;

	struct trail *trail = own_trail_or_new();

	if (trail && !trail->giving_up.ip)
		extend_trail(trail, SLOT_TRACEPOINT, false);
	return 0;
}

/* At the start of a function after which a program's own branches would be lost. */
SEC("?template")
int bsnoop_leaves(struct pt_regs *regs)
{
	struct trail *trail = is_watched() ? own_trail_or_new() : NULL;

	if (!trail || is_giving_up(trail, PT_REGS_SP(regs)))
		return 0;

	bool gives_up = bpf_get_attach_cookie(regs) == PROBE_GIVES_UP;

	extend_trail(trail, SLOT_UPROBE, gives_up);
	if (gives_up)
		trail->giving_up = (struct giving_up){ PT_REGS_IP(regs), PT_REGS_SP(regs),
						       user_word_at(PT_REGS_SP(regs)) };
	else
		trail->marks[(trail->count - 1) % TRAIL_ENTRIES] |= MARK_BINDS;
	return 0;
}
