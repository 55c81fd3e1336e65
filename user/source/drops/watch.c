// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/drops/watch.h" /* first, since the skeleton uses its types */

#include <bpf/btf.h>
#include <drops.skel.h>
#include <errno.h>
#include <unistd.h>

#include "source/drops/rows.h"
#include "source/live/diagnose.h"
#include "source/live/switches.h"
#include "source/live/task_programs.h"

enum {
	/* Of the tracepoint's function, which has one of its own in front. */
	ARGUMENTS_WITH_RECEIVER = 5
};

struct drop_watch {
	struct drop_request request;
	struct resolver *resolver;
	struct task_programs tasks;
	struct drops_bpf *bpf;
	struct drop_reasons reasons;
	struct drop_probes probes;
	uint64_t known_rows;
};

static bool names_tasks(const struct live_request *live)
{
	const struct task_filter *tasks = &live->tasks;

	return live->command || tasks->pids.count || tasks->tids.count || tasks->comm ||
	       tasks->cgroup;
}

static bool tracepoint_has_receiver(struct resolver *resolver)
{
	const struct btf *btf = resolver_kernel_btf(resolver);
	const struct btf_type *pointer =
		bare_type(btf, resolver_tracepoint_id(resolver, "kfree_skb"));

	return btf_is_ptr(pointer) &&
	       btf_vlen(bare_type(btf, pointer->type)) >= ARGUMENTS_WITH_RECEIVER;
}

static void settle(struct drop_watch *watch, struct machine *machine)
{
	const struct drop_request *request = &watch->request;
	struct drop_settings *settings = &watch->bpf->rodata->drop_settings;
	uint64_t reset = machine_kernel_address(machine, RESET_FUNCTION);
	const struct symbol *symbol = reset ? machine_site(machine, 0, reset)->symbol : NULL;

	*settings = (struct drop_settings){ names_tasks(request->live),
					    request->keeps_histories,
					    tracepoint_has_receiver(watch->resolver),
					    request->netns,
					    request->most_drops,
					    reset,
					    .reset_end = reset + (symbol ? symbol->size : 0) };
	memcpy(settings->traits, watch->reasons.traits, sizeof(settings->traits));
}

static int load(struct drop_watch *watch, struct machine *machine)
{
	const struct live_request *live = watch->request.live;
	struct bpf_object_open_opts options = task_programs_begin(&watch->tasks, watch->resolver);
	struct drops_bpf *bpf = watch->bpf = drops_bpf__open_opts(&options);
	bool has_sockets = names_tasks(live), has_histories = watch->request.keeps_histories;

	if (!bpf)
		return -errno;
	task_programs_settle(&watch->tasks, bpf->obj, &bpf->rodata->settings, live);
	settle(watch, machine);
	bpf_program__set_autoload(bpf->progs.bsnoop_drop, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_check, true);
	bpf_program__set_autoload(bpf->progs.bsnoop_port, has_sockets);
	bpf_program__set_autoload(bpf->progs.bsnoop_port_k, has_sockets);
	bpf_program__set_autoload(bpf->progs.bsnoop_socket, has_sockets);
	bpf_program__set_autoload(bpf->progs.bsnoop_socket_k, has_sockets);
	bpf_program__set_autoload(bpf->progs.bsnoop_accept, has_sockets);
	bpf_program__set_autoload(bpf->progs.bsnoop_files, has_sockets && !live->command);
	bpf_program__set_autoload(bpf->progs.bsnoop_error, has_histories);
	bpf_program__set_autoload(bpf->progs.bsnoop_reset, has_histories);
	if (watch->request.followed) {
		bpf_program__set_autoload(bpf->progs.bsnoop_fork, false);
		bpf_program__set_autoload(bpf->progs.bsnoop_exec, false);
		if (bpf_map__reuse_fd(bpf->maps.followed, watch->request.followed))
			return -errno;
	}
	if (!has_sockets) {
		bpf_map__set_max_entries(bpf->maps.owned_sockets, 1);
		bpf_map__set_max_entries(bpf->maps.owned_ports, 1);
	}
	if (!has_histories)
		bpf_map__set_max_entries(bpf->maps.stories, 1);
	return drops_bpf__load(bpf);
}

