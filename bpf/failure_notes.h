// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a system call's result does not say: the errors that come another way, and the kernel's
 * words. Part of failures.bpf.c, after its maps. */
#ifndef BRANCHSNOOP_BPF_FAILURE_NOTES_H
#define BRANCHSNOOP_BPF_FAILURE_NOTES_H

#include "bpf/function_hooks.h"
#include "vmlinux/notes.h"

enum {
	TASK_STACK_BYTES = 32 << 10, /* at most */
	MOST_FILTERS = 24,
	SHORT_FILTER_INSNS = 128,
	CAP_OPT_NOAUDIT = 1 << 1,
	MOUNT_MESSAGES = 8,
	SYSCALL_FSCONFIG = 431, /* on every machine */
};

/* The loader sets these. */
__u64 fscontext_fops;
__u32 filter_epoch; /* changes when it has forgotten the filters */

static __always_inline struct task_struct___notes *current_task(void)
{
	return (void *)bpf_get_current_task();
}

/* Whoever gets a note has to submit it. */
static __always_inline struct note_report *reserve_note(enum note_kind what, __s32 error, __u32 tid)
{
	struct note_report *note = bpf_ringbuf_reserve(&reports, sizeof(*note), 0);

	if (!note) {
		__sync_fetch_and_add(&lost_failures, error != 0);
		return NULL;
	}
	__builtin_memset(note, 0, __builtin_offsetof(struct note_report, text) + sizeof(__u64));
	note->kind = REPORT_NOTE;
	note->what = (__u8)what;
	note->error = error;
	note->tid = tid;
	note->number = (__u32)number_of_call(bpf_get_current_task_btf());
	return note;
}

/* The same, but NULL unless the task is watched. */
static __always_inline struct note_report *begin_note(enum note_kind what, __s32 error)
{
	struct record record = { .cpu = (__u16)bpf_get_smp_processor_id() };

	return is_wanted_task(&record) && is_wanted_cpu(record.cpu)
		       ? reserve_note(what, error, record.tid)
		       : NULL;
}

static __always_inline void submit_note(struct note_report *note)
{
	bpf_ringbuf_submit(note, BPF_RB_NO_WAKEUP);
}

/* Has the end of the system call reported too, even if that succeeds. */
static __always_inline void submit_for_exit(struct note_report *note)
{
	struct task_state *state =
		has_exits && note->tid != repeating_tid
			? state_of(bpf_get_current_task_btf(), BPF_LOCAL_STORAGE_GET_F_CREATE)
			: NULL;

	if (state && !state->has_notes)
		__sync_fetch_and_add(&noted_tasks, 1);
	if (state) {
		state->has_notes = true;
		state->noted_error = state->noted_error ? state->noted_error : note->error;
	}
	submit_note(note);
}

/* At the entry of netlink_ack(). */
FUNCTION_HOOK(bsnoop_ack)
{
	struct sk_buff___notes *request = (void *)args[0];
	struct netlink_ext_ack *extended = (void *)args[3];
	struct note_report *note =
		is_failure((__u64)(__s32)args[2]) ? begin_note(NOTE_ACK, (__s32)args[2]) : NULL;

	if (!note)
		return 0;
	note->code = BPF_CORE_READ(request, sk, sk_protocol);
	bpf_probe_read_kernel(note->header, sizeof(note->header), (void *)args[1]);
	bpf_probe_read_kernel_str(note->text, sizeof(note->text), BPF_CORE_READ(extended, _msg));
	submit_for_exit(note);
	return 0;
}

/* At the return of netlink_dump(). The message that ends the dump is the last in the queue. */
FUNCTION_HOOK(bsnoop_dump)
{
	struct netlink_sock *netlink = (void *)args[0];
	struct sock___notes *sock = (void *)args[0];
	__s32 error = BPF_CORE_READ(netlink, dump_done_errno);
	struct note_report *note = is_failure((__u64)error) && !BPF_CORE_READ(netlink, cb_running)
					   ? begin_note(NOTE_DUMP, error)
					   : NULL;

	if (!note)
		return 0;

	struct sk_buff___notes *last = BPF_CORE_READ(sock, sk_receive_queue.prev);
	__u64 length = BPF_CORE_READ(sock, sk_receive_queue.qlen) ? BPF_CORE_READ(last, len) : 0;
	__u64 kept = length < sizeof(note->text) ? length : sizeof(note->text);

	note->code = BPF_CORE_READ(sock, sk_protocol);
	note->id = (__u64)BPF_CORE_READ(netlink, cb.dump);
	note->size = (__u16)kept;
	bpf_probe_read_kernel(note->text, (__u32)kept, BPF_CORE_READ(last, data) + length - kept);
	submit_for_exit(note);
	return 0;
}

/* Interrupts have stacks of their own, and a program's context lies on the stack. */
static __always_inline bool is_in_task(const void *context)
{
	struct task_struct___notes *task = current_task();
	__u64 addr;

	bpf_probe_read_kernel(&addr, sizeof(addr), &context);
	return addr - (__u64)BPF_CORE_READ(task, stack) < TASK_STACK_BYTES;
}

/* At console, where each line of the kernel's log is stored. */
SEC("?template")
int bsnoop_line(__u64 *args)
{
	struct note_report *note = is_in_task(args) ? begin_note(NOTE_LINE, 0) : NULL;
	__u64 length = args[1];

	if (!note)
		return 0;
	length = length < sizeof(note->text) - 1 ? length : sizeof(note->text) - 1;
	bpf_probe_read_kernel(note->text, (__u32)length, (void *)args[0]);
	note->text[length] = 0;
	submit_for_exit(note);
	return 0;
}

