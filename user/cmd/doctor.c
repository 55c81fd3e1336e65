// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* branchsnoop doctor: what this machine can do, found by trying, and how to fix what it cannot. */
#include <argp.h>
#include <errno.h>
#include <stdarg.h>

#include "base/bits.h"
#include "base/log.h"
#include "cmd/commands.h"
#include "cmd/doctor_sampling.h"
#include "cmd/output.h"
#include "cmd/trial.h"
#include "decode/lbr.h"
#include "source/live/cause.h"
#include "source/live/diagnose.h"
#include "source/target/tracefs.h"
#include "view/doctor.h"

static error_t take_option(int key, char *argument, struct argp_state *state)
{
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = state->input;
		return 0;
	case 'v':
		log_set_verbose(true);
		return 0;
	case ARGP_KEY_ARG:
		argp_error(state, "unexpected argument '%s'", argument);
		return EINVAL;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ .name = "verbose", .key = 'v', .doc = "Show each step, and the kernel's objections" },
	{ 0 },
};

static const struct argp_child children[] = { { .argp = &output_argp }, { 0 } };

static const struct argp parser = {
	.children = children,
	.options = option_table,
	.parser = take_option,
	.doc = "Try branch snapshots, branch sampling and each kind of probe. For what fails, say why "
	       "and what to do. The exit status is 1 if snapshots do not work.\v"
	       "Examples:\n"
	       "  sudo branchsnoop doctor\n"
	       "  sudo branchsnoop doctor --json | jq .tracer_entries",
};

PRINTF_LIKE(3, 4)
static void add_pass(struct checkup *checkup, const char *name, const char *format, ...)
{
	struct check check = { .name = name, .ok = true };
	va_list args;

	va_start(args, format);
	vsnprintf(check.detail, sizeof(check.detail), format, args);
	va_end(args);
	vec_push(&checkup->checks, check);
}

static void add_failure(struct checkup *checkup, const char *name, const struct error *why)
{
	struct check check = { .name = name };

	snprintf(check.detail, sizeof(check.detail), "%s%s%s", why->what,
		 why->what[0] && why->cause[0] ? ": " : "", why->cause);
	snprintf(check.fix, sizeof(check.fix), "%s", why->fix);
	vec_push(&checkup->checks, check);
}

static void check_host(struct checkup *checkup, const struct host *host)
{
	const struct {
		const char *name;
		bool (*has_fault)(const struct host *host, struct error *error);
		const char *otherwise;
	} checks[] = {
		{ "kernel", cause_old_kernel, host->release },
		{ "btf", cause_no_btf, "/sys/kernel/btf/vmlinux" },
		{ "privileges", cause_privileges, "this process may load tracing programs" },
		{ "lockdown", cause_lockdown,
		  host->lockdown ? "integrity, which allows tracing" : "none is reported" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct error why = { 0 };

		if (checks[i].has_fault(host, &why))
			add_failure(checkup, checks[i].name, &why);
		else
			add_pass(checkup, checks[i].name, "%s", checks[i].otherwise);
	}
}

/* Returns whether the kernel's addresses are known, without which no probe can be measured. */
static bool check_kallsyms(struct checkup *checkup, struct machine *machine)
{
	struct error why;

	if (machine_follow_kernel(machine, &why) ||
	    (machine_addresses_hidden(machine) && diagnose_hidden_addresses(&why))) {
		add_failure(checkup, "kallsyms", &why);
		return false;
	}
	add_pass(checkup, "kallsyms", "addresses are visible");
	return true;
}

static void check_tracefs(struct checkup *checkup)
{
	struct error why;

	if (tracefs_check(&why))
		add_failure(checkup, "tracefs", &why);
	else
		add_pass(checkup, "tracefs", "mounted");
}

static void check_pmu(struct checkup *checkup, const struct host *host)
{
	const struct lbr_model *model = lbr_model_of(host->cpu.family, host->cpu.model);
	struct error why = { 0 };

	checkup->depth = host->depth;
	if (model && model->depth)
		add_pass(checkup, "cpu", "%s, which should have %u branch records%s", model->name,
			 model->depth, model->has_call_stack ? " and a call-stack mode" : "");
	else if (model)
		add_pass(checkup, "cpu", "%s, which should have branch records", model->name);
	if (cause_no_records(host, &why))
		add_failure(checkup, "pmu", &why);
	else
		add_pass(checkup, "pmu", "%u branch records per CPU", host->depth);
}

static void check_snapshots(struct checkup *checkup)
{
	struct capabilities can = { 0 };
	struct error why;

	checkup->snapshot = !diagnose_privileges(&why) && !trial_snapshots(&can, &why);
	if (!checkup->snapshot) {
		add_failure(checkup, "snapshot", &why);
		return;
	}
	checkup->depth = can.depth;
	add_pass(checkup, "snapshot", "a snapshot held the branches that ran just before it");
}

static void check_sampling(struct checkup *checkup, const struct host *host)
{
	unsigned int branches = 0;
	struct error why;

	checkup->sampling = !trial_sampling(host, &branches, &why);
	if (checkup->sampling)
		add_pass(checkup, "sampling", "a sample came with %u branches", branches);
	else
		add_failure(checkup, "sampling", &why);
}

static void check_mechanism(struct checkup *checkup, struct machine *machine, enum mechanism via)
{
	struct trial_result result;
	struct error why;

	if (trial_mechanism(machine, via, &result, &why)) {
		/* Its fix would speak of a target that the user never named. */
		error_fix(&why, "%s", "");
		add_failure(checkup, mechanism_name(via), &why);
		return;
	}
	checkup->working |= BIT(via);
	checkup->tracer_entries[via] = result.tracer_entries;
	add_pass(checkup, mechanism_name(via), "uses %u of the %u entries itself",
		 result.tracer_entries, result.can.depth);
}

static void examine(struct checkup *checkup)
{
	struct catalog *catalog = catalog_new();
	struct machine *machine = machine_new(catalog);
	struct host host;

	host_read(&host);
	check_host(checkup, &host);
	check_tracefs(checkup);

	bool has_addresses = check_kallsyms(checkup, machine);

	check_pmu(checkup, &host);
	check_snapshots(checkup);
	check_sampling(checkup, &host);
	for (enum mechanism via = 0; checkup->snapshot && has_addresses && via < VIA_UPROBE; via++)
		check_mechanism(checkup, machine, via);
	machine_free(machine);
	catalog_free(catalog);
}

int doctor_main(int argc, char **argv, struct error *error)
{
	struct output_options options = { 0 };
	struct checkup checkup = { 0 };
	struct output output;

	argp_parse(&parser, argc, argv, 0, NULL, &options);
	if (output_open(&output, &options, error))
		return -1;
	examine(&checkup);
	if (options.json)
		doctor_write_json(output.writer, &checkup);
	else
		doctor_write_text((struct pen){ output.writer, output.color }, &checkup);
	vec_free(&checkup.checks);
	if (output_close(&output, 0, error))
		return -1;
	/* The report has said what is wrong. */
	*error = (struct error){ 0 };
	return checkup.snapshot ? 0 : -1;
}
