// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/task_programs.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "source/live/core_types.h"
#include "source/live/diagnose.h"
#include "source/live/processes.h"
#include "source/live/readers.h"

enum {
	NAMES_SIZE = 200
};

static_assert((int)MAX_FILTER_IDS == MAX_TASK_IDS && (int)MAX_FILTER_CPUS == MAX_CPUS,
	      "the programs have room for every filter");

struct bpf_object_open_opts task_programs_begin(struct task_programs *programs,
						struct resolver *resolver)
{
	programs->types = 1 + core_types_open(resolver);
	snprintf(programs->types_path, sizeof(programs->types_path), "/proc/self/fd/%d",
		 programs->types - 1);
	programs->templates = templates_new();

	LIBBPF_OPTS(bpf_object_open_opts, options,
		    .btf_custom_path =
			    access(programs->types_path, R_OK) ? NULL : programs->types_path);

	return options;
}

static void copy_ids(struct id_list *list, const struct task_ids *ids)
{
	list->count = ids->count;
	memcpy(list->ids, ids->at, sizeof(list->ids));
}

static void ignore_ourselves(struct id_list *ignored, const struct live_request *request)
{
	const struct task_filter *tasks = &request->tasks;
	struct task_ids pids = { 1, { (uint32_t)getpid() } };

	/* Whoever names tasks gets them, even if they read our output. */
	if (!request->command && !tasks->pids.count && !tasks->tids.count && !tasks->comm)
		find_output_readers(request->output_fd, &pids);
	for (unsigned int i = 1; i < pids.count; i++)
		log_debug("ignoring process %u, which carries our output", pids.at[i]);
	copy_ids(ignored, &pids);
}

static void choose_tasks(struct settings *settings, const struct live_request *request)
{
	const struct task_filter *tasks = &request->tasks;

	settings->only_command = request->command != NULL;
	settings->only_cgroup = tasks->cgroup != NULL;
	settings->only_comm = tasks->comm != NULL;
	settings->only_cpus = tasks->has_cpus;
	copy_ids(&settings->pids, &tasks->pids);
	copy_ids(&settings->tids, &tasks->tids);
	memcpy(settings->cpus, tasks->cpus.words, sizeof(settings->cpus));
	if (tasks->comm)
		memcpy(settings->comm, tasks->comm,
		       strnlen(tasks->comm, sizeof(settings->comm) - 1));
	if (!request->is_trial && !request_samples(request))
		ignore_ourselves(&settings->ignored_pids, request);
}

static bool is_in_pid_namespace(void)
{
	char name[32] = "";

	/* The machine's own namespace has this number on every kernel. */
	return readlink("/proc/self/ns/pid", name, sizeof(name) - 1) < 0 ||
	       !text_equal(name, "pid:[4026531836]");
}

static struct bpf_program *program_named(const struct task_programs *programs, const char *name)
{
	return bpf_object__find_program_by_name(programs->object, name);
}

void task_programs_settle(struct task_programs *programs, struct bpf_object *object,
			  struct settings *settings, const struct live_request *request)
{
	programs->object = object;
	choose_tasks(settings, request);
	bpf_program__set_autoload(program_named(programs, "bsnoop_home"), is_in_pid_namespace());
	bpf_program__set_autoload(program_named(programs, "bsnoop_fork"), request->command);
	bpf_program__set_autoload(program_named(programs, "bsnoop_exec"), request->command);
}

int task_programs_run(const struct task_programs *programs, const struct bpf_program *template,
		      struct bpf_test_run_opts options)
{
	if (!bpf_program__autoload(template))
		return 0;

	int program =
		templates_program(programs->templates, template,
				  (struct program_use){ .type = BPF_PROG_TYPE_RAW_TRACEPOINT });

	options.sz = sizeof(options);
	return program < 0 ? program : bpf_prog_test_run_opts(program, &options);
}

static void close_types(struct task_programs *programs)
{
	if (programs->types > 0)
		close(programs->types - 1);
	programs->types = 0;
}

