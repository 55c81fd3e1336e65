// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* perf.data as a source: samples with branch stacks, and hardware traces. */
#include "source/file/perf/reader.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "model/branch_filter.h"
#include "source/file/perf/survey.h"

enum {
	FEWEST_AT_ONCE = 1024,
	MOST_DEFERRED_BYTES = 64 << 20
};

static bool gives_branches(const struct perf_reader *reader, const struct perf_event_attr *event)
{
	return event->sample_type & PERF_SAMPLE_BRANCH_STACK || reader->own.is_ours;
}

static bool is_decodable_trace(const struct perf_reader *reader,
			       const struct perf_event_header *record)
{
	return record->type == RECORD_AUXTRACE &&
	       (reader->aux.kind == TRACE_PT || reader->aux.kind == TRACE_SPE);
}

static void take_in(struct perf_reader *reader, const struct perf_event_header *record)
{
	reader->skipped += record->type == RECORD_AUXTRACE;
	if (!session_add_record(&reader->records->session, record))
		perf_reader_learn(reader, record);
}

/* Takes in what yields no samples, and returns false for it. */
static bool yields_samples(struct perf_reader *reader, const struct perf_item *item)
{
	if (item->record ? is_decodable_trace(reader, item->record)
			 : item->event && gives_branches(reader, item->event))
		return true;
	if (item->record)
		take_in(reader, item->record);
	else if (item->event)
		reader->plain_samples++;
	else
		reader->skipped++;
	return false;
}

static void describe_event(struct perf_reader *reader, const struct perf_event_attr *event)
{
	uint64_t rings = (event->exclude_user ? 0U : PERF_SAMPLE_BRANCH_USER) |
			 (event->exclude_kernel ? 0U : PERF_SAMPLE_BRANCH_KERNEL);
	/* A path's entries are only for perf. No filter says what its steps leave out. */
	uint64_t filter =
		reader->reading->capture->origin == ORIGIN_PROBES ? 0 : event->branch_sample_type;

	reader->event = event;
	reader->reading->capture->can.filter =
		filter && !(filter & FILTER_BOTH_RINGS) ? filter | rings : filter;
}

static void add_frames(struct perf_reader *reader, struct cursor in)
{
	while (in.left) {
		uint64_t addr = cursor_u64(&in);

		if (addr == CONTEXT_USER_DEFERRED)
			cursor_u64(&in); /* its cookie */
		else if (addr && addr < (uint64_t)PERF_CONTEXT_MAX)
			vec_push(&reader->frames, (struct frame){ .addr = addr });
	}
}

static void read_stack(struct perf_reader *reader, const struct perf_sample *fields,
		       struct cursor more, struct sample *sample)
{
	reader->frames.count = 0;
	add_frames(reader, cursor_over(fields->frames, fields->frame_count * sizeof(uint64_t)));
	add_frames(reader, more);
	sample->stack = reader->frames.at;
	sample->stack_depth = reader->frames.count;
	sample->flags |= SAMPLE_HAS_STACK;
}

static void read_context(const struct perf_reader *reader, uint64_t type, struct sample *sample)
{
	static const char idle[COMM_SIZE] = "swapper";
	bool has_task = type & PERF_SAMPLE_TID && sample->pid != NO_ID;
	const struct known_task *task =
		has_task ? tasks_find(reader->reading->tasks, sample->tid) : NULL;
	const char *name = task && *task->comm ? task->comm : NULL;

	if (has_task && !name && !sample->tid)
		name = idle;
	if (name)
		memcpy(sample->comm, name, COMM_SIZE);
	sample->flags |= (has_task ? SAMPLE_HAS_TASK : 0U) | (name ? SAMPLE_HAS_COMM : 0U) |
			 (type & PERF_SAMPLE_TIME ? SAMPLE_HAS_TIME : 0U) |
			 (type & PERF_SAMPLE_CPU ? SAMPLE_HAS_CPU : 0U);
}

static bool deliver_whole(void *context, const struct perf_item *item, struct cursor more_frames)
{
	struct perf_reader *reader = context;
	const struct perf_event_attr *event = item->event;
	const struct perf_sample *fields = &item->fields;

	if (event != reader->event)
		describe_event(reader, event);

	/* Copied, since compilers clear a struct of this size with a slow string instruction. */
	struct sample sample = reader->blank;

	sample.cpu = fields->cpu;
	sample.pid = fields->pid;
	sample.tid = fields->tid;
	sample.time_ns = fields->time_ns;
	sample.ip = fields->ip;
	sample.branches = item->branches;
	sample.count = sample.delivered = fields->entry_count;
	read_context(reader, event->sample_type, &sample);
	if (event->sample_type & PERF_SAMPLE_CALLCHAIN)
		read_stack(reader, fields, more_frames, &sample);
	if (reader->own.is_ours &&
	    !own_read_hit(&reader->own, cursor_over(fields->raw, fields->raw_size), &sample,
			  &reader->skipped))
		return true;
	return reader->sink.take(reader->sink.context, &sample);
}

