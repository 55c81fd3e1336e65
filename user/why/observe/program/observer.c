// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The observer of a function in a program or a library. */
#include "why/observe/observer.h"

#include <inttypes.h>
#include <sys/resource.h>

#include "arch/registers.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "run/signals.h"
#include "source/live/child.h"
#include "source/live/diagnose.h"
#include "source/live/inspect.h"
#include "source/live/watched.h"
#include "source/program/residents.h"
#include "source/program/steps.h"
#include "symbol/placed.h"
#include "why/observe/program/errno_place.h"
#include "why/observe/program/prototype.h"
#include "why/observe/program/replay.h"

enum {
	MOST_PROBES_IN_SETS = 1024,
	MOST_SINGLE_PROBES = 128,
};

struct program_observer {
	struct observer observer;
	const struct run_options *options;
	struct live_request live;
	bool follows_callees;
	struct task_ids processes; /* that the question names */
	struct child *child;
	struct machine *kernel;
	struct resolver *resolver;

	struct user_functions found;
	struct program_files files;
	struct errno_place errno_place;
	struct target target;
	struct plan condition;
	unsigned int argument_words;
	struct probe_plan plan;
	struct step_source *source;
	struct replay replay;
	struct capture capture;
	struct call_sink sink;
};

static struct program_observer *program_observer_of(const struct observer *observer)
{
	return container_of(observer, struct program_observer, observer);
}

static void add_process(struct task_ids *processes, uint32_t pid)
{
	for (unsigned int i = 0; i < processes->count; i++)
		if (processes->at[i] == pid)
			return;
	if (processes->count < MAX_TASK_IDS)
		processes->at[processes->count++] = pid;
}

static int meet_tasks(struct program_observer *self, struct error *error)
{
	struct live_request *live = &self->live;
	struct rlimit limit;

	if (watched_tasks_check(&live->tasks, error) ||
	    (live->command && child_fork(&self->child, command_of(live), error)))
		return -1;
	for (unsigned int i = 0; i < live->tasks.pids.count; i++)
		add_process(&self->processes, live->tasks.pids.at[i]);
	for (unsigned int i = 0; i < live->tasks.tids.count; i++)
		add_process(&self->processes, process_of_thread(live->tasks.tids.at[i]));
	if (self->child)
		self->processes = (struct task_ids){ 1, { (uint32_t)child_pid(self->child) } };
	/* An old kernel takes a descriptor for each probe. */
	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	return 0;
}

static uint64_t address_of(const struct program_observer *self,
			   const struct user_function *function)
{
	uint64_t addr = 0;

	image_link_address(self->found.image, function->offset, &addr);
	return addr;
}

static int choose_function(struct program_observer *self, const struct spelling *spelling,
			   struct error *error)
{
	struct user_functions *found = &self->found;

	if (found->image->arch != arch_native()->id) {
		fail(error, "%s is not built for %s", found->path, arch_native()->name);
		return error_fix(error, "`branchsnoop trace` still shows the calls");
	}
	if (found->exported) {
		found->at->offset = found->exported;
		found->count = 1;
	}
	if (found->count == 1 || found->is_ifunc)
		return 0;
	fail(error,
	     "why takes one function, and that names %zu, among them %s at 0x%" PRIx64
	     " and %s at 0x%" PRIx64,
	     found->count, found->at[0].name, address_of(self, &found->at[0]), found->at[1].name,
	     address_of(self, &found->at[1]));
	return error_fix(error, "name one in full, or by its address, as in uprobe:%s:0x%" PRIx64,
			 spelling->path, address_of(self, found->at));
}

/* Go moves its stacks, runs a call on several threads, and has a calling convention of its own. */
static uint8_t goroutine_register(const struct user_functions *found)
{
	if (!elf_has_section(found->image->fd, ".go.buildinfo") || !strchr(found->at->name, '.'))
		return NO_REGISTER;
	return MIN(arch_register_named(arch_native(), "r14"),
		   arch_register_named(arch_native(), "x28"));
}

static int describe_target(struct program_observer *self, const struct spelling *spelling,
			   struct error *error)
{
	const struct expression *expression = &self->live.condition.expression;
	uint64_t start = address_of(self, self->found.at);
	struct site *entry = machine_site(self->files.machine, 0, start);
	char *name = xasprintf("uprobe:%s:%s", spelling->path, self->found.at->name);

