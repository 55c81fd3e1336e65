// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The loader's half of bpf/tasks.h, for any BPF object that includes it. */
#ifndef BRANCHSNOOP_SOURCE_LIVE_TASK_PROGRAMS_H
#define BRANCHSNOOP_SOURCE_LIVE_TASK_PROGRAMS_H

#include <bpf/bpf.h>

#include "bpf/record.h"
#include "source/live/cgroup.h"
#include "source/live/links.h"
#include "source/live/request.h"
#include "source/live/templates.h"
#include "source/target/resolve.h"

/* A zeroed one may be freed. */
struct task_programs {
	struct templates *templates; /* of the whole object */
	struct bpf_object *object;
	struct cgroup_filter cgroup;
	link_list links;
	int types; /* 1 + the descriptor of the kernel types that the object is opened with */
	char types_path[32];
};

/* Returns the options to open the object with. */
struct bpf_object_open_opts task_programs_begin(struct task_programs *programs,
						struct resolver *resolver);

/* Has the open @object, whose @settings these are, watch the tasks that @request names. */
void task_programs_settle(struct task_programs *programs, struct bpf_object *object,
			  struct settings *settings, const struct live_request *request);

/* Follows the object's loading, whose result is @code: 0 or a negative errno. */
int task_programs_finish(struct task_programs *programs, int code,
			 const struct live_request *request, struct error *error);

/* Runs @template once, if it was loaded. Returns 0 or a negative errno. */
int task_programs_run(const struct task_programs *programs, const struct bpf_program *template,
		      struct bpf_test_run_opts options);

/* Attaches @template to the tracepoint @name, with typed arguments. Returns likewise. */
int task_programs_attach(struct task_programs *programs, const struct bpf_program *template,
			 struct resolver *resolver, const char *name);

/* The two templates of a FUNCTION_HOOK(), and where they go. */
struct function_hook {
	const struct bpf_program *typed, *probed; /* the second may be NULL */
	const char *function;
	bool is_at_return;
};

/* Attaches by fentry or fexit, or where the kernel has none, by kprobes. Returns likewise. */
int task_programs_hook(struct task_programs *programs, struct function_hook hook,
		       struct resolver *resolver);

/* Watches the process @pidfd from its next exec on, and its descendants. */
int task_programs_follow(struct task_programs *programs, struct resolver *resolver, int pidfd,
			 struct error *error);

/* Notes the processes of those that still run, and returns how many there are. */
size_t task_programs_note_survivors(const struct task_programs *programs);

/* Leaves the object to its owner. */
void task_programs_free(struct task_programs *programs);

#endif
