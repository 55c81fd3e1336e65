// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "run/run.h"

#include <signal.h>
#include <stdlib.h>

#include "analysis/callchain.h"
#include "analysis/clean.h"
#include "analysis/fold.h"
#include "analysis/path/blocks.h"
#include "analysis/path/route.h"
#include "analysis/untrue.h"
#include "base/bits.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/suspend.h"
#include "base/text.h"
#include "model/branch_filter.h"
#include "run/parts.h"
#include "run/signals.h"
#include "run/trial.h"
#include "source/file/files.h"
#include "source/live/host.h"
#include "source/live/live.h"
#include "source/live/processes.h"
#include "source/live/readers.h"

enum {
	QUIT_WITHIN_MS = 100, /* how long hits are still read for a consumer that has quit */
};

static int prepare_live(struct run *run, struct error *error)
{
	return live_prepare(&run->source, &run->options->live, run->kernel.machine,
			    run->kernel.reader, error);
}

/* Another filter cannot be tried while ours holds the hardware, so the source is opened twice. */
static int learn_footprints_and_reopen(struct run *run, struct error *error)
{
	unsigned int mechanisms = live_mechanisms(run->source);

	if (mechanisms & BIT(VIA_UPROBE)) {
		fail_usage(error,
			   "with that filter, a uprobe's own kernel branches cannot be told apart");
		return error_fix(error, "add u to -j, and leave out k");
	}
	run->source->ops->close(run->source);
	run->source = NULL;
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++)
		if (mechanisms & BIT(via) &&
		    trial_footprint(run->kernel.machine, via, &run->cleaner, error))
			return -1;
	return prepare_live(run, error) ? -1 : live_attach(run->source, NULL, error);
}

struct call_means *run_means(struct run *run)
{
	return is_live(run) ? live_means(run->source) : NULL;
}

int run_attach(struct run *run, struct call_plan *plan, struct error *error)
{
	if (!is_live(run))
		return 0;
	if (live_attach(run->source, plan, error))
		return -1;
	if (!plan && !run->options->raw && run->options->live.target_count &&
	    cleaner_needs_footprint(&run->source->capture.can))
		return learn_footprints_and_reopen(run, error);
	return 0;
}

static int open_files(struct run *run, struct error *error)
{
	if (!run->options->live.command)
		return files_open(&run->source, &run->options->files, run->catalog, error);
	fail_usage(error, "-i reads a file, so there is no command to run");
	return error_fix(error, "leave out one or the other");
}

int run_options_check(const struct run_options *options, struct error *error)
{
	if (options->live.condition.signals) {
		fail_usage(error, "-x: a signal is no function's result");
		return error_fix(
			error, "name errors; only `why -- COMMAND` and `why -p PID` take signals");
	}
	if (options->live.command || !(options->live.user || options->passes_status))
		return 0;
	fail_usage(error, "--user and --pass-status need a command to run");
	return error_fix(error, "add -- COMMAND");
}

int run_prepare(struct run **out, const struct run_options *options, struct catalog *catalog,
		struct error *error)
{
	if (run_options_check(options, error))
		return -1;

	struct run *run = xcalloc(1, sizeof(*run));

	run->options = options;
	run->catalog = catalog;
	catalog_set_search(catalog, options->search);
	if (is_live(run) ? running_kernel_open(&run->kernel, catalog, options->raw, error) ||
				   prepare_live(run, error)
			 : open_files(run, error)) {
		run_close(run);
		return -1;
	}
	*out = run;
	return 0;
}

int run_open(struct run **out, const struct run_options *options, struct catalog *catalog,
	     struct error *error)
{
	struct call_plan plan = { 0 };
	struct run *run;

	if (run_prepare(&run, options, catalog, error))
		return -1;

	bool probes_blocks = is_live(run) && options->live.watches_calls;

	if ((probes_blocks && plan_every_block(&plan, run_means(run), &run->graphs, error)) ||
	    run_attach(run, probes_blocks ? &plan : NULL, error)) {
		call_plan_free(&plan);
		run_close(run);
		return -1;
	}
	*out = run;
	return 0;
}