/* Ours says "cycles at 997 Hz", or nothing if it has hits. */
static struct seen_event *own_event(const struct reading *reading)
{
	const char *text = reading->capture->event;
	char name[EVENT_NAME_SIZE];

	if (!text)
		return NULL;
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(text, " "), text);
	return events_named(reading->events, name);
}

static struct seen_event *seen_event_of(struct perf_reader *reader,
					const struct perf_event_attr *event)
{
	size_t index = event_described(event)->index;

	while (unlikely(reader->seen_events.count <= index))
		vec_push(&reader->seen_events, NULL);
	if (unlikely(!reader->seen_events.at[index]))
		reader->seen_events.at[index] =
			reader->own.is_ours ? own_event(reader->reading)
					    : perf_seen_event(reader->reading->events,
							      &reader->records->session, event);
	return reader->seen_events.at[index];
}

static bool deliver_sample(struct perf_reader *reader, const struct perf_item *item)
{
	if (!item->is_intact) {
		reader->skipped++;
		return true;
	}
	if (!events_admit(reader->reading->events, seen_event_of(reader, item->event)))
		return true;
	if (reader->reading->request->wants_stacks && deferred_hold(&reader->deferred, item))
		return deferred_give_up(&reader->deferred, MOST_DEFERRED_BYTES, deliver_whole,
					reader);
	return deliver_whole(reader, item, cursor_over(NULL, 0));
}

static bool deliver_deferred(struct perf_reader *reader, const struct perf_event_header *record)
{
	const struct perf_event_attr *event = session_event_of(&reader->records->session, record);

	return !event || deferred_complete(&reader->deferred, record,
					   (uint32_t)(perf_record_task(record, event) >> 32),
					   deliver_whole, reader);
}

static bool take_traced_sample(void *context, struct sample *sample)
{
	struct perf_reader *reader = context;

	return !events_admit(reader->reading->events, reader->trace_event) ||
	       reader->sink.take(reader->sink.context, sample);
}

static bool feed_chunk(void *context, const struct trace_chunk *chunk)
{
	struct perf_reader *reader = context;

	return reader->trace_kind->feed(reader->trace_decoder, chunk,
					(struct sink){ take_traced_sample, reader });
}

static int start_trace(struct perf_reader *reader, struct error *error)
{
	const struct perf_session *session = &reader->records->session;
	const struct perf_event_attr *event = aux_event(&reader->aux, session);
	const char *name = event ? event_described(event)->name : NULL;
	bool is_pt = reader->aux.kind == TRACE_PT;

	if (reader->trace_decoder)
		return 0;
	reader->timing = aux_timing(&reader->aux, session);
	reader->trace_event = events_named(reader->reading->events, name    ? name
								    : is_pt ? "intel_pt//"
									    : "arm_spe//");
	reader->trace_kind = is_pt ? &pt_decoder : &spe_decoder;
	reader->trace_decoder = reader->trace_kind->open(reader->reading, &reader->timing, error);
	return reader->trace_decoder ? 0 : -1;
}

static void tell_of_other_trace(const struct perf_reader *reader)
{
	if (reader->aux.kind && reader->aux.kind != TRACE_PT && reader->aux.kind != TRACE_SPE &&
	    reader->skipped)
		log_warning(
			"%s has a hardware trace that is neither PT nor SPE; `perf inject --itrace=i1000il` turns it into branch records",
			reader->reading->input->name);
}

static enum pump_result finish(struct perf_reader *reader)
{
	if (deferred_give_up(&reader->deferred, 0, deliver_whole, reader) &&
	    reader->trace_decoder && aux_finish(&reader->aux, feed_chunk, reader))
		reader->trace_kind->finish(reader->trace_decoder,
					   (struct sink){ take_traced_sample, reader });
	tell_of_other_trace(reader);
	own_finish(&reader->own, reader->reading, reader->records->lacks_ending);
	if (reader->plain_samples)
		log_note("%s also has %" PRIu64 " sample%s of events without branch records",
			 reader->reading->input->name, reader->plain_samples,
			 plural(reader->plain_samples));
	return PUMP_ENDED;
}

static enum pump_result deliver_trace(struct perf_reader *reader,
				      const struct perf_event_header *record, struct error *error)
{
	if (start_trace(reader, error))
		return PUMP_FAILED;
	return aux_deliver(&reader->aux, reader->records, record, feed_chunk, reader) ? PUMP_MORE
										      : PUMP_ENDED;
}