static int note_open_sockets(struct drop_watch *watch)
{
	struct program_use use = { BPF_PROG_TYPE_TRACING, BPF_TRACE_ITER,
				   .btf_id = resolver_function_id(watch->resolver,
								  "bpf_iter_task_file") };
	int program = use.btf_id ? templates_program(watch->tasks.templates,
						     watch->bpf->progs.bsnoop_files, use)
				 : -ENOENT;
	int link = program < 0 ? program : bpf_link_create(program, 0, BPF_TRACE_ITER, NULL);
	int files = link < 0 ? link : bpf_iter_create(link), code = MIN(files, 0);
	char nothing;

	watch->bpf->bss->wanted_cgroup = watch->tasks.cgroup.id;
	/* The kernel takes a breath after each million files. */
	while (!code && read(files, &nothing, 1) < 0)
		code = errno == EAGAIN || errno == EINTR ? 0 : -errno;
	if (files >= 0)
		close(files);
	if (link >= 0)
		close(link);
	return code;
}

static int hook_sockets(struct drop_watch *watch, const char **refused)
{
	const struct drops_bpf *bpf = watch->bpf;
	const struct bpf_program *port = bpf->progs.bsnoop_port, *port_k = bpf->progs.bsnoop_port_k;
	const struct function_hook hooks[] = {
		{ port, port_k, "tcp_connect", false },
		{ port, port_k, "inet_csk_listen_start", true },
		{ port, port_k, "udp_lib_get_port", true },
		{ port, port_k, "ping_get_port", true },
		{ bpf->progs.bsnoop_socket, bpf->progs.bsnoop_socket_k, "sock_alloc_file", false },
		{ bpf->progs.bsnoop_accept, NULL, "inet_accept", true },
	};
	/* Tasks sleep in inet_accept(), and a kretprobe has room for only a few. */
	const struct function_hook accepted = { port, port_k, "security_sock_graft", false };
	int code = 0;

	for (const struct function_hook *hook = hooks; !code && hook < hooks + ARRAY_SIZE(hooks);
	     hook++) {
		*refused = hook->function;
		code = task_programs_hook(&watch->tasks, *hook, watch->resolver);
		if (code && !hook->probed)
			code = task_programs_hook(&watch->tasks, accepted, watch->resolver);
	}
	return code;
}

static int follow_sockets(struct drop_watch *watch, struct error *error)
{
	const char *refused;

	if (switches_that_are_off() & SWITCH_FTRACE) {
		fail(error, "cannot tell whose a socket is");
		return switches_explain(SWITCH_FTRACE, error);
	}

	int code = hook_sockets(watch, &refused);

	if (code) {
		fail_errno(error, code, "cannot probe %s, to tell whose a socket is", refused);
		return error_fix(error, "watch a network namespace or the whole machine instead");
	}
	code = watch->request.live->command ? 0 : note_open_sockets(watch);

	return code ? fail_errno(error, code, "cannot list the sockets that are open") : 0;
}

static int attach(struct drop_watch *watch, const struct bpf_program *template,
		  const char *tracepoint, struct error *error)
{
	int code =
		bpf_program__autoload(template)
			? task_programs_attach(&watch->tasks, template, watch->resolver, tracepoint)
			: 0;

	return code ? fail_errno(error, code, "cannot attach to the tracepoint %s", tracepoint) : 0;
}

int drop_watch_open(struct drop_watch **out, struct drop_request request, struct machine *machine,
		    struct error *error)
{
	struct drop_watch *watch = *out = xcalloc(1, sizeof(*watch));

	watch->request = request;
	watch->resolver = resolver_new(machine);
	if (!drop_reasons_read(&watch->reasons, resolver_kernel_btf(watch->resolver))) {
		fail(error, "this kernel does not say why it drops a packet");
		return error_fix(error, "use Linux 5.17 or later, built with BTF");
	}
	if (task_programs_finish(&watch->tasks, load(watch, machine), request.live, error) ||
	    (request.command >= 0 &&
	     task_programs_follow(&watch->tasks, watch->resolver, request.command, error)) ||
	    (names_tasks(request.live) && follow_sockets(watch, error)) ||
	    attach(watch, watch->bpf->progs.bsnoop_drop, "kfree_skb", error) ||
	    attach(watch, watch->bpf->progs.bsnoop_error, "inet_sk_error_report", error) ||
	    attach(watch, watch->bpf->progs.bsnoop_reset, "tcp_send_reset", error))
		return -1;
	watch->probes.plans = watch->bpf->bss->probe_plans;
	watch->probes.passes = watch->bpf->bss->probe_passes;
	watch->bpf->bss->is_counting = true;
	return 0;
}

