// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/next_command.h"

#include <stdio.h>

#include "base/log.h"
#include "model/error_code.h"

static void put_word(FILE *out, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";

	if (*word && !word[strspn(word, plain)]) {
		fprintf(out, " %s", word);
		return;
	}
	fputs(" '", out);
	for (; *word; word++)
		fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
	fputc('\'', out);
}

static void put_option(FILE *out, const char *option, const char *value)
{
	if (value) {
		put_word(out, option);
		put_word(out, value);
	}
}

static void put_ids(FILE *out, const char *option, const struct task_ids *ids)
{
	for (unsigned int i = 0; i < ids->count; i++)
		fprintf(out, "%s%u", i ? "," : option, ids->at[i]);
}

static void put_tasks(FILE *out, const struct live_request *live)
{
	put_ids(out, " -p ", &live->tasks.pids);
	put_ids(out, " -t ", &live->tasks.tids);
	put_option(out, "--comm", live->tasks.comm);
	put_option(out, "-G", live->tasks.cgroup);
	put_option(out, "--user", live->user);
	for (char *const *word = live->command; word && *word; word++) {
		fputs(word == live->command ? " --" : "", out);
		put_word(out, *word);
	}
}

/* A notrace function is still open to a breakpoint on its returns. */
static bool has_next_step(const struct why_plan *plan, const struct frontiers *earlier,
			  const struct frontier *frontier)
{
	if (!frontier->is_notrace)
		return !plan_is_exhausted(plan, earlier, frontier);
	if (plan->has_records && frontier->function != plan->function)
		return true;
	log_note(
		"%s is notrace, and probes inside it need a kernel built with CONFIG_KPROBE_EVENTS_ON_NOTRACE",
		frontier->name);
	return false;
}

char *next_command(const struct subject *subject, const struct why_plan *plan,
		   const struct frontiers *earlier, const struct frontier *frontier)
{
	char *command = NULL;
	size_t size;
	FILE *out = frontier->name && has_next_step(plan, earlier, frontier)
			    ? open_memstream(&command, &size)
			    : NULL;

	if (!out)
		return NULL;
	fputs("branchsnoop why", out);
	put_option(out, "--source", plan->has_records && !frontier->is_notrace ? "probes" : NULL);
	put_option(out, "-x", error_code_name(frontier->result));
	put_word(out, frontier->name);
	put_tasks(out, &subject->options.live);
	fclose(out);
	return command;
}

char *wide_command(const struct subject *subject, const struct failure *failure,
		   struct machine *machine)
{
	char *command = NULL;
	size_t size;
	FILE *out = open_memstream(&command, &size);

	if (!out)
		return NULL;
	fputs("branchsnoop why --wide", out);
	/* Such a kernel shows one function a run. */
	if (subject->options.live.command && !machine_kernel_address(machine, KPROBE_MULTI_SYMBOL))
		fputs(" --rerun 8", out);
	put_option(out, "-x", error_code_name(failure->result));
	if (failure->name)
		fprintf(out, " syscall:%s", failure->name);
	put_tasks(out, &subject->options.live);
	fclose(out);
	return command;
}

char *drops_command(const struct subject *subject)
{
	char *command = NULL;
	size_t size;
	FILE *out = open_memstream(&command, &size);

	if (!out)
		return NULL;
	fputs(subject->options.live.command ? "branchsnoop why drops --rerun 1"
					    : "branchsnoop why drops",
	      out);
	put_tasks(out, &subject->options.live);
	fclose(out);
	return command;
}
