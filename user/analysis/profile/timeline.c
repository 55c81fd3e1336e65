// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/profile/timeline.h"

#include "analysis/profile/transfer.h"

enum {
	CYCLES_IF_UNMEASURED = 10,
	UNTIMED_GAP_NS = 100
};

static void begin_span(struct timeline *timeline, struct site *site, const struct branch *call,
		       uint64_t tick)
{
	vec_push(&timeline->open, site);
	vec_push(&timeline->events, (struct span_event){ site, call, tick });
}

static void end_spans_above(struct timeline *timeline, size_t depth, uint64_t tick)
{
	for (; timeline->open.count > depth; timeline->open.count--)
		vec_push(&timeline->events, (struct span_event){ .time_ns = tick });
}

static enum transfer transfer_if_taken(const struct branch *branch)
{
	return stays_in_function(branch) || branch->flags & BRANCH_NOT_TAKEN ? TRANSFER_JUMP
									     : transfer_of(branch);
}

/* A return without its call reveals a function that was running all along. */
static void begin_running(struct timeline *timeline, const struct branch *first,
			  const struct branch *end, uint64_t tick)
{
	size_t depth = 0, start = timeline->events.count;

	begin_span(timeline, first->edge->from, NULL, tick);
	for (const struct branch *branch = first; branch < end; branch++) {
		enum transfer transfer = transfer_if_taken(branch);

		if (transfer == TRANSFER_CALL || transfer == TRANSFER_INTERRUPT)
			depth++;
		else if (transfer == TRANSFER_RETURN && depth)
			depth--;
		else if (transfer == TRANSFER_RETURN)
			begin_span(timeline, branch->edge->to, NULL, tick);
	}
	/* They were found innermost first. */
	for (size_t i = 0, count = timeline->open.count; i < count; i++)
		timeline->events.at[start + i].site = timeline->open.at[count - 1 - i];
	for (size_t i = 0; i < timeline->open.count; i++)
		timeline->open.at[i] = timeline->events.at[start + i].site;
}

/* With the returns hidden, a call shows that whatever its caller had called is over. */
static void return_to_caller(struct timeline *timeline, struct site *caller, uint64_t tick)
{
	size_t depth = timeline->open.count;

	while (depth && !in_same_function(timeline->open.at[depth - 1], caller))
		depth--;
	end_spans_above(timeline, depth, tick);
	if (!depth)
		begin_span(timeline, caller, NULL, tick);
}

static void follow_branch(struct timeline *timeline, const struct branch *branch, bool has_returns,
			  uint64_t tick)
{
	enum transfer transfer = transfer_if_taken(branch);

	if (transfer == TRANSFER_JUMP)
		return;
	if (!has_returns && transfer != TRANSFER_RETURN)
		return_to_caller(timeline, branch->edge->from, tick);
	if (timeline->open.count && (transfer == TRANSFER_RETURN || transfer == TRANSFER_TAIL_JUMP))
		end_spans_above(timeline, timeline->open.count - 1, tick);
	if (transfer != TRANSFER_RETURN)
		begin_span(timeline, branch->edge->to, branch, tick);
}

/* Adds the spans of branches with no gap between them, from @tick on. Returns where they end. */
static uint64_t follow_stretch(struct timeline *timeline, const struct branch *first,
			       const struct branch *end, bool has_returns, uint64_t tick)
{
	begin_running(timeline, first, end, tick);
	for (const struct branch *branch = first; branch < end; branch++) {
		bool is_measured = branch->flags & BRANCH_HAS_CYCLES && branch != first;

		/* What came before the first one is not in the record. */
		tick += is_measured ? branch->cycles : CYCLES_IF_UNMEASURED;
		follow_branch(timeline, branch, has_returns, tick);
	}
	tick += CYCLES_IF_UNMEASURED;
	end_spans_above(timeline, 0, tick);
	return tick;
}

/* Leaves the events' times in cycles from the record's start, and returns its length. */
static uint64_t find_spans(struct timeline *timeline, const struct sample *sample)
{
	const struct branch *first = sample->branches, *end = first + sample->count;
	uint64_t tick = 0;

	timeline->events.count = 0;
	while (first < end && first->flags & BRANCH_UNVERIFIED)
		first++;
	while (first < end) {
		const struct branch *next = first + 1;

		while (next < end && !(next->flags & BRANCH_AFTER_GAP))
			next++;
		tick = follow_stretch(timeline, first, next, capture_has_returns(sample->capture),
				      tick);
		first = next;
	}
	return tick;
}

static struct timeline_thread *find_thread(struct timeline *timeline, const struct sample *sample)
{
	bool has_task = sample->flags & SAMPLE_HAS_TASK;
	uint32_t pid = has_task ? sample->pid : 0, tid = has_task ? sample->tid : 0;

	/* Each CPU has an idle task of its own, all with the id 0. */
	if (!tid && sample->flags & SAMPLE_HAS_CPU)
		tid = INT32_MAX - (sample->cpu & UINT16_MAX);

	struct timeline_thread *thread = map_get(&timeline->threads, pid, tid);

	timeline->is_renamed = !thread || strcmp(thread->comm, sample->comm) != 0;
	if (!thread) {
		thread = arena_alloc(&timeline->memory, sizeof(*thread));
		*thread = (struct timeline_thread){ .pid = pid, .tid = tid };
		map_put(&timeline->threads, pid, tid, thread);
	}
	memcpy(thread->comm, sample->comm, COMM_SIZE);
	return thread;
}

void timeline_place(struct timeline *timeline, const struct sample *sample)
{
	struct timeline_thread *thread = find_thread(timeline, sample);
	uint64_t length = find_spans(timeline, sample), time_ns = sample->time_ns;

	if (!(sample->flags & SAMPLE_HAS_TIME)) {
		timeline->untimed++;
		time_ns = timeline->next_untimed_ns += length + UNTIMED_GAP_NS;
	}

	uint64_t room = time_ns >= thread->last_ns ? time_ns - thread->last_ns : time_ns;
	double scale = length > room ? (double)room / (double)length : 1;

	vec_for_each(event, &timeline->events)
		event->time_ns = time_ns - (uint64_t)((double)(length - event->time_ns) * scale);
	timeline->thread = thread;
	timeline->time_ns = thread->last_ns = time_ns;
}

void timeline_free(struct timeline *timeline)
{
	vec_free(&timeline->events);
	vec_free(&timeline->open);
	map_free(&timeline->threads);
	arena_free(&timeline->memory);
}
