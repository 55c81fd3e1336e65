// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/calls.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "base/text.h"
#include "source/live/programs.h"
#include "source/live/sites.h"
#include "source/target/tracefs.h"
#include "symbol/machine.h"

enum {
	KPROBE_SESSION = 56, /* an attach type of Linux 6.10 */
	LOG_MEMORY = 16 << 20,
	LOG_WITH_SNAPSHOTS = 512 << 10,
	LOG_WITH_CALLEES = 128 << 10,
	SMALLEST_LOG = 32 << 10,
};

_Static_assert((int)LOGGED_ENTRY == EVENT_ENTRY && (int)LOGGED_EXIT == EVENT_EXIT &&
		       (int)LOGGED_PROBE == EVENT_PROBE,
	       "the log's kinds are the model's");

/* kprobe.multi on a few functions has too few return hooks for calls that sleep. */
static int add_entries(struct call_probes *calls, struct probe_points *points, struct error *error)
{
	calls->exit_count = points->count;
	for (size_t i = 0; i < calls->exit_count; i++) {
		struct probe_point entry = points->at[i];

		points->at[i].mechanisms &= BIT(VIA_FEXIT) | BIT(VIA_KRETPROBE);
		if (!points->at[i].mechanisms) {
			fail(error, "cannot follow the calls of %s", entry.target.name);
			return error_fix(
				error,
				"leave out the target's prefix, or use fexit: or kretprobe:");
		}
		entry.target.kind = TARGET_ENTRY;
		entry.mechanisms =
			(entry.mechanisms & BIT(VIA_FEXIT) ? BIT(VIA_FENTRY) : 0) | BIT(VIA_KPROBE);
		vec_push(points, entry);
	}
	return 0;
}

static void note_traceable(void *context, uint64_t addr)
{
	vec_push(&((struct call_probes *)context)->traceable, addr);
}

static bool can_arm_many(struct call_probes *calls, struct call_context context)
{
	struct error why;

	if (!machine_kernel_address(context.machine, "register_fprobe_ips"))
		return false;
	if (tracefs_check(&why)) {
		log_note("callees cannot be followed in one run: %s; %s", why.cause, why.fix);
		return false;
	}
	calls->uses_sessions = machine_kernel_address(context.machine, "bpf_session_is_return");
	return true;
}

static int list_everything(struct call_probes *calls, struct resolver *resolver,
			   struct error *error)
{
	size_t cpus = (size_t)MAX(libbpf_num_possible_cpus(), 1);
	size_t most = MIN(MOST_ARMED, MOST_ARMED_TIMES_CPUS / cpus);

	resolver_each_traceable(resolver, note_traceable, calls);
	if (calls->traceable.count <= most)
		return 0;
	fail(error, "cannot arm %zu functions", calls->traceable.count);
	error_cause(error, "the limit with %zu CPUs is %zu", cpus, most);
	return error_fix(error, "use --no-follow, with --rerun to go down one function at a time");
}

int call_probes_plan(struct call_probes *calls, struct call_planner planner,
		     struct call_context context, struct error *error)
{
	struct call_means means = { .machine = context.machine,
				    .depth = context.depth,
				    .can_arm_many = can_arm_many(calls, context) };

	vec_for_each(point, context.points)
		vec_push(&means.targets, &point->target);
	int result = planner.plan(planner.context, &means, &calls->plan, error);

	vec_free(&means.targets);
	if (result || !calls->plan.logs_calls)
		return result;
	calls->uses_multi =
		calls->plan.arms_everything || (means.can_arm_many && calls->plan.callees.count);
	if (calls->plan.arms_everything && list_everything(calls, context.resolver, error))
		return -1;
	return add_entries(calls, context.points, error);
}