const struct capture *run_capture(const struct run *run)
{
	return &run->source->capture;
}

static bool ends_a_call(const struct run *run, const struct sample *sample)
{
	return sample->log || (run->options->wants_calls && sample->flags & SAMPLE_HAS_RETVAL &&
			       sample->target->kind == TARGET_EXIT);
}

/* Those who do not ask for the call get the path that its probes show. */
static struct call *add_call(struct run *run, struct sample *sample)
{
	struct call *call = call_from_hit(sample, &run->cleaner);

	sample->call = call;
	if (run->options->wants_calls)
		return call;
	call_branches(&run->probed_path, graphs_get(&run->graphs, sample->machine, call->function),
		      call, sample->capture->coverage);
	sample->branches = run->probed_path.at;
	sample->count = sample->delivered = run->probed_path.count;
	return call;
}

/* A call's log and its probes tell what its snapshots cannot. */
static void note_if_starved(struct run *run, const struct sample *sample)
{
	if (likely(sample->count) || !sample->removed[REMOVED_TRACER] || sample->log ||
	    sample->flags & SAMPLE_UNTRUSTED)
		return;
	if (!run->starved++ && is_live(run))
		name_processes(holds_probes, NULL, run->rivals, sizeof(run->rivals));
}

void run_limit_only(struct run *run, bool (*is_wanted)(void *context, const struct sample *sample))
{
	run->is_wanted = is_wanted;
}

void run_quit_quickly(struct run *run)
{
	run->quits_quickly = true;
}

/* Returns false at the limit of -n. */
static bool count_hit(struct run *run, const struct sample *sample)
{
	if (sample->flags & SAMPLE_IS_INDIRECT_SITE)
		return true;
	run->hits++;
	return (run->is_wanted && !run->is_wanted(run->consumer.context, sample)) ||
	       ++run->counted_hits != run->options->max_hits;
}

static void refine_sample(struct run *run, struct sample *sample)
{
	if (run->options->raw)
		locate_sample(&run->cleaner, sample);
	else
		clean_sample(&run->cleaner, sample);
	classify_sample(sample);
	if (!run->options->raw)
		remove_foreign_entries(sample);
	run->untrusted += (sample->flags & SAMPLE_UNTRUSTED) != 0;
	note_if_starved(run, sample);
	if (!run->options->raw && !run->options->no_fold)
		fold_sample(sample);
}

static bool take_sample(void *context, struct sample *sample)
{
	struct run *run = context;

	if (!run->options->live.want_stack && !sample->target &&
	    sample->capture->origin != ORIGIN_CALLCHAIN) {
		/* A file's call stacks are many addresses to name, so they too wait for -g. */
		sample->flags &= ~(unsigned int)SAMPLE_HAS_STACK;
		sample->stack_depth = 0;
	}
	/* A path from a file is as it was shown: no hardware left anything in it. */
	if (sample->capture->origin == ORIGIN_PROBES && !is_live(run))
		machine_locate(sample);
	else if (run->options->raw || run->options->no_fold || !take_familiar_sample(sample))
		refine_sample(run, sample);

	struct call *call = unlikely(ends_a_call(run, sample)) ? add_call(run, sample) : NULL;

	missing_names_add(&run->missing, sample);
	run->consumer.take(run->consumer.context, sample);

	bool wants_more = count_hit(run, sample);

	if (unlikely(call))
		call_free(call);
	return wants_more;
}

struct child *run_command(const struct run *run)
{
	return live_command(run->source);
}

void run_wake_on(struct run *run, int fd)
{
	live_wake_on(run->source, fd);
}

void run_catch_up(struct run *run)
{
	live_catch_up(run->source, (struct sink){ take_sample, run });
}

void run_mute(struct run *run, uint32_t tid)
{
	live_mute(run->source, tid);
}

void run_at_end(struct run *run, void (*end)(void *context))
{
	run->end = end;
}

