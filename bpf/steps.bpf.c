// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Uprobes on the instructions of a program's functions. They change nothing in the program: a
 * return is seen at its instruction, and no return address is replaced. */
#include "bpf/steps.h"
#include "bpf/registers.h"

#include "bpf/evaluate.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

enum {
	MOST_FORKS = 4
};

const volatile bool stacks_move; /* as Go's do, so that a stack pointer does not identify a call */
const volatile bool needs_arguments;
const volatile struct plan condition = {};

bool is_armed; /* every probe is in place, so that one which stays silent was not passed */
__u64 lost_steps;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct step_point);
} points SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} steps SEC(".maps");

struct step_state {
	__u64 outermost_sp; /* of its open calls of the target; or 0 */
	__u64 thread_pointer; /* as a probe saw it; or 0, and then the kernel's copy is right */
	struct evaluation evaluation;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct step_state);
} threads SEC(".maps");

struct call_key {
	__u64 task, sp;
};

struct call_arguments {
	__u64 words[REGISTER_ARGUMENTS];
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MOST_OPEN_CALLS);
	__type(key, struct call_key);
	__type(value, struct call_arguments);
} arguments SEC(".maps");

/* By process: how far errno is from the thread pointer. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MOST_ERRNO_PLACES);
	__type(key, __u32);
	__type(value, __u64);
} errno_places SEC(".maps");

EVALUATOR long read_memory(void *to, __u32 size, __u64 address)
{
	return bpf_probe_read_user(to, size, (void *)address);
}

static __always_inline void learn_errno_place(const struct step_point *point, __u64 ip, __u32 pid)
{
	__u64 distance, *known = bpf_map_lookup_elem(&errno_places, &pid);

	if (point->errno_slot &&
	    !read_memory(&distance, sizeof(distance), ip + (__u64)point->errno_slot) &&
	    (!known || *known != distance))
		bpf_map_update_elem(&errno_places, &pid, &distance, BPF_ANY);
}

static __always_inline struct step_state *own_state(void)
{
	return bpf_task_storage_get(&threads, bpf_get_current_task_btf(), NULL,
				    BPF_LOCAL_STORAGE_GET_F_CREATE);
}

static __always_inline void learn_thread_pointer(const struct pt_regs *regs,
						 const struct step_point *point)
{
	struct step_state *thread = own_state();

	if (thread)
		bpf_probe_read_kernel(&thread->thread_pointer, sizeof(__u64),
				      (const __u64 *)regs + point->base);
	else
		__sync_fetch_and_add(&lost_steps, 1);
}

/* A process that has not run a program of its own has its parent's. */
static __always_inline bool read_errno(__s32 *value, __u64 seen_pointer)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 pointer = seen_pointer ? seen_pointer : thread_pointer(task);
	struct record who;

	for (int i = 0; i < MOST_FORKS; i++, task = task->real_parent) {
		identify_task(&who, task);

		__u64 *distance = bpf_map_lookup_elem(&errno_places, &who.pid);

		if (distance)
			return !read_memory(value, sizeof(*value), pointer + *distance);
	}
	*value = 0;
	return false;
}

static __always_inline __u64 saved_word(const struct step_record *step, __u64 word)
{
	barrier_var(word);
	return word < STEP_SAVED_WORDS ? step->saved[word] : 0;
}

static __always_inline void read_operand(struct step_record *step, const struct step_point *point)
{
	__u64 address = saved_word(step, point->base) +
			saved_word(step, point->index) * point->scale + (__u64)point->distance;

	step->memory = 0;
	step->has_memory =
		point->bytes && !read_memory(&step->memory, ((point->bytes - 1U) & 7) + 1, address);
}