int task_programs_finish(struct task_programs *programs, int code,
			 const struct live_request *request, struct error *error)
{
	const char *cgroup = request->tasks.cgroup;

	templates_are_ready(programs->templates);
	close_types(programs);
	if (code)
		return diagnose_bpf_load(error, code);
	code = task_programs_run(programs, program_named(programs, "bsnoop_home"),
				 (struct bpf_test_run_opts){ 0 });
	if (code)
		return fail_errno(error, code, "cannot find our PID namespace");
	return cgroup ? cgroup_filter_set(
				&programs->cgroup,
				bpf_object__find_map_fd_by_name(programs->object, "cgroup"), cgroup,
				error)
		      : 0;
}

int task_programs_attach(struct task_programs *programs, const struct bpf_program *template,
			 struct resolver *resolver, const char *name)
{
	struct program_use use = { BPF_PROG_TYPE_TRACING, BPF_TRACE_RAW_TP,
				   .btf_id = resolver_tracepoint_id(resolver, name) };

	return links_keep(
		&programs->links,
		link_program(templates_program(programs->templates, template, use), NULL));
}

static int followed_map(const struct task_programs *programs)
{
	return bpf_object__find_map_fd_by_name(programs->object, "followed");
}

static int hook_by_kprobes(struct task_programs *programs, struct function_hook hook, uint32_t id)
{
	int program = templates_program(programs->templates, hook.probed,
					(struct program_use){ .type = BPF_PROG_TYPE_KPROBE });
	uint64_t cookie = (uint64_t)id * HOOK_ROLES;
	int code = links_keep(&programs->links,
			      link_kprobe(program, hook.function, 0, hook.is_at_return,
					  cookie + (hook.is_at_return ? HOOK_RUNS_AT_RETURN
								      : HOOK_RUNS_AT_ENTRY)));

	if (code || !hook.is_at_return)
		return code;
	return links_keep(&programs->links, link_kprobe(program, hook.function, 0, false,
							cookie + HOOK_KEEPS_ARGUMENT));
}

int task_programs_hook(struct task_programs *programs, struct function_hook hook,
		       struct resolver *resolver)
{
	struct program_use use = { BPF_PROG_TYPE_TRACING,
				   hook.is_at_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY,
				   .btf_id = resolver_function_id(resolver, hook.function) };

	if (!use.btf_id)
		return -ENOENT;

	int code = links_keep(
		&programs->links,
		link_program(templates_program(programs->templates, hook.typed, use), NULL));

	return code && hook.probed ? hook_by_kprobes(programs, hook, use.btf_id) : code;
}

int task_programs_follow(struct task_programs *programs, struct resolver *resolver, int pidfd,
			 struct error *error)
{
	__u32 state = FOLLOW_AFTER_EXEC;
	int code = task_programs_attach(programs, program_named(programs, "bsnoop_fork"), resolver,
					"task_newtask");

	if (!code)
		code = task_programs_attach(programs, program_named(programs, "bsnoop_exec"),
					    resolver, "sched_process_exec");
	if (!code)
		code = bpf_map_update_elem(followed_map(programs), &pidfd, &state, BPF_ANY);
	return code ? fail_errno(error, code, "cannot follow the command's descendants") : 0;
}

static bool is_running_descendant(void *context, pid_t pid)
{
	struct pollfd end = { pidfd_open(pid, 0), POLLIN, 0 };
	__u32 state;
	bool is_found = end.fd >= 0 && !bpf_map_lookup_elem(*(int *)context, &end.fd, &state) &&
			!poll(&end, 1, 0);

	if (end.fd >= 0)
		close(end.fd);
	return is_found;
}

size_t task_programs_note_survivors(const struct task_programs *programs)
{
	char names[NAMES_SIZE];
	int map = followed_map(programs);
	size_t count = proc_is_ours()
			       ? name_processes(is_running_descendant, &map, names, sizeof(names))
			       : 0;

	if (count)
		log_note("%zu process%s of the command %s left running, and no longer watched: %s",
			 count, count == 1 ? "" : "es", count == 1 ? "is" : "are", names);
	return count;
}

void task_programs_free(struct task_programs *programs)
{
	close_types(programs);
	cgroup_filter_free(&programs->cgroup);
	links_close(&programs->links);
	templates_free(programs->templates);
}