	self->target = (struct target){ catalog_text(self->found.image->catalog, name), TARGET_EXIT,
					VIA_UPROBE, .start = start };
	self->observer.name = self->target.name;
	free(name);
	if (site_symbol_offset(entry)) {
		fail(error, "%s is inside a function", self->target.name);
		return error_fix(error, "give its start, 0x%" PRIx64,
				 start - site_symbol_offset(entry));
	}
	self->replay.goroutine = goroutine_register(&self->found);
	if (self->replay.goroutine != NO_REGISTER)
		entry = NULL;
	/* The versions of an ifunc are mostly assembly, whose debug information has no types. */
	if (entry && !self->found.is_ifunc && prototype_read_result(&self->target, entry, error))
		return -1;
	return expression->root ? prototype_compile(expression, &self->target, entry,
						    &self->condition, &self->argument_words, error)
				: 0;
}

static int find_target(struct program_observer *self, struct catalog *catalog, struct error *error)
{
	uint32_t resident = self->child ? 0 : self->processes.at[0];
	struct spelling spelling;

	if (spelling_parse(&spelling, self->live.targets[0], error) ||
	    user_functions_find(&self->found, catalog, &spelling, resident, error) ||
	    choose_function(self, &spelling, error))
		return -1;
	program_files_open(&self->files, &self->found, resident);
	self->errno_place = errno_place_find(&self->files);
	return describe_target(self, &spelling, error);
}

static int open_program(struct observer **out, const struct subject *subject,
			struct catalog *catalog, struct error *error)
{
	struct program_observer *self = xcalloc(1, sizeof(*self));

	*self = (struct program_observer){ { .ops = &program_observer, .origin = ORIGIN_PROBES },
					   &subject->options,
					   subject->options.live,
					   subject->question->follows_callees,
					   .kernel = machine_new(catalog) };
	*out = &self->observer;
	self->resolver = resolver_new(self->kernel);
	catalog_set_search(catalog, subject->options.search);
	route_libbpf_messages();
	return meet_tasks(self, error) || find_target(self, catalog, error) ||
			       diagnose_privileges(error)
		       ? -1
		       : 0;
}

static int plan_probes(struct program_observer *self, struct graphs *graphs, struct error *error)
{
	struct probe_plan *plan = &self->plan;
	size_t budget = kernel_has_uprobe_sets() ? MOST_PROBES_IN_SETS : MOST_SINGLE_PROBES;

	*plan = (struct probe_plan){ &self->files, graphs, self->follows_callees ? budget : 0,
				     .names_processes = self->processes.count };
	vec_for_each(function, &self->found) {
		if (probe_plan_add_target(plan, address_of(self, function)))
			continue;
		if (self->found.count == 1)
			break;
		self->observer.totals.has_gaps = true;
		log_warning("leaving out the version at 0x%" PRIx64
			    ", whose code cannot be followed",
			    address_of(self, function));
	}
	if (!plan->functions.count) {
		fail(error, "cannot follow the code of %s", self->target.name);
		error_cause(error,
			    "its size is not known, or it holds data or overlapping instructions");
		return error_fix(error, "ask about its caller");
	}
	probe_plan_add_callees(plan);
	log_debug("probing %zu instructions of %zu function%s", plan->probes.count,
		  plan->functions.count, plural(plan->functions.count));
	return 0;
}

static struct step_point point_of(const struct program_observer *self,
				  const struct program_probe *probe)
{
	const struct arch *arch = arch_native();
	const struct operand *memory = probe->memory;
	uint64_t addr = probe->vertex->addr;
	struct step_point point = {
		.errno_slot = probe->function->file == self->errno_place.libc
				      ? (int64_t)(self->errno_place.slot - addr)
				      : 0,
		.flags = (uint8_t)((probe->function->is_target ? POINT_IN_TARGET : 0) |
				   (probe->enters ? POINT_ENTERS : 0) |
				   (probe->vertex->way_out == WAY_RETURN ? POINT_RETURNS : 0)),
	};

	if (!memory)
		return point;

	/* Where a variable lies in the process is known only from where the code does. */
	bool is_global = memory->reg == NO_REGISTER;

	point.distance = memory->number - (is_global ? (int64_t)addr : 0);
	point.base = is_global ? arch->saved.pc : saved_register_word(arch, memory->reg);
	point.index = saved_register_word(arch, memory->index);
	point.scale = memory->scale;
	point.bytes = memory->bytes;
	return point;
}

