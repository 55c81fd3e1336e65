// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* `decode lbr`: explains a dump of the registers, or the values that select a filter. */
#include "base/bits.h"
#include "base/log.h"
#include "cmd/arguments.h"
#include "cmd/commands.h"
#include "cmd/output.h"
#include "model/branch_filter.h"
#include "source/file/lbr_dump.h"
#include "symbol/machine.h"
#include "view/lbr.h"

enum {
	KEY_CPUID = FIRST_LONG_KEY,
	KEY_FORMAT
};

struct request {
	const char *path, *cpuid, *format;
	uint64_t filter;
	struct output_options output_options;
	struct output output;
};

static const char help[] =
	"Explain a dump of the last branch record registers: a line for each, by number or name, with its value in hexadecimal. FILE may be -.\v"
	"Examples:\n"
	"  branchsnoop decode lbr --cpuid 0x906e0 msrs.txt\n"
	"  branchsnoop decode lbr -j any_call,k";

static const struct argp_option options_table[] = {
	{ "cpuid", KEY_CPUID, "SIGNATURE", 0, "EAX of CPUID leaf 1, for the depth and the format",
	  0 },
	{ "format", KEY_FORMAT, "N", 0, "The records' format: 0 to 7, arch, amd or brs", 0 },
	{ "branch-filter", 'j', "LIST", 0,
	  "In place of a dump, show the values that select this filter", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct request *request = state->input;
	struct error error;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->output_options;
		return 0;
	case KEY_CPUID:
		request->cpuid = value;
		return 0;
	case KEY_FORMAT:
		request->format = value;
		return 0;
	case 'j':
		if (branch_filter_parse(value, &request->filter, &error))
			exit_with_usage_error(&error);
		return 0;
	case ARGP_KEY_ARG:
		request->path = value;
		return state->arg_num ? ARGP_ERR_UNKNOWN : 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void show(const struct request *request, struct lbr_report report)
{
	if (request->output_options.json)
		json_lbr_report(request->output.writer, report);
	else
		write_lbr_report((struct pen){ request->output.writer, request->output.color },
				 report);
}

static int show_filter(const struct request *request)
{
	uint64_t filter = branch_filter_complete(request->filter, FILTER_BOTH_RINGS);
	struct lbr_dump dump = { .has_controls = BIT(LBR_SELECT) | BIT(LBR_ARCH_CTL) };

	dump.controls[LBR_SELECT] = lbr_select_for(filter);
	dump.controls[LBR_ARCH_CTL] = lbr_arch_control_for(filter);
	if (filter &
	    (PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX | PERF_SAMPLE_BRANCH_ABORT_TX))
		log_note("no register filters by transaction: Linux does that in software");
	show(request, (struct lbr_report){ .dump = &dump });
	return 0;
}

static void show_stack(const struct request *request, const struct lbr_dump *dump,
		       struct lbr_stack *stack)
{
	struct catalog *catalog = catalog_new();
	struct sample sample = { &(struct capture){ 0 }, machine_new(catalog),
				 .branches = stack->branches, .count = stack->count };

	machine_locate(&sample);
	show(request, (struct lbr_report){ dump, stack, &sample });
	machine_free(sample.machine);
	catalog_free(catalog);
}

static int show_dump(const struct request *request, struct error *error)
{
	struct lbr_dump dump = { 0 };
	struct lbr_stack stack;
	struct input input;

	if (input_open(&input, request->path, error))
		return -1;

	int result = lbr_dump_read(&dump, &input, error);

	input_close(&input);
	if (result ||
	    lbr_dump_decode(&dump, request->cpuid, request->format, "--format", &stack, error))
		return -1;
	if (request->cpuid && !stack.model)
		log_warning("no processor with the signature %s is known to have branch records",
			    request->cpuid);
	if (dump.other_registers)
		log_note("passed over %u lines of other registers", dump.other_registers);
	show_stack(request, &dump, &stack);
	return 0;
}

int decode_lbr_main(int argc, char **argv, struct error *error)
{
	static const struct argp_child children[] = { { &output_argp, 0, "Output:", 9 }, { 0 } };
	static const struct argp argp = { .options = options_table,
					  .parser = parse_option,
					  .args_doc = "FILE\n-j LIST",
					  .doc = help,
					  .children = children };
	struct request request = { 0 };

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	if (!request.path == !request.filter) {
		fail_usage(error, "decode lbr needs either a file or -j");
		return error_fix(error, "give a dump, or - for standard input");
	}
	if (output_open(&request.output, &request.output_options, error))
		return -1;
	return output_close(&request.output,
			    request.path ? show_dump(&request, error) : show_filter(&request),
			    error);
}
