// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/attach.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/text.h"
#include "bpf/record.h"

/* Beyond this many targets, a trampoline each takes too long: one kprobe.multi link serves all. */
enum {
	MOST_TRAMPOLINES = 128
};

struct attachments {
	const struct capture_bpf *bpf;
	struct probe_points *points;
	struct breakpoints *breakpoints;
	VEC(struct bpf_link *) links;
	VEC(int) link_fds;
	VEC(int) copies; /* of programs, one for each target */
	bool restarts_recording;
	bool hooks_syscalls[2]; /* at entry, at exit */
	struct attempt {
		bool succeeded;
		int code; /* of the last failure */
	} * attempts;
};

static int keep_link(struct attachments *all, struct bpf_link *link)
{
	if (!link)
		return -errno;
	vec_push(&all->links, link);
	return 0;
}

/* A tracing program belongs to one function from the moment it is loaded. Copying instructions
 * that libbpf has already relocated is much quicker than opening the object again. */
static int load_copy(const struct bpf_program *original, const struct probe_point *point,
		     size_t number)
{
	size_t count = bpf_program__insn_cnt(original);
	struct bpf_insn *code = xcalloc(count, sizeof(*code));
	LIBBPF_OPTS(bpf_prog_load_opts, options);

	memcpy(code, bpf_program__insns(original), count * sizeof(*code));
	for (size_t i = 0; i < count; i++)
		if (code[i].code == (BPF_ALU64 | BPF_MOV | BPF_K) &&
		    code[i].imm == TARGET_PLACEHOLDER)
			code[i].imm = (__s32)number;
	if (bpf_program__type(original) == BPF_PROG_TYPE_TRACING) {
		options.expected_attach_type = bpf_program__expected_attach_type(original);
		options.attach_btf_id = point->btf_id;
		options.attach_btf_obj_fd = (__u32)point->btf_fd;
	}

	int fd = bpf_prog_load(bpf_program__type(original), bpf_program__name(original),
			       "Dual BSD/GPL", code, count, &options);

	free(code);
	return fd;
}

static int attach_copy(struct attachments *all, enum mechanism via, size_t number)
{
	const struct probe_point *point = &all->points->at[number];
	int program = load_copy(program_for(all->bpf, via), point, number);

	if (program < 0)
		return program;

	int link =
		bpf_raw_tracepoint_open(via == VIA_RAW_TRACEPOINT ? point->symbol : NULL, program);

	if (link < 0) {
		close(program);
		return link;
	}
	vec_push(&all->copies, program);
	vec_push(&all->link_fds, link);
	return 0;
}

static int attach_syscall(struct attachments *all, size_t number)
{
	struct syscall_event event = all->points->at[number].syscall;

	if (event.number >= MAX_SYSCALLS)
		return -ERANGE;
	if (!all->hooks_syscalls[event.at_exit]) {
		int code =
			keep_link(all, bpf_program__attach(program_for_syscall(all->bpf, event)));

		if (code)
			return code;
		all->hooks_syscalls[event.at_exit] = true;
	}
	all->bpf->bss->syscall_targets[event.at_exit][event.number] = (__u16)(number + 1);
	return 0;
}

static int attach_kprobe(struct attachments *all, enum mechanism via, size_t number)
{
	const struct probe_point *point = &all->points->at[number];
	LIBBPF_OPTS(bpf_kprobe_opts, options, .bpf_cookie = number,
		    .offset = target_address(&point->target), .retprobe = via == VIA_KRETPROBE);
	const char *name = point->target.start ? NULL : point->symbol;

	return keep_link(
		all, bpf_program__attach_kprobe_opts(program_for(all->bpf, via), name, &options));
}

static int attach_uprobe(struct attachments *all, size_t number)
{
	const struct probe_point *point = &all->points->at[number];
	struct bpf_program *restart = all->bpf->progs.bsnoop_restart;
	LIBBPF_OPTS(bpf_uprobe_opts, options, .bpf_cookie = number);

	if (bpf_program__autoload(restart) && !all->restarts_recording) {
		int code = keep_link(all, bpf_program__attach(restart));

		if (code)
			return code;
		all->restarts_recording = true;
	}
	return keep_link(all, bpf_program__attach_uprobe_opts(program_for(all->bpf, VIA_UPROBE), -1,
							      point->path, point->target.offset,
							      &options));
}

static int attach_classic_tracepoint(struct attachments *all, enum mechanism via, size_t number)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = all->points->at[number].tracepoint_id,
	};
	LIBBPF_OPTS(bpf_perf_event_opts, options, .bpf_cookie = number);
	/* The event's CPU does not matter: its program runs on all of them. */
	int event = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);

	if (event < 0)
		return -errno;

	int code = keep_link(all, bpf_program__attach_perf_event_opts(program_for(all->bpf, via),
								      event, &options));

	if (code)
		close(event);
	return code;
}

