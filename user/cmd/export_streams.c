// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The formats that write each sample as it comes. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cmd/export.h"
#include "view/export/brstack.h"
#include "view/export/perfetto.h"

static void *start_brstack(struct export_job *job)
{
	return job;
}

static void take_brstack(void *state, const struct sample *sample)
{
	const struct export_job *job = state;

	export_brstack(job->out, sample, job->options.raw);
}

static void release_nothing(void *state)
{
	(void)state;
}

const struct export_format brstack_export = {
	.name = "brstack",
	.endings = { "perfscript" },
	.traits = FORMAT_STREAMS | FORMAT_IS_VERBATIM | FORMAT_TAKES_INDIRECT_SITES,
	.start = start_brstack,
	.take = take_brstack,
	.release = release_nothing,
};

struct trace_events {
	struct json json;
	struct timeline timeline;
};

static void *start_perfetto(struct export_job *job)
{
	struct trace_events *events = xcalloc(1, sizeof(*events));

	events->json.out = job->out;
	perfetto_begin(&events->json);
	return events;
}

static void take_perfetto(void *state, const struct sample *sample)
{
	struct trace_events *events = state;

	timeline_place(&events->timeline, sample);
	perfetto_add(&events->json, &events->timeline, sample);
}

static int finish_perfetto(void *state, struct export_job *job, struct error *error)
{
	struct trace_events *events = state;
	struct totals totals = run_totals(job->run);
	uint64_t untimed = events->timeline.untimed;

	(void)error;
	perfetto_end(&events->json, run_subject(job->run), &totals);
	if (untimed)
		log_warning(
			"the input has no time for %" PRIu64
			" sample%s, so the timeline shows only the order; `perf script` gives times with -F +time",
			untimed, plural(untimed));
	return 0;
}

static void release_perfetto(void *state)
{
	struct trace_events *events = state;

	timeline_free(&events->timeline);
	free(events);
}

const struct export_format perfetto_export = {
	.name = "perfetto",
	.endings = { "json" },
	.traits = FORMAT_STREAMS,
	.start = start_perfetto,
	.take = take_perfetto,
	.finish = finish_perfetto,
	.release = release_perfetto,
};
