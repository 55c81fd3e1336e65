// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* `trace`: each hit with the branches that led to it. */
#include "view/trace.h"
#include "analysis/module_choice.h"
#include "cmd/arguments.h"
#include "cmd/commands.h"
#include "cmd/output.h"
#include "cmd/run_options.h"
#include "cmd/table_options.h"
#include "run/run.h"

struct trace {
	struct run_options options;
	struct output_options output_options;
	struct output output;
	struct trace_style style;
	struct catalog *catalog;
	struct trace_view *view;
	const char *module_name; /* or NULL */
	struct module_choice *module;
};

static const char help[] =
	"Print each hit of a kernel function or tracepoint with the branches that led to it, oldest first.\v"
	"Targets:\n"
	"  vfs_read  'tcp_*'  'nft_* [nf_tables]'   function entry\n"
	"  vfs_read%return                          function exit, with the result\n"
	"  vfs_read+0x2b  fs/read_write.c:470       one instruction, one source line\n"
	"  uprobe:/bin/bash:readline                a function in a program\n"
	"  syscall:mount                            a system call's function\n"
	"  sched:sched_switch                       a tracepoint\n"
	"  watch:jiffies_seq  watch:0xffff.../4     a write to kernel memory\n"
	"  breakpoint:F  fentry:F  kprobe:F  ...    a mechanism of your choice\n"
	"\n"
	"Examples:\n"
	"  branchsnoop trace array_map_alloc_check -- ./bad-map\n"
	"  branchsnoop trace -n 5 -j any_call,k --comm nginx tcp_close\n"
	"  branchsnoop trace --json -d 10 'do_filp_open%return' | jq .retval";

enum {
	KEY_DISASM = FIRST_LONG_KEY,
	KEY_SHOW_SOURCE,
	KEY_SOURCE_DIR,
	KEY_MODULE
};

static const struct argp_option options_table[] = {
	{ NULL, 0, NULL, 0, "Which code:", 6 },
	MODULE_OPTION(KEY_MODULE),
	{ NULL, 0, NULL, 0, "Between the branches:", 7 },
	{ "disasm", KEY_DISASM, NULL, 0, "Show the instructions that ran", 0 },
	{ "show-source", KEY_SHOW_SOURCE, NULL, 0, "Show the source lines that ran", 0 },
	{ "source-dir", KEY_SOURCE_DIR, "DIR", 0, "The top of the source tree", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct trace *trace = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &trace->options;
		state->child_inputs[1] = &trace->output_options;
		return 0;
	case KEY_DISASM:
		trace->style.disassembles = true;
		return 0;
	case KEY_SHOW_SOURCE:
		trace->style.shows_source = true;
		return 0;
	case KEY_SOURCE_DIR:
		trace->style.source_tree = value;
		return 0;
	case KEY_MODULE:
		trace->module_name = value;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void show_sample(void *context, const struct sample *sample)
{
	struct trace *trace = context;

	/* A recording made with --indirect has these among its hits. */
	if (sample->flags & SAMPLE_IS_INDIRECT_SITE)
		return;
	if (!trace->module) {
		trace_view_sample(trace->view, sample);
		return;
	}

	struct sample narrowed = module_choice_narrow(trace->module, sample);

	if (narrowed.count)
		trace_view_sample(trace->view, &narrowed);
}

static bool between_batches(void *context)
{
	struct trace *trace = context;

	catalog_trim(trace->catalog);
	return output_is_alive(&trace->output);
}

static int show_run(struct trace *trace, struct run *run, struct error *error)
{
	trace->style.json = trace->output_options.json;
	trace->style.color = trace->output.color;
	trace->style.raw = trace->options.raw;
	trace->style.finds_shape = !trace->options.raw && !trace->options.no_fold;
	trace->module = module_choice_new(trace->module_name);
	trace->view = trace_view_new(trace->output.writer, run_capture(run), trace->style);

	int result =
		run_to_end(run, (struct consumer){ show_sample, between_batches, trace }, error);
	struct totals totals = run_totals(run);

	trace_view_end(trace->view, &totals);
	trace_view_free(trace->view);
	writer_flush(trace->output.writer);
	if (!result)
		run_summarise(run);
	module_choice_check(trace->module);
	module_choice_free(trace->module);
	return result;
}

int trace_main(int argc, char **argv, struct error *error)
{
	static const struct argp_child children[] = { { &run_argp, 0, NULL, 0 },
						      { &output_argp, 0, "Output:", 9 },
						      { 0 } };
	static const struct argp argp = { .options = options_table,
					  .parser = parse_option,
					  .args_doc = "TARGET... [-- COMMAND...]",
					  .doc = help,
					  .children = children };
	struct trace trace = { 0 };
	struct run *run = NULL;
	FREE_FILE_REQUEST_ON_RETURN(&trace.options.files);

	trace.options.live.command = parse_arguments(&argp, argc, argv, &trace);
	if (!trace.options.files.paths.count && !trace.options.live.target_count &&
	    !sampling_is_chosen(trace.options.live.sampling)) {
		fail_usage(error, "trace needs a target");
		return error_fix(
			error,
			"name a function or tracepoint; `branchsnoop list` shows them. With -F or -i it prints samples instead");
	}
	if (output_open_for_run(&trace.output, &trace.output_options, &trace.options,
				PRINTED_BIT_BY_BIT, error))
		return -1;
	trace.catalog = catalog_new();

	trace.options.files.keeps_all_events = true;

	int result = run_open(&run, &trace.options, trace.catalog, error)
			     ? -1
			     : show_run(&trace, run, error);

	run_close(run);
	catalog_free(trace.catalog);
	return output_close(&trace.output, result, error);
}