static int attach_multi(struct attachments *all, enum mechanism via, const __u64 *numbers,
			size_t count)
{
	unsigned long *addrs = xcalloc(count, sizeof(*addrs));
	const char **names = xcalloc(count, sizeof(*names));

	for (size_t i = 0; i < count; i++) {
		addrs[i] = all->points->at[numbers[i]].target.start;
		names[i] = all->points->at[numbers[i]].symbol;
	}

	LIBBPF_OPTS(bpf_kprobe_multi_opts, options, .addrs = addrs[0] ? addrs : NULL,
		    .syms = addrs[0] ? NULL : names, .cookies = numbers, .cnt = count,
		    .retprobe = via == VIA_KRETPROBE_MULTI);
	int code = keep_link(all, bpf_program__attach_kprobe_multi_opts(program_for(all->bpf, via),
									NULL, &options));

	free(addrs);
	free(names);
	return code;
}

static bool is_multi(enum mechanism via)
{
	return via == VIA_KPROBE_MULTI || via == VIA_KRETPROBE_MULTI;
}

/* Only the multi mechanisms take more than one point. */
static int attach_group(struct attachments *all, enum mechanism via, const __u64 *numbers,
			size_t count)
{
	if (is_multi(via))
		return attach_multi(all, via, numbers, count);
	if (via == VIA_KPROBE || via == VIA_KRETPROBE)
		return attach_kprobe(all, via, numbers[0]);
	if (via == VIA_UPROBE)
		return attach_uprobe(all, numbers[0]);
	if (via == VIA_TRACEPOINT)
		return attach_classic_tracepoint(all, via, numbers[0]);
	if (all->points->at[numbers[0]].syscall.present)
		return attach_syscall(all, numbers[0]);
	return attach_copy(all, via, numbers[0]);
}

static void note_attempt(struct attachments *all, enum mechanism via, size_t number, int code)
{
	struct probe_point *point = &all->points->at[number];

	all->attempts[number] = (struct attempt){ code == 0, code };
	point->target.via = point->probe_via = via;
	if (code)
		log_debug("%s refuses %s: %s", point->target.name, mechanism_name(via),
			  strerror(-code));
}

/* One function that refuses fails its whole group, so groups are halved until it stands alone. */
static void attach_in_groups(struct attachments *all, enum mechanism via, const __u64 *numbers,
			     size_t count)
{
	size_t largest = is_multi(via) ? count : 1;

	for (size_t done = 0, size = largest; done < count;) {
		size = MIN(size, count - done);

		int code = attach_group(all, via, numbers + done, size);

		if (code && size > 1) {
			size /= 2;
			continue;
		}
		for (size_t i = 0; i < size; i++)
			note_attempt(all, via, numbers[done++], code);
		size = largest;
	}
}

static void attach_remaining_by(struct attachments *all, enum mechanism via)
{
	VEC(__u64) numbers = { 0 };

	for (size_t i = 0; i < all->points->count; i++)
		if (!all->attempts[i].succeeded && all->points->at[i].mechanisms & BIT(via))
			vec_push(&numbers, i);
	attach_in_groups(all, via, numbers.at, numbers.count);
	vec_free(&numbers);
}

static void attach_probes(struct attachments *all)
{
	if (all->points->count > MOST_TRAMPOLINES) {
		attach_remaining_by(all, VIA_KPROBE_MULTI);
		attach_remaining_by(all, VIA_KRETPROBE_MULTI);
	}
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++)
		if (!is_breakpoint(via))
			attach_remaining_by(all, via);
}

static bool needs_breakpoint(const struct probe_point *point)
{
	return point->mechanisms && !(point->mechanisms & ~BY_BREAKPOINT);
}

static int attach_breakpoint(struct attachments *all, size_t number, struct error *error)
{
	struct target *target = &all->points->at[number].target;
	int code = breakpoints_add(all->breakpoints, target, number, error);

	if (!code) {
		all->attempts[number].succeeded = true;
		target->via = breakpoint_for(target->kind);
	}
	return code;
}

static int attach_needed_breakpoints(struct attachments *all, struct error *error)
{
	for (size_t i = 0; i < all->points->count; i++)
		if (needs_breakpoint(&all->points->at[i]) && attach_breakpoint(all, i, error))
			return -1;
	return 0;
}

static bool may_get_breakpoint(const struct attachments *all, size_t number)
{
	const struct probe_point *point = &all->points->at[number];

	return !all->attempts[number].succeeded && point->mechanisms & BY_BREAKPOINT &&
	       (!point->from_glob || all->points->count <= MAX_BREAKPOINTS);
}

static void attach_preferred_breakpoints(struct attachments *all)
{
	bool has_told = false;
	struct error why;

	for (size_t i = 0; i < all->points->count; i++) {
		int code = may_get_breakpoint(all, i) ? attach_breakpoint(all, i, &why) : 0;

		if (code == -ENOEXEC || (code && has_told)) {
			log_debug("%s: %s", why.what, why.cause);
		} else if (code) {
			log_note("%s (%s); a probe takes its place, and uses up some entries",
				 why.what, why.cause);
			has_told = true;
		}
	}
}