/* Neither an exception nor longjmp() is announced, but the stack shows that the call is over. */
static __always_inline bool is_inside_call(struct step_state *thread,
					   const struct step_point *point, __u64 sp)
{
	bool enters = (point->flags & (POINT_IN_TARGET | POINT_ENTERS)) ==
		      (POINT_IN_TARGET | POINT_ENTERS);

	if (sp > thread->outermost_sp)
		thread->outermost_sp = enters ? sp : 0;

	bool is_inside = thread->outermost_sp;

	if (point->flags & POINT_RETURNS && sp == thread->outermost_sp)
		thread->outermost_sp = 0;
	return is_inside || stacks_move || point->flags & POINT_IN_TARGET;
}

static __always_inline void keep_arguments(const struct pt_regs *regs, const struct call_key *call)
{
	struct call_arguments kept;

	function_arguments((const void *)regs, kept.words);
	bpf_map_update_elem(&arguments, call, &kept, BPF_ANY);
}

static __always_inline bool meets_condition(struct evaluation *state, const struct record *who,
					    const struct call_key *call, __u64 result)
{
	if (!settings.most_steps)
		return true;
	if (needs_arguments) {
		struct call_arguments *kept = bpf_map_lookup_elem(&arguments, call);

		if (!kept)
			return false;
		__builtin_memcpy(state->inputs, kept, sizeof(*kept));
	}
	state->inputs[INPUT_RETVAL] = result;
	state->inputs[INPUT_PID] = who->pid;
	state->inputs[INPUT_TID] = who->tid;
	state->inputs[INPUT_CPU] = bpf_get_smp_processor_id();
	state->inputs[INPUT_COMM] = who->comm[0];
	state->inputs[INPUT_COMM + 1] = who->comm[1];
	return plan_accepts((const struct plan *)&condition, state, settings.most_steps);
}

static __always_inline void send_step(struct pt_regs *regs, const struct step_point *point,
				      const struct step_state *thread, const struct record *who,
				      bool is_chosen)
{
	struct step_record *step = bpf_ringbuf_reserve(&steps, sizeof(*step), 0);

	if (!step) {
		__sync_fetch_and_add(&lost_steps, 1);
		return;
	}
	copy_registers(step->saved, sizeof(step->saved), regs);
	read_operand(step, point);
	if (point->flags & POINT_ENTERS)
		read_memory(&step->stack_top, sizeof(step->stack_top), PT_REGS_SP(regs));
	step->has_error_number = point->flags & (POINT_ENTERS | POINT_RETURNS) &&
				 read_errno(&step->error_number, thread->thread_pointer);
	step->lost = lost_steps;
	step->point = (__u32)bpf_get_attach_cookie(regs);
	step->pid = who->pid;
	step->tid = who->tid;
	step->meets_condition = is_chosen;
	bpf_ringbuf_submit(step, bpf_ringbuf_query(&steps, BPF_RB_AVAIL_DATA) > settings.wake_bytes
					 ? BPF_RB_FORCE_WAKEUP
					 : BPF_RB_NO_WAKEUP);
}

SEC("?template")
int bsnoop_step(struct pt_regs *regs)
{
	const struct step_point *point =
		bpf_map_lookup_elem(&points, &(__u32){ (__u32)bpf_get_attach_cookie(regs) });
	struct record who;

	if (!point || !is_armed || !is_wanted_task(&who))
		return 0;
	learn_errno_place(point, PT_REGS_IP(regs), who.pid);
	if (point->flags & POINT_HAS_THREAD_POINTER)
		learn_thread_pointer(regs, point);
	if (point->flags & POINT_IS_SILENT)
		return 0;

	struct step_state *thread = own_state();
	struct call_key call = { bpf_get_current_task(), PT_REGS_SP(regs) };

	if (!thread)
		__sync_fetch_and_add(&lost_steps, 1);
	if (!thread || !is_inside_call(thread, point, call.sp))
		return 0;
	if (needs_arguments && point->flags & POINT_IN_TARGET && point->flags & POINT_ENTERS)
		keep_arguments(regs, &call);
	send_step(regs, point, thread, &who,
		  point->flags & POINT_RETURNS && is_wanted_cpu(bpf_get_smp_processor_id()) &&
			  meets_condition(&thread->evaluation, &who, &call, PT_REGS_RC(regs)));
	return 0;
}