void drop_watch_stop(struct drop_watch *watch)
{
	watch->bpf->bss->is_counting = false;
}

void drop_watch_detach(struct drop_watch *watch)
{
	drop_probes_stop(&watch->probes);
	links_close(&watch->tasks.links);
}

void drop_watch_close(struct drop_watch *watch)
{
	if (!watch)
		return;
	drop_probes_stop(&watch->probes);
	task_programs_free(&watch->tasks);
	drops_bpf__destroy(watch->bpf);
	resolver_free(watch->resolver);
	free(watch);
}

bool drop_watch_has_news(struct drop_watch *watch)
{
	uint64_t known = watch->known_rows;

	watch->known_rows = __atomic_load_n(&watch->bpf->bss->row_count, __ATOMIC_ACQUIRE);
	return watch->known_rows != known;
}

void drop_watch_each(struct drop_watch *watch,
		     bool (*visit)(void *context, const struct drop *drop), void *context)
{
	int rows = bpf_map__fd(watch->bpf->maps.rows);
	struct drop_key key;
	struct drop_row row;

	for (void *last = NULL; !bpf_map_get_next_key(rows, last, &key); last = &key) {
		if (bpf_map_lookup_elem(rows, &key, &row) || !row.count)
			continue;

		struct drop drop = drop_of_row(&watch->reasons, &key, &row);

		if (!visit(context, &drop) && key.callers[0])
			bpf_map_update_elem(bpf_map__fd(watch->bpf->maps.plain_places), &key.place,
					    &(__u8){ 1 }, BPF_NOEXIST);
	}
}

void drop_watch_each_history(struct drop_watch *watch,
			     void (*visit)(void *context, const struct socket_history *history),
			     void *context)
{
	int stories = bpf_map__fd(watch->bpf->maps.stories);
	struct socket_story story;
	__u64 inode, *last = NULL;

	/* The listing starts afresh if the last one has been pushed out meanwhile. */
	for (size_t left = SOCKET_STORIES; left-- && !bpf_map_get_next_key(stories, last, &inode);
	     last = &inode) {
		if (bpf_map_lookup_elem(stories, &inode, &story))
			continue;

		struct socket_history history = history_of_story(
			&watch->reasons, bpf_map__fd(watch->bpf->maps.rows), inode, &story);

		visit(context, &history);
	}
}

uint8_t drop_watch_probe(struct drop_watch *watch, struct probe_order order)
{
	int program =
		switches_that_are_off() & SWITCH_KPROBES
			? -EPERM
			: templates_program(watch->tasks.templates, watch->bpf->progs.bsnoop_check,
					    (struct program_use){ .type = BPF_PROG_TYPE_KPROBE });

	watch->bpf->bss->has_probes = true;
	return drop_probes_add(&watch->probes, program, order);
}

struct drop_probes *drop_watch_probes(struct drop_watch *watch)
{
	return &watch->probes;
}

uint64_t drop_watch_seen(const struct drop_watch *watch)
{
	return watch->bpf->bss->drops_seen;
}

struct drop_counts drop_watch_counts(const struct drop_watch *watch)
{
	const struct drops_bpf__bss *shared = watch->bpf->bss;
	const struct bpf_program *const probes[] = { watch->bpf->progs.bsnoop_check, NULL };

	return (struct drop_counts){
		shared->drops_seen,
		shared->drops_lost,
		shared->drops_unplaced,
		templates_missed(watch->tasks.templates, probes),
		shared->unfollowed_tasks,
		shared->sockets_noted - MIN(shared->sockets_noted, MOST_OWNED_SOCKETS),
	};
}

size_t drop_watch_note_survivors(const struct drop_watch *watch)
{
	return task_programs_note_survivors(&watch->tasks);
}