static void size_logs(const struct call_probes *calls, struct capture_bpf *bpf)
{
	struct settings *settings = &bpf->rodata->settings;
	bool has_callees = calls->plan.arms_everything || calls->plan.callees.count;
	__u32 size = !has_callees	       ? SMALLEST_LOG
		     : settings->want_branches ? LOG_WITH_SNAPSHOTS
					       : LOG_WITH_CALLEES;

	settings->log_count = calls->plan.logs_calls ? LOG_MEMORY / size : 0;
	settings->log_bytes = size - LOG_OVERHEAD;
	bpf_map__set_value_size(bpf->maps.call_logs, size);
	bpf_map__set_max_entries(bpf->maps.call_logs, MAX(settings->log_count, 1));
}

void call_probes_prepare(const struct call_probes *calls, struct capture_bpf *bpf)
{
	size_logs(calls, bpf);
	if (!calls->plan.logs_calls)
		return;
	bpf->rodata->settings.exit_count = (__u16)calls->exit_count;
	bpf_program__set_autoload(bpf->progs.bsnoop_ended, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_sysenter, !calls->exit_count);
	bpf_program__set_autoload(bpf->progs.bsnoop_sysexit, !calls->exit_count);
	bpf_program__set_autoload(bpf->progs.bsnoop_block, calls->plan.probes.count);
	bpf_program__set_autoload(bpf->progs.bsnoop_callees, calls->uses_multi);
	bpf_program__set_autoload(bpf->progs.bsnoop_callee,
				  !calls->uses_multi && calls->plan.callees.count);
	if (calls->uses_sessions)
		bpf_program__set_expected_attach_type(bpf->progs.bsnoop_callees,
						      (enum bpf_attach_type)KPROBE_SESSION);
}

static bool keep(struct call_probes *calls, struct bpf_link *link)
{
	if (link)
		vec_push(&calls->links, link);
	return link;
}

static bool attach_kprobe(struct call_probes *calls, struct bpf_program *program, uint64_t addr,
			  uint64_t cookie, bool at_return)
{
	LIBBPF_OPTS(bpf_kprobe_opts, options, .offset = addr, .bpf_cookie = cookie,
		    .retprobe = at_return);

	return keep(calls, bpf_program__attach_kprobe_opts(program, NULL, &options));
}

/* libbpf 1.1 knows no sessions. */
static bool link_many(struct call_probes *calls, const struct capture_bpf *bpf,
		      const uint64_t *addrs, size_t count, __u32 flags)
{
	struct bpf_program *program = bpf->progs.bsnoop_callees;
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = (__u32)bpf_program__fd(program);
	attr.link_create.attach_type = bpf_program__expected_attach_type(program);
	attr.link_create.kprobe_multi.flags = flags;
	attr.link_create.kprobe_multi.cnt = (__u32)count;
	attr.link_create.kprobe_multi.addrs = (uintptr_t)addrs;
	int fd = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));

	if (fd >= 0)
		vec_push(&calls->link_fds, fd);
	return fd >= 0;
}

/* The newer probe runs first, and so an entry sees its return address before that is replaced. */
static int arm_many(struct call_probes *calls, const struct capture_bpf *bpf, const uint64_t *addrs,
		    size_t count, struct error *error)
{
	log_status("Arming %zu function%s", count, plural(count));
	if ((!calls->uses_sessions &&
	     !link_many(calls, bpf, addrs, count, BPF_F_KPROBE_MULTI_RETURN)) ||
	    !link_many(calls, bpf, addrs, count, 0)) {
		fail_errno(error, errno, "cannot arm %zu functions", count);
		return error_fix(
			error, "try again, if a module was unloaded meanwhile; or use --no-follow");
	}
	for (size_t i = 0; i < count; i++)
		address_set_add(&calls->coverage.functions, addrs[i]);
	return 0;
}

static void arm_one(struct call_probes *calls, const struct capture_bpf *bpf, uint64_t addr)
{
	if (!attach_kprobe(calls, bpf->progs.bsnoop_callee, addr, 0, true))
		log_debug("the function at 0x%" PRIx64 " refuses a kretprobe: %s", addr,
			  strerror(errno));
	else if (attach_kprobe(calls, bpf->progs.bsnoop_callee, addr, 0, false))
		address_set_add(&calls->coverage.functions, addr);
	else
		bpf_link__destroy(calls->links.at[--calls->links.count]);
}