/* The newest message of the mount context @descriptor, which stays there for the program. */
static __always_inline void note_mount_message(__u32 tid, __u32 descriptor)
{
	struct task_struct___notes *task = current_task();
	struct fdtable *table = BPF_CORE_READ(task, files, fdt);
	struct file___notes *file = NULL;
	char *message;

	if (descriptor < BPF_CORE_READ(table, max_fds))
		bpf_probe_read_kernel(&file, sizeof(void *), BPF_CORE_READ(table, fd) + descriptor);
	if (!file || (__u64)BPF_CORE_READ(file, f_op) != fscontext_fops)
		return;

	struct fs_context *context = BPF_CORE_READ(file, private_data);
	struct fc_log *log = BPF_CORE_READ(context, log.log);
	__u8 head = BPF_CORE_READ(log, head);
	struct note_report *note =
		head != BPF_CORE_READ(log, tail) ? reserve_note(NOTE_MOUNT_MESSAGE, 0, tid) : NULL;
	char **messages = (char **)((char *)log + bpf_core_field_offset(struct fc_log, buffer));

	if (!note)
		return;
	bpf_probe_read_kernel(&message, sizeof(message),
			      messages + ((head - 1) & (MOUNT_MESSAGES - 1)));
	bpf_probe_read_kernel_str(note->text, sizeof(note->text), message);
	submit_note(note);
}

static __always_inline bool send_filter(__u64 newest, struct seccomp_filter *filter, __u8 depth,
					const __u32 room)
{
	struct sock_fprog_kern *program = BPF_CORE_READ(filter, prog, orig_prog);
	__u64 count = BPF_CORE_READ(program, len);

	if (count > room)
		return false;

	struct filter_report *report =
		bpf_ringbuf_reserve(&reports, sizeof(*report) + room * sizeof(__u64), 0);

	if (!report)
		return true;
	*report = (struct filter_report){ REPORT_FILTER, depth, !BPF_CORE_READ(filter, prev),
					  (__u16)count, newest };

	const void *code = BPF_CORE_READ(program, filter);

	/* An older verifier has forgotten the bound by now. */
	barrier_var(count);
	if (count <= room)
		bpf_probe_read_kernel(report + 1, (__u32)(count * sizeof(__u64)), code);
	bpf_ringbuf_submit(report, BPF_RB_NO_WAKEUP);
	return true;
}

/* The filters go with the task, so the loader gets a copy: once, for each task. */
static __always_inline void note_filters(__u32 tid, struct task_state *state, __u64 pc)
{
	struct task_struct___notes *task = current_task();
	struct seccomp_filter *filter = bpf_core_field_exists(task->seccomp.filter)
						? BPF_CORE_READ(task, seccomp.filter)
						: NULL;
	__u64 newest = (__u64)filter;

	if (!filter || !state)
		return;
	if (state->sent_filter == newest + filter_epoch)
		filter = NULL;
	state->sent_filter = newest + filter_epoch;
	for (__u8 depth = 0; depth < MOST_FILTERS && filter; depth++) {
		if (!send_filter(newest, filter, depth, SHORT_FILTER_INSNS))
			send_filter(newest, filter, depth, MOST_FILTER_INSNS);
		filter = BPF_CORE_READ(filter, prev);
	}

	struct note_report *note = reserve_note(NOTE_FILTERED, 0, tid);

	if (!note)
		return;
	note->id = newest;
	note->pc = pc;
	submit_note(note);
}

/* At the end of a path's lookup. */
static __always_inline void note_walk(__u32 tid)
{
	struct task_struct___notes *task = current_task();
	struct nameidata *walk = BPF_CORE_READ(task, nameidata);
	struct note_report *note = walk ? reserve_note(NOTE_WALK, 0, tid) : NULL;
	const char *path;

	if (!note)
		return;

	const unsigned char *last = BPF_CORE_READ(walk, last.name);

	bpf_probe_read_kernel(&path, sizeof(path), BPF_CORE_READ(walk, name));
	bpf_probe_read_kernel_str(note->walk.path, sizeof(note->walk.path), path);
	bpf_probe_read_kernel_str(note->walk.directory, sizeof(note->walk.directory),
				  BPF_CORE_READ(walk, path.dentry, d_name.name));
	bpf_probe_read_kernel_str(note->walk.component, sizeof(note->walk.component), last);
	note->id = (__u64)last - (__u64)path;
	submit_note(note);
}

/* At the entry of security_capable(). A task has no capability in a namespace above its own. */
static __always_inline void note_capability(struct bpf_perf_event_data *ctx, __u32 tid)
{
	struct pt_regs regs = { 0 };
	__u64 words[FAILED_ARGUMENTS], effective;

#pragma unroll
	for (__u32 i = 0; i < sizeof(ctx->regs) / sizeof(__u64); i++)
		((__u64 *)&regs)[i] = ((volatile __u64 *)&ctx->regs)[i];
	function_arguments(&regs, words);

	struct cred *cred = (void *)words[0];
	struct user_namespace *owner = (void *)words[1];
	int levels_down = BPF_CORE_READ(owner, level) - BPF_CORE_READ(cred, user_ns, level);

	bpf_probe_read_kernel(&effective, sizeof(effective),
			      (char *)cred + bpf_core_field_offset(struct cred, cap_effective));

	bool has_it = effective >> (words[2] & 63) & 1;
	struct note_report *note = words[3] & CAP_OPT_NOAUDIT || levels_down > 0 ||
						   (has_it && owner == BPF_CORE_READ(cred, user_ns))
					   ? NULL
					   : reserve_note(NOTE_CAPABILITY, 0, tid);

	if (!note)
		return;
	note->id = words[2] & 63;
	note->code = has_it;
	submit_note(note);
}

#endif