static enum pump_result deliver_some(struct perf_reader *reader, struct error *error)
{
	for (size_t i = 0; i < FEWEST_AT_ONCE || !perf_feed_is_between_batches(reader->feed); i++) {
		const struct perf_item *item =
			reader->first ? reader->first : perf_feed_next(reader->feed);

		reader->first = NULL;
		if (!item)
			return finish(reader);
		if (unlikely(item->record) && item->record->type == RECORD_CALLCHAIN_DEFERRED &&
		    !deliver_deferred(reader, item->record))
			return PUMP_ENDED;
		if (!yields_samples(reader, item))
			continue;
		if (item->record)
			return deliver_trace(reader, item->record, error);
		if (!deliver_sample(reader, item))
			return PUMP_ENDED;
	}
	return PUMP_MORE;
}

static enum pump_result pump(void *context, struct sink sink, struct error *error)
{
	struct perf_reader *reader = context;

	reader->sink = sink;

	enum pump_result result = deliver_some(reader, error);

	perf_feed_pause(reader->feed);
	return result;
}

/* Newer perf reports one loss in both ways. */
static void close_reader(void *context)
{
	struct perf_reader *reader = context;
	struct totals *totals = reader->reading->totals;

	totals->lost += MAX(reader->lost_in_chunks, reader->lost_in_samples) + reader->aux.losses;
	totals->has_gaps |= reader->records->lacks_size;
	totals->skipped += reader->skipped + reader->records->skipped;
	if (reader->trace_decoder)
		reader->trace_kind->close(reader->trace_decoder);
	deferred_free(&reader->deferred);
	vec_free(&reader->seen_events);
	own_free(&reader->own);
	aux_free(&reader->aux);
	perf_feed_free(reader->feed);
	perf_records_close(reader->records);
	vec_free(&reader->frames);
	free(reader);
}

static void describe_machine(const struct perf_reader *reader)
{
	const struct perf_session *session = &reader->records->session;
	struct capture *capture = reader->reading->capture;

	if (session->release)
		capture->kernel =
			catalog_text(machine_catalog(reader->reading->machine), session->release);
	if (session->host && *session->host)
		capture->host =
			catalog_text(machine_catalog(reader->reading->machine), session->host);
	if (!reader->own.is_ours) {
		capture->can.depth = session->depth;
		capture->wall_clock_offset_ns = session->wall_clock_offset_ns;
	}
	if (session->arch && arch_named(session->arch) == ARCH_OTHER)
		log_note(
			"%s is from %s, whose code is not decoded: branches have only the types that perf saved, and conditionals that fell through are not counted",
			reader->reading->input->name, session->arch);
	if (session->arch || reader->own.is_ours)
		machine_set_arch(reader->reading->machine,
				 session->arch ? arch_named(session->arch) : ARCH_X86_64);
}

static int check_for_branches(const struct perf_reader *reader, struct error *error)
{
	if (reader->own.version > OWN_VERSION_WITH_PATHS) {
		fail(error, "%s was written by a later branchsnoop, in version %u of its format",
		     reader->reading->input->name, reader->own.version);
		return error_fix(error, "upgrade branchsnoop");
	}
	if (reader->first)
		return 0;
	vec_for_each(event, &reader->records->session.events)
		if (gives_branches(reader, *event))
			return 0;
	tell_of_other_trace(reader);
	fail(error, "%s has %" PRIu64 " sample%s, but no branch records",
	     reader->reading->input->name, reader->plain_samples, plural(reader->plain_samples));
	return error_fix(error, "record with `branchsnoop record`, or with `perf record -b`");
}

static void *open_reader(const struct reading *reading, struct error *error)
{
	perf_survey_events(reading);

	struct perf_records *records = perf_records_open(reading->input, error);

	if (!records)
		return NULL;

	struct perf_reader *reader = xcalloc(1, sizeof(*reader));

	reader->reading = reading;
	reader->blank = (struct sample){ .capture = reading->capture, .machine = reading->machine };
	reader->records = records;
	reader->feed = perf_feed_new(records, &reading->capture->can, &reader->own);
	do
		reader->first = perf_feed_next(reader->feed);
	while (reader->first && !yields_samples(reader, reader->first));
	/* What comes through a pipe may be slow to come, and is wanted at once. */
	if (reading->input->size)
		perf_feed_read_ahead(reader->feed);
	describe_machine(reader);
	if (!check_for_branches(reader, error) &&
	    (!reader->first || !reader->first->record || !start_trace(reader, error)))
		return reader;
	close_reader(reader);
	return NULL;
}

const struct file_format perf_data_format = { "perf", perf_records_recognise, open_reader, pump,
					      close_reader };
