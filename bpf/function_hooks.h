// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Programs on a kernel function, for kernels with fentry and for those with kprobes alone. */
#ifndef BRANCHSNOOP_BPF_FUNCTION_HOOKS_H
#define BRANCHSNOOP_BPF_FUNCTION_HOOKS_H

#include "bpf/tasks.h"

struct hooked_call {
	__u64 task, hook;
};

/* A kretprobe sees no arguments, so a kprobe keeps the first for it. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MOST_HOOKED_CALLS);
	__type(key, struct hooked_call);
	__type(value, __u64);
} first_arguments SEC(".maps");

/* Fills @args, and returns true if the hook is to run now. */
static __always_inline bool probed_arguments(struct pt_regs *regs, __u64 *args)
{
	__u64 cookie = bpf_get_attach_cookie(regs), role = cookie % HOOK_ROLES;
	struct hooked_call call = { bpf_get_current_task(), cookie / HOOK_ROLES };

	function_arguments(regs, args);
	if (role == HOOK_KEEPS_ARGUMENT)
		bpf_map_update_elem(&first_arguments, &call, args, BPF_ANY);
	if (role != HOOK_RUNS_AT_RETURN)
		return role == HOOK_RUNS_AT_ENTRY;

	const __u64 *kept = bpf_map_lookup_elem(&first_arguments, &call);

	if (!kept)
		return false;
	args[0] = *kept;
	bpf_map_delete_elem(&first_arguments, &call);
	return true;
}

/* Defines the templates NAME, for fentry or fexit, and NAME_k, for kprobes. The body follows, and
 * has `args`; at a return it may use only the first. */
#define FUNCTION_HOOK(name)                                                  \
	static __always_inline int name##_body(const __u64 *args);           \
	SEC("?template")                                                     \
	int name(__u64 *args)                                                \
	{                                                                    \
		return name##_body(args);                                    \
	}                                                                    \
	SEC("?template")                                                     \
	int name##_k(struct pt_regs *regs)                                   \
	{                                                                    \
		__u64 args[REGISTER_ARGUMENTS];                              \
                                                                             \
		return probed_arguments(regs, args) ? name##_body(args) : 0; \
	}                                                                    \
	static __always_inline int name##_body(const __u64 *args)

#endif