static bool is_target(const struct probe_points *points, uint64_t addr)
{
	vec_for_each(point, points)
		if (point->target.start == addr)
			return true;
	return false;
}

static int arm_callees(struct call_probes *calls, const struct capture_bpf *bpf,
		       const struct probe_points *points, struct error *error)
{
	bool is_all = calls->plan.arms_everything;
	uint64_t *addrs = is_all ? calls->traceable.at : calls->plan.callees.at;
	size_t count = 0;

	for (size_t i = 0; i < (is_all ? calls->traceable.count : calls->plan.callees.count); i++)
		if (!is_target(points, addrs[i]))
			addrs[count++] = addrs[i];
	if (count && calls->uses_multi)
		return arm_many(calls, bpf, addrs, count, error);
	for (size_t i = 0; i < count; i++)
		arm_one(calls, bpf, addrs[i]);
	return 0;
}

static bool probe_block(struct call_probes *calls, const struct capture_bpf *bpf,
			const struct block_probe *probe)
{
	const uint64_t address_bits = (1ULL << POINTER_WORD_SHIFT) - 1;
	uint64_t word = saved_register_word(probe->pointer);

	for (const uint64_t *addr = probe->choices; addr < probe->choices + PROBE_CHOICES && *addr;
	     addr++) {
		if (address_set_has(&calls->coverage.probes, *addr) ||
		    attach_kprobe(calls, bpf->progs.bsnoop_block, *addr,
				  (*addr & address_bits) | word << POINTER_WORD_SHIFT, false)) {
			address_set_add(&calls->coverage.probes, *addr);
			address_set_add(&calls->coverage.probed_functions, probe->function);
			return true;
		}
		log_debug("the instruction at 0x%" PRIx64 " refuses a kprobe: %s", *addr,
			  strerror(errno));
	}
	return false;
}

static void probe_blocks(struct call_probes *calls, const struct capture_bpf *bpf)
{
	size_t count = calls->plan.probes.count, refused = 0;

	for (size_t i = 0; i < count; i++) {
		log_progress("Probing blocks", i, count);
		refused += !probe_block(calls, bpf, &calls->plan.probes.at[i]);
	}
	log_progress("Probing blocks", count, count);
	if (refused)
		log_warning("the kernel refused to probe %zu of %zu blocks; they show as gaps",
			    refused, count);
}

static bool hook_system_calls(struct call_probes *calls, struct capture_bpf *bpf)
{
	for (size_t i = 0; i < MAX_SYSCALLS; i++)
		bpf->bss->syscall_targets[0][i] = bpf->bss->syscall_targets[1][i] = 1;
	return keep(calls, bpf_program__attach(bpf->progs.bsnoop_sysexit)) &&
	       keep(calls, bpf_program__attach(bpf->progs.bsnoop_sysenter));
}

/* Arming comes last, since it slows all that follows. */
int call_probes_attach(struct call_probes *calls, struct capture_bpf *bpf,
		       struct call_context context, struct error *error)
{
	if (!calls->plan.logs_calls)
		return 0;
	if (!keep(calls, bpf_program__attach(bpf->progs.bsnoop_ended)) ||
	    (!calls->exit_count && !hook_system_calls(calls, bpf))) {
		fail_errno(error, errno,
			   "cannot attach to the tracepoints of system calls and exits");
		return error_fix(error,
				 "`branchsnoop doctor` checks the kernel and your privileges");
	}
	probe_blocks(calls, bpf);
	return arm_callees(calls, bpf, context.points, error);
}

void call_probes_free(struct call_probes *calls)
{
	vec_for_each(fd, &calls->link_fds)
		close(*fd);
	vec_for_each(link, &calls->links)
		bpf_link__destroy(*link);
	vec_free(&calls->link_fds);
	vec_free(&calls->links);
	vec_free(&calls->traceable);
	call_plan_free(&calls->plan);
	call_coverage_free(&calls->coverage);
}
