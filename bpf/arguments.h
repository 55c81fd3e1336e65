// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A hit's arguments: for its condition, and for --args. */
#ifndef BRANCHSNOOP_BPF_ARGUMENTS_H
#define BRANCHSNOOP_BPF_ARGUMENTS_H

#include "bpf/tasks.h"

#include "bpf/evaluate.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct plan);
} plans SEC(".maps");

/* Kernel addresses are the negative ones. */
EVALUATOR long read_memory(void *to, __u32 size, __u64 address)
{
	return (__s64)address < 0 ? bpf_probe_read_kernel(to, size, (void *)address)
				  : bpf_probe_read_user(to, size, (void *)address);
}

static __always_inline void read_arguments(void *ctx, bool from_registers, const struct plan *plan,
					   __u64 *words)
{
	struct pt_regs saved;

	if (from_registers)
		function_arguments(ctx, words);
	else /* the verifier allows direct reads only as far as this function has arguments */
		bpf_probe_read_kernel(words, MAX_ARGUMENT_WORDS * sizeof(*words), ctx);
	if (plan->has_syscall_arguments) {
		bpf_probe_read_kernel(&saved, sizeof(saved), (void *)words[0]);
		syscall_arguments(&saved, words);
	}
}

static __always_inline bool meets_condition(const struct plan *plan, const struct record *record,
					    struct evaluation *state)
{
	state->inputs[INPUT_RETVAL] = record->value;
	state->inputs[INPUT_PID] = record->pid;
	state->inputs[INPUT_TID] = record->tid;
	state->inputs[INPUT_CPU] = record->cpu;
	state->inputs[INPUT_COMM] = record->comm[0];
	state->inputs[INPUT_COMM + 1] = record->comm[1];
	return plan_accepts(plan, state, settings.most_steps);
}

static __always_inline void copy_arguments(struct argument_record *out, const struct plan *plan,
					   const __u64 *words)
{
	__builtin_memcpy(out->words, words, sizeof(out->words));
	for (__u32 i = 0; i < MAX_STRINGS; i++) {
		__u64 address = plan->strings[i] ? words[(plan->strings[i] - 1U) % INPUT_COUNT] : 0;
		long length =
			(__s64)address < 0
				? bpf_probe_read_kernel_str(
					  out->strings[i], sizeof(out->strings[i]), (void *)address)
				: bpf_probe_read_user_str(out->strings[i], sizeof(out->strings[i]),
							  (void *)address);

		out->string_sizes[i] = (__s32)length;
	}
}

#endif