static bool has_failed(const struct program_observer *self, int64_t result)
{
	enum value_kind kind = self->target.result.kind;

	return kind == VALUE_POINTER || kind == VALUE_BOOL ? !result : is_errno(result);
}

/* An error is the errno that the call set, or its negative result. */
static bool has_wanted_error(const struct program_observer *self, const struct sample *hit)
{
	const struct condition *condition = &self->live.condition;

	return !condition_names_errors(condition) ||
	       condition_admits(condition, -hit->call->error_number) ||
	       (condition->any_error ? has_failed(self, hit->retval)
				     : condition_admits(condition, (int32_t)hit->retval));
}

static bool is_at_limit(const struct program_observer *self)
{
	return self->options->max_hits && self->observer.totals.hits >= self->options->max_hits;
}

static void take_call(void *context, const struct call *call, const struct step_record *step)
{
	struct program_observer *self = context;
	struct sample hit = { &self->capture,
			      self->files.machine,
			      &self->target,
			      SAMPLE_HAS_TASK | SAMPLE_HAS_RETVAL,
			      .pid = step->pid,
			      .tid = step->tid,
			      .retval = value_from_register(self->target.result, call->result),
			      .call = call };

	if (!step->meets_condition || !has_wanted_error(self, &hit) || is_at_limit(self))
		return;
	self->observer.totals.hits++;
	self->sink.take_call(self->sink.context, &hit);
}

static bool take_step(void *context, const struct step_record *step)
{
	struct program_observer *self = context;

	replay_step(&self->replay, step);
	return !is_at_limit(self);
}

static struct step_point errno_point(const struct errno_place *place)
{
	return (struct step_point){
		(int64_t)(place->slot - place->start),
		.base = saved_register_word(arch_native(), place->pointer_register),
		.flags = POINT_IS_SILENT |
			 (place->pointer_register != NO_REGISTER ? POINT_HAS_THREAD_POINTER : 0)
	};
}

/* The last point is the one that finds errno as a program starts. */
static int load(struct program_observer *self, struct error *error)
{
	size_t count = self->plan.probes.count;
	struct step_point *points = xcalloc(count + 1, sizeof(*points));

	for (size_t i = 0; i < count; i++)
		points[i] = point_of(self, &self->plan.probes.at[i]);
	points[count] = errno_point(&self->errno_place);

	int result = steps_open(
		&self->source,
		&(struct steps_request){ &self->live, self->resolver,
					 self->child ? child_fd(self->child) : -1, points,
					 count + 1, &self->condition, self->argument_words,
					 self->replay.goroutine != NO_REGISTER, take_step, self },
		error);

	free(points);
	return result;
}

static void gather_set(struct uprobe_set *set, const struct program_observer *self,
		       const struct program_file *file, bool is_everywhere)
{
	const struct errno_place *place = &self->errno_place;
	const struct probe_plan *plan = &self->plan;
	struct machine *machine = self->files.machine;

	vec_for_each(probe, &plan->probes)
		if (probe->function->file == file &&
		    probe->function->is_everywhere == is_everywhere)
			uprobe_set_add(set, machine_site(machine, 0, probe->vertex->addr)->offset,
				       (uint64_t)(probe - plan->probes.at));
	/* A target in the C library finds the slot by its own probes, but not the thread pointer.
	 */
	if (is_everywhere && file == place->libc && place->start &&
	    (file != self->files.placed.at[0] || place->pointer_register != NO_REGISTER))
		uprobe_set_add(set, machine_site(machine, 0, place->start)->offset,
			       plan->probes.count);
}

/* The kernel can keep a probe to one process, but not to that and its descendants. */
static int attach_file(struct program_observer *self, const struct program_file *file,
		       bool is_everywhere, struct error *error)
{
	struct uprobe_set set = { .file = file->image->fd };
	bool is_in_all = is_everywhere && (self->child || !self->processes.count);

	gather_set(&set, self, file, is_everywhere);

	int code = is_in_all ? steps_attach(self->source, &set, 0) : 0;

	for (unsigned int i = 0; !is_in_all && !code && i < self->processes.count; i++)
		code = steps_attach(self->source, &set, self->processes.at[i]);
	uprobe_set_free(&set);
	return code ? fail_errno(error, code, "cannot put probes in %s", file->image->name) : 0;
}

