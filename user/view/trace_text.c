// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/trace_text.h"

#include <inttypes.h>

#include "base/clock.h"
#include "symbol/machine.h"
#include "view/branch.h"
#include "view/location.h"
#include "view/value.h"

/* The local time of day, or seconds on the source's own clock if the two cannot be related. */
static void write_time(struct writer *out, const struct capture *capture, uint64_t time_ns)
{
	uint64_t ns = time_ns + (uint64_t)capture->wall_clock_offset_ns;
	time_t seconds = (time_t)(ns / NS_PER_SECOND);
	unsigned int microseconds = (unsigned int)(ns % NS_PER_SECOND / 1000);
	struct tm day;

	if (capture->wall_clock_offset_ns && localtime_r(&seconds, &day))
		write_format(out, "%02d:%02d:%02d.%06u  ", day.tm_hour, day.tm_min, day.tm_sec,
			     microseconds);
	else
		write_format(out, "%jd.%06u  ", (intmax_t)seconds, microseconds);
}

static void write_task(struct pen pen, const struct sample *sample)
{
	if (sample->flags & SAMPLE_HAS_COMM)
		pen_write_untrusted(pen, COLOR_PLAIN, sample->comm);
	if (sample->flags & SAMPLE_HAS_TASK) {
		if (sample->flags & SAMPLE_HAS_COMM)
			write_char(pen.out, ' ');
		write_unsigned(pen.out, sample->pid);
		if (sample->tid != sample->pid)
			write_format(pen.out, "/%" PRIu32, sample->tid);
	}
	if (sample->flags & (SAMPLE_HAS_COMM | SAMPLE_HAS_TASK))
		write_text(pen.out, "  ");
}

/* The CPU reports a write once the instruction has run. */
static void write_writer(struct writer *out, const struct sample *sample)
{
	struct location_text location;

	location_format(&location, machine_site(sample->machine, sample->pid, sample->ip),
			sample->ip);
	write_text(out, ", written just before ");
	write_bytes(out, location.text, location.length);
}

static void write_target(struct pen pen, const struct sample *sample)
{
	pen_write_untrusted(pen, COLOR_TARGET, sample->target->name);
	if (sample->arguments)
		write_arguments(pen, sample->arguments, sample->argument_count);
	if (sample->flags & SAMPLE_HAS_RETVAL) {
		write_text(pen.out, " = ");
		write_value(pen, sample->target->result, sample->retval);
	}
	if (sample->target->kind == TARGET_WRITE && sample->ip)
		write_writer(pen.out, sample);
	write_text(pen.out, "  ");
}

static size_t entries_kept(const struct sample *sample)
{
	size_t entries = 0;

	for (size_t i = 0; i < sample->count; i++)
		entries += sample->branches[i].entries;
	return entries;
}

static void write_provenance(struct pen pen, const struct capture *capture,
			     const struct sample *sample)
{
	pen_color(pen, COLOR_ASIDE);
	if (!origin_has_entries(capture->origin))
		write_format(pen.out, "(%s", origin_name(capture->origin));
	else
		write_format(pen.out, "(%zu of %zu entries", entries_kept(sample),
			     sample->delivered);
	if (sample->target) {
		write_text(pen.out, ", via ");
		write_text(pen.out, mechanism_name(sample->target->via));
	}
	write_char(pen.out, ')');
	pen_color(pen, COLOR_PLAIN);
}

/* Returns false if nothing was removed. */
static bool write_removals(struct writer *out, const struct sample *sample)
{
	static const char *const reasons[REMOVAL_COUNT] = {
		[REMOVED_TRACER] = "taken by the tracer",
		[REMOVED_EMPTY] = "empty",
		[REMOVED_STALE] = "stale",
		[REMOVED_WRONG_PATH] = "on a wrong path",
		[REMOVED_PARTIAL] = "in a thunk that was cut off",
	};
	bool any = false;

	for (size_t i = 0; i < REMOVAL_COUNT; i++) {
		uint32_t count = sample->removed[i];

		if (!count)
			continue;
		if (any)
			write_format(out, ", %" PRIu32 " %s", count, reasons[i]);
		else
			write_format(out, "%" PRIu32 " %s %s", count,
				     count == 1 ? "entry" : "entries", reasons[i]);
		any = true;
	}
	return any;
}

/* The mechanism accounts for the tracer's entries. Any other loss is spelled out. */
static void write_losses(struct pen pen, const struct sample *sample)
{
	uint32_t others = 0;

	for (size_t i = 0; i < REMOVAL_COUNT; i++)
		others += i == REMOVED_TRACER ? 0 : sample->removed[i];
	if (!sample->count || !others)
		return;
	write_text(pen.out, "  ");
	pen_color(pen, COLOR_ASIDE);
	write_removals(pen.out, sample);
	pen_color(pen, COLOR_PLAIN);
}

static void write_heading(struct pen pen, const struct capture *capture,
			  const struct sample *sample)
{
	if (sample->flags & SAMPLE_HAS_TIME)
		write_time(pen.out, capture, sample->time_ns);
	write_task(pen, sample);
	if (sample->flags & SAMPLE_HAS_CPU)
		write_format(pen.out, "cpu %" PRIu32 "  ", sample->cpu);
	if (sample->target)
		write_target(pen, sample);
	write_provenance(pen, capture, sample);
	if (sample->target)
		write_losses(pen, sample);
	write_char(pen.out, '\n');
}

static void write_why_empty(struct pen pen, const struct capture *capture,
			    const struct sample *sample)
{
	pen_color(pen, COLOR_DOUBT);
	write_text(pen.out, "  no branches: ");
	if (capture->origin == ORIGIN_CALLCHAIN)
		write_text(pen.out, "the call stack shows no caller");
	else if (capture->origin == ORIGIN_PROBES)
		write_text(pen.out, "the probes saw none, or were skipped");
	else if (sample->flags & SAMPLE_NOT_RECORDING)
		write_text(pen.out, "this CPU was not recording");
	else if (sample->flags & SAMPLE_IS_FROZEN)
		write_text(pen.out, "a debug exception had stopped the recording");
	else if (sample->flags & SAMPLE_HAS_FOREIGN_FILTER)
		write_text(pen.out, "another tool's branch filter was in force");
	else if (!write_removals(pen.out, sample))
		write_text(pen.out, "the CPU delivered none");
	pen_color(pen, COLOR_PLAIN);
	write_char(pen.out, '\n');
}

static void write_stack(struct pen pen, const struct sample *sample)
{
	pen_write(pen, COLOR_ASIDE,
		  sample->stack_depth ? "  stack, innermost first:"
				      : "  stack: none could be read");
	write_char(pen.out, '\n');
	for (size_t i = 0; i < sample->stack_depth; i++) {
		struct location_text location;

		location_format(&location, sample->stack[i].site, sample->stack[i].addr);
		write_text(pen.out, "    ");
		write_bytes(pen.out, location.text, location.length);
		write_char(pen.out, '\n');
	}
}

void trace_text_hit(struct pen pen, struct branch_style *style, const struct sample *sample)
{
	const struct capture *capture = sample->capture;
	write_heading(pen, capture, sample);
	if (sample->count)
		write_branches(pen, style, sample);
	else
		write_why_empty(pen, capture, sample);
	if (sample->flags & SAMPLE_HAS_STACK && capture->origin != ORIGIN_CALLCHAIN)
		write_stack(pen, sample);
}
