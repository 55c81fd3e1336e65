// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/syscalls/task_breakpoints.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "source/live/events.h"

/* What perf_event_open() takes: a task, or a CPU and perhaps a cgroup's descriptor. */
struct event_place {
	int pid, cpu;
	unsigned long flags;
};

/* A slot that is not in use stays off, at an address that is known to be allowed. */
static struct perf_event_attr attr_of(const struct breakpoint_set *set, size_t slot,
				      enum heirs heirs)
{
	struct perf_event_attr attr =
		breakpoint_event(set->at[slot < set->count ? slot : 0].addr, 0);

	attr.disabled = slot >= set->count;
	attr.inherit = heirs != HEIRS_NONE;
	attr.inherit_thread = heirs == HEIRS_THREADS;
	return attr;
}

static int move_one(const struct breakpoint_owner *owner, const struct breakpoint_set *set,
		    size_t slot)
{
	struct perf_event_attr attr = attr_of(set, slot, owner->heirs);

	if (slot >= owner->count)
		return slot < set->count ? -ENOSPC : 0;
	return ioctl(owner->events[slot], PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr) ? -errno : 0;
}

static bool differs(const struct breakpoint_set *old, const struct breakpoint_set *set, size_t slot)
{
	if (slot >= old->count || slot >= set->count)
		return slot < old->count || slot < set->count;
	return old->at[slot].addr != set->at[slot].addr;
}

static int move_all(const struct breakpoint_owner *owner, const struct breakpoint_set *old,
		    const struct breakpoint_set *set)
{
	int code = 0;

	for (size_t slot = 0; !code && slot < BREAKPOINTS_AT_ONCE; slot++)
		code = differs(old, set, slot) ? move_one(owner, set, slot) : 0;
	return code;
}

int task_breakpoints_move(struct task_breakpoints *all, const struct breakpoint_set *set)
{
	int code = 0;

	vec_for_each(owner, &all->owners)
		code = code || !TASKS_OWN_BREAKPOINTS ? code : move_all(owner, &all->set, set);
	vec_for_each(cpu, &all->cpus)
		code = code ? code : move_all(cpu, &all->set, set);
	if (code)
		task_breakpoints_clear(all);
	all->set = *set;
	return code;
}

void task_breakpoints_rest(struct task_breakpoints *all)
{
	struct breakpoint_set none = all->set;

	none.count = 0;
	if (all->cpus.count)
		task_breakpoints_move(all, &none);
}

static void close_events(const struct breakpoint_owner *owner)
{
	for (size_t slot = 0; slot < owner->count; slot++)
		close(owner->events[slot]);
}

static int open_one(const struct task_breakpoints *all, struct breakpoint_owner *owner,
		    struct event_place place, size_t slot)
{
	struct perf_event_attr attr = attr_of(&all->set, slot, owner->heirs);

	attr.disabled = true;

	int event = (int)syscall(SYS_perf_event_open, &attr, place.pid, place.cpu, -1,
				 PERF_FLAG_FD_CLOEXEC | place.flags);

	if (event < 0)
		return -errno;
	owner->events[slot] = event;
	if (!ioctl(event, PERF_EVENT_IOC_SET_BPF, all->program) &&
	    (slot >= all->set.count || !ioctl(event, PERF_EVENT_IOC_ENABLE, 0)))
		return 0;

	int code = -errno;

	close(event);
	return code;
}

static int open_events(const struct task_breakpoints *all, struct breakpoint_owner *owner,
		       struct event_place place)
{
	for (; owner->count < BREAKPOINTS_AT_ONCE; owner->count++) {
		int code = open_one(all, owner, place, owner->count);

		if (code == -ENOSPC && owner->count >= all->set.count)
			break;
		if (code) {
			close_events(owner);
			return code;
		}
	}
	return 0;
}

uint64_t task_breakpoints_shared_hits(const struct task_breakpoints *all)
{
	uint64_t hits = all->earlier_hits, count;

	vec_for_each(cpu, &all->cpus)
		for (size_t slot = 0; slot < cpu->count; slot++)
			hits += read(cpu->events[slot], &count, sizeof(count)) > 0 ? count : 0;
	return hits;
}

static void close_cpus(struct task_breakpoints *all)
{
	all->earlier_hits = task_breakpoints_shared_hits(all);
	vec_for_each(cpu, &all->cpus)
		close_events(cpu);
	vec_free(&all->cpus);
}

/* @cgroup is a descriptor, or -1. An offline CPU is left out. */
static int open_cpus(struct task_breakpoints *all, int cgroup)
{
	struct event_place place = { cgroup, .flags = cgroup < 0 ? 0 : PERF_FLAG_PID_CGROUP };
	int code = 0;

	close_cpus(all);
	for (int count = libbpf_num_possible_cpus();
	     place.cpu < count && (!code || code == -ENODEV); place.cpu++) {
		struct breakpoint_owner cpu = { .heirs = HEIRS_NONE };

		if (!(code = open_events(all, &cpu, place)))
			vec_push(&all->cpus, cpu);
	}
	if (all->cpus.count && (!code || code == -ENODEV))
		return 0;
	close_cpus(all);
	return code ? code : -ENODEV;
}

static int cover_task(struct task_breakpoints *all, uint32_t tid)
{
	struct cgroup_scope scope;

	if (!scope_of_task(&scope, tid))
		return -ESRCH;
	if (!all->cpus.count)
		all->scope = scope;
	else if (!scope_widen(&all->scope, &scope))
		return 0;

	int cgroup = scope_open(&all->scope);
	int code = cgroup < 0 ? -EBADF : open_cpus(all, cgroup);
	if (cgroup >= 0)
		close(cgroup);
	/* perf may not follow this hierarchy. */
	if (code) {
		all->scope.path[0] = '\0';
		code = open_cpus(all, -1);
	}
	if (code)
		task_breakpoints_clear(all);
	return code;
}

bool task_breakpoints_have(const struct task_breakpoints *all, uint32_t tid)
{
	vec_for_each(owner, &all->owners)
		if (owner->tid == tid)
			return true;
	return false;
}

int task_breakpoints_add(struct task_breakpoints *all, uint32_t tid, enum heirs heirs)
{
	struct breakpoint_owner owner = { .tid = tid, .heirs = heirs };
	int code = TASKS_OWN_BREAKPOINTS ? 0 : cover_task(all, tid);

	if (code || task_breakpoints_have(all, tid))
		return code;
	if (TASKS_OWN_BREAKPOINTS &&
	    (code = open_events(all, &owner, (struct event_place){ (int)tid, -1, 0 })))
		return code;
	if (all->owners.count == MOST_TASKS_WITH_BREAKPOINTS) {
		close_events(all->owners.at);
		memmove(all->owners.at, all->owners.at + 1, --all->owners.count * sizeof(owner));
	}
	vec_push(&all->owners, owner);
	return 0;
}

bool task_breakpoints_confirm(struct task_breakpoints *all, uint32_t tid)
{
	struct cgroup_scope scope = all->scope, now;

	if (!scope.path[0] || !scope_of_task(&now, tid) || !scope_widen(&scope, &now))
		return task_breakpoints_have(all, tid);
	/* Owners within a scope have no events to close. */
	vec_for_each(owner, &all->owners)
		if (owner->tid == tid) {
			*owner = all->owners.at[--all->owners.count];
			break;
		}
	return false;
}

void task_breakpoints_clear(struct task_breakpoints *all)
{
	vec_for_each(owner, &all->owners)
		close_events(owner);
	vec_free(&all->owners);
	close_cpus(all);
}