static int attach(struct program_observer *self, struct error *error)
{
	uint64_t distance;

	for (unsigned int i = 0; !self->child && i < self->processes.count; i++)
		if (errno_place_read(&self->errno_place, self->processes.at[i], &distance))
			steps_place_errno(self->source, self->processes.at[i], distance);
	for (size_t i = self->files.placed.count; i--;)
		if (attach_file(self, self->files.placed.at[i], false, error) ||
		    attach_file(self, self->files.placed.at[i], true, error))
			return -1;
	steps_start(self->source);
	return 0;
}

static bool goes_on(struct program_observer *self, uint64_t start_ns)
{
	uint64_t duration = self->options->duration_ns;

	if (stop_was_requested() || is_at_limit(self) ||
	    (duration && now_ns() - start_ns >= duration) ||
	    !self->sink.wants_more(self->sink.context))
		return false;
	return self->child ? !child_has_ended(self->child)
			   : !watched_tasks_have_ended(&self->live.tasks);
}

static void finish(struct program_observer *self, struct error *error)
{
	struct totals *totals = &self->observer.totals;

	steps_stop(self->source);
	while (steps_pump(self->source, -1))
		;
	replay_finish(&self->replay);
	totals->lost = steps_lost(self->source);
	totals->unlogged = self->replay.partial;
	totals->has_gaps |= self->replay.untold != 0;
	if (!self->child)
		return;
	if (child_has_ended(self->child))
		totals->has_gaps |= steps_note_unwatched(self->source);
	child_end(self->child);
	if (self->options->passes_status)
		error->status_otherwise = child_status(self->child);
}

static int observe(struct observer *observer, struct why_plan *plan, struct call_sink sink,
		   struct error *error)
{
	struct program_observer *self = program_observer_of(observer);

	self->sink = sink;
	self->capture =
		(struct capture){ .origin = ORIGIN_PROBES, .coverage = &self->plan.coverage };
	self->replay.plan = &self->plan;
	self->replay.take = take_call;
	self->replay.context = self;
	catch_stop_signals();
	if (plan_probes(self, plan->graphs, error) || load(self, error) || attach(self, error))
		return -1;
	log_status("Tracing %s via uprobe%s", self->target.name,
		   self->child ? "" : "; Ctrl-C ends");
	if (self->child && child_start(self->child, error))
		return -1;
	for (uint64_t start = now_ns(); goes_on(self, start);)
		steps_pump(self->source, self->child ? child_fd(self->child) : -1);
	finish(self, error);
	return 0;
}

static const char *calls_were(uint64_t count)
{
	return count == 1 ? "call was" : "calls were";
}

static void summarise(const struct observer *observer, bool with_count)
{
	const struct replay *replay = &program_observer_of(observer)->replay;
	const struct totals *totals = &observer->totals;

	if (with_count)
		log_status("%" PRIu64 " hit%s, %" PRIu64 " lost", totals->hits,
			   plural(totals->hits), totals->lost);
	if (totals->lost)
		log_warning(
			"the probes fired faster than they were read; narrow the run, add --no-follow, or raise --buffer");
	if (replay->partial)
		log_warning("%" PRIu64 " %s seen only in part", replay->partial,
			    calls_were(replay->partial));
	if (replay->untold)
		log_warning(
			"%" PRIu64
			" %s left out: each ended in a jump to a function that had no probes, so its result was not seen",
			replay->untold, calls_were(replay->untold));
	if (replay->unwound)
		log_note(
			"%" PRIu64
			" %s not seen to return: left by an exception or a longjmp(), or still running at the end",
			replay->unwound, calls_were(replay->unwound));
	if (!totals_are_complete(totals))
		log_note("these results are not complete: something may have gone unseen");
	else if (!totals->hits && !replay->unwound)
		log_note(
			"nothing hit the target: it may not have run, may be inlined in the caller that ran, or the filters left no call");
}

static void close_program(struct observer *observer)
{
	struct program_observer *self = program_observer_of(observer);

	steps_close(self->source);
	child_free(self->child);
	replay_finish(&self->replay);
	probe_plan_free(&self->plan);
	program_files_free(&self->files);
	vec_free(&self->found);
	resolver_free(self->resolver);
	machine_free(self->kernel);
	free(self);
}

const struct observer_ops program_observer = { open_program, observe, summarise, close_program };