static bool consumer_goes_on(struct run *run)
{
	run->consumer_has_quit = run->consumer_has_quit ||
				 (run->consumer.tick && !run->consumer.tick(run->consumer.context));
	return !run->consumer_has_quit;
}

static bool should_go_on(struct run *run, uint64_t start_ns)
{
	uint64_t duration = run->options->duration_ns;

	if (stop_was_requested() || (duration && now_ns() - start_ns >= duration))
		return false;
	return consumer_goes_on(run);
}

/* Hits that were captured in time count, unless the user has quit and is waiting for the prompt. */
static void read_backlog(struct run *run, struct sink sink, struct error *error)
{
	uint64_t wanted_ns = now_ns();

	live_stop(run->source);
	while (run->source->ops->pump(run->source, sink, error) == PUMP_MORE) {
		if (consumer_goes_on(run) || !run->quits_quickly || stop_was_requested())
			wanted_ns = now_ns();
		else if (now_ns() - wanted_ns >= QUIT_WITHIN_MS * NS_PER_MS)
			return;
	}
}

static void warn_of_hidden_indirect_branches(const struct run *run)
{
	uint64_t filter = run_capture(run)->can.filter;
	bool keeps_all = branch_filter_keeps_all(filter);

	if (!(filter & PERF_SAMPLE_BRANCH_KERNEL) ||
	    (keeps_all && filter & PERF_SAMPLE_BRANCH_USER))
		return;
	/* To the hardware, a retpoline is a direct call and a return. */
	if (filter & (PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_IND_JUMP) && !keeps_all &&
	    host_has_retpolines())
		log_warning(
			"this kernel uses retpolines, which hide its indirect branches from -j ind_call and ind_jmp; leave out -j, or use `report --by indirect`");
	else if (host_has_its_thunks())
		log_warning(
			"this kernel uses ITS thunks, and under a filter it drops the jumps out of them, so indirect branches lose their targets; leave out -j");
}

int run_to_end(struct run *run, struct consumer consumer, struct error *error)
{
	struct source *source = run->source;
	struct sink sink = { take_sample, run };
	enum pump_result result = PUMP_MORE;

	run->consumer = consumer;
	catch_stop_signals();
	if (is_live(run))
		warn_of_hidden_indirect_branches(run);
	if (is_live(run) &&
	    live_start(source, run->options->duration_ns, stop_was_requested, error))
		return -1;
	for (uint64_t start = now_ns(); result == PUMP_MORE && should_go_on(run, start);)
		result = source->ops->pump(source, sink, error);
	if (run->end)
		run->end(consumer.context);
	if (is_live(run))
		read_backlog(run, sink, error);
	if (source->ops->finish)
		source->ops->finish(source);
	if (run->options->passes_status)
		error->status_otherwise = live_command_status(source);
	return result == PUMP_FAILED ? -1 : 0;
}

void run_suspend(struct run *run)
{
	if (is_live(run)) {
		live_suspend(run->source);
		return;
	}
	raise(SIGTSTP);
	suspension_admit();
}

int run_probe_indirect_sites(struct run *run, struct error *error)
{
	if (is_live(run))
		return live_probe_indirect_sites(run->source, error);
	if (!run_capture(run)->lacks_indirect_sites)
		return 0;
	fail(error, "%s does not have its targets' own indirect calls", run_subject(run));
	error_cause(error, "snapshots favour the callees that are short enough to fit in them");
	return error_fix(error, "record it with `record --indirect`");
}

struct machine *run_machine(const struct run *run)
{
	return run->kernel.machine;
}

bool run_command_failed(const struct run *run)
{
	return is_live(run) && live_command_failed(run->source);
}

const char *run_subject(const struct run *run)
{
	return run->source->subject;
}

void run_close(struct run *run)
{
	if (!run)
		return;
	if (run->source)
		run->source->ops->close(run->source);
	missing_names_free(&run->missing);
	cleaner_free(&run->cleaner);
	graphs_free(&run->graphs);
	vec_free(&run->probed_path);
	running_kernel_close(&run->kernel);
	free(run);
}