/* A function without a tracing hook refuses every probe, but takes a breakpoint. */
static void attach_last_resorts(struct attachments *all)
{
	struct error ignored;
	for (size_t i = 0; i < all->points->count; i++) {
		struct probe_point *point = &all->points->at[i];

		if (may_get_breakpoint(all, i) && !attach_breakpoint(all, i, &ignored))
			point->mechanisms &= BY_BREAKPOINT;
	}
}

static int account_for_refusals(struct attachments *all, struct resolver *resolver,
				struct error *error)
{
	const struct probe_point *example = NULL;
	size_t refused = 0;

	for (size_t i = 0; i < all->points->count; i++) {
		struct probe_point *point = &all->points->at[i];

		if (all->attempts[i].succeeded)
			continue;
		if (!point->from_glob || ++refused == all->points->count)
			return resolver_explain_failure(resolver, point, all->attempts[i].code,
							error);
		point->mechanisms = 0;
		example = point;
	}
	if (example)
		log_warning(
			"left out %zu target%s that the kernel refused to probe, such as %s; --verbose lists them",
			refused, plural(refused), example->target.name);
	return 0;
}

int attach_points(struct attachments **out, struct attach_context context, struct error *error)
{
	struct attachments *all = *out = xcalloc(1, sizeof(*all));

	all->bpf = context.bpf;
	all->points = context.points;
	all->breakpoints = context.breakpoints;
	all->attempts = xcalloc(all->points->count, sizeof(*all->attempts));
	if (attach_needed_breakpoints(all, error))
		return -1;
	if (context.prefers_breakpoints)
		attach_preferred_breakpoints(all);
	attach_probes(all);
	attach_last_resorts(all);
	return account_for_refusals(all, context.resolver, error);
}

/* Returns false, and leaves the breakpoints, if no probe can take their place. */
static bool hand_over(struct attachments *all, size_t number)
{
	if (needs_breakpoint(&all->points->at[number]))
		return false;
	breakpoints_begin_handover(all->breakpoints, number);
	all->attempts[number].succeeded = false;
	attach_probes(all);

	bool is_attached = all->attempts[number].succeeded;

	all->attempts[number].succeeded = true;
	breakpoints_end_handover(all->breakpoints, number, is_attached);
	return is_attached;
}

void attachments_relieve(struct attachments *attachments, uint64_t per_second)
{
	for (long hot; (hot = breakpoints_find_hot(attachments->breakpoints, per_second)) >= 0;) {
		const struct probe_point *point = &attachments->points->at[hot];

		if (hand_over(attachments, (size_t)hot))
			log_note(
				"%s runs over %" PRIu64
				" times a second on one CPU: moving from its breakpoint to %s, which is cheaper but uses up some entries",
				point->target.name, per_second, mechanism_name(point->probe_via));
		else
			log_warning("%s runs over %" PRIu64
				    " times a second on one CPU, and its breakpoint slows each run",
				    point->target.name, per_second);
	}
}

static bool has_traps(const struct probe_points *points, const struct machine *machine)
{
	enum {
		INT3 = 0xcc
	};
	uint8_t first;

	vec_for_each(point, points)
		if (point->mechanisms && point->target.kind == TARGET_INSTRUCTION &&
		    machine_read_kernel(machine, target_address(&point->target), &first, 1) &&
		    first == INT3)
			return true;
	return false;
}

/* A breakpoint's handling can use up every entry. Not every probe can become a jump. */
void attachments_settle(const struct attachments *attachments, const struct machine *machine)
{
	enum {
		LOOKS = 40,
		PAUSE_US = 20000
	};

	for (int look = 0; look < LOOKS && has_traps(attachments->points, machine); look++)
		usleep(PAUSE_US);
}

static uint64_t missed_by(int program)
{
	struct bpf_prog_info info = { 0 };
	__u32 size = sizeof(info);

	return program < 0 || bpf_obj_get_info_by_fd(program, &info, &size) ? 0
									    : info.recursion_misses;
}

uint64_t attachments_missed(const struct attachments *attachments)
{
	struct bpf_program *program;
	uint64_t missed = breakpoints_skipped(attachments->breakpoints);

	vec_for_each(copy, &attachments->copies)
		missed += missed_by(*copy);
	/* Armed functions are skipped all the time, since the programs' own helpers call them. */
	bpf_object__for_each_program(program, attachments->bpf->obj)
		if (program != attachments->bpf->progs.bsnoop_callees)
			missed += missed_by(bpf_program__fd(program));
	return missed;
}

void attachments_free(struct attachments *attachments)
{
	if (!attachments)
		return;
	vec_for_each(link, &attachments->links)
		bpf_link__destroy(*link);
	vec_for_each(fd, &attachments->link_fds)
		close(*fd);
	vec_for_each(fd, &attachments->copies)
		close(*fd);
	vec_free(&attachments->links);
	vec_free(&attachments->link_fds);
	vec_free(&attachments->copies);
	free(attachments->attempts);
	free(attachments);
}
