// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/syscalls/hit_log.h"

#include <string.h>

enum {
	MOST_TASKS_WITH_HITS = 256
};

void hit_log_clear(struct hit_log *log)
{
	map_for_each(slot, &log->by_tid) {
		vec_free((struct breakpoint_hits *)slot->value);
		free(slot->value);
	}
	map_free(&log->by_tid);
}

static struct breakpoint_hits *hits_of(struct hit_log *log, uint32_t tid)
{
	struct breakpoint_hits *hits = map_get(&log->by_tid, tid, 0);

	if (hits)
		return hits;
	if (log->by_tid.count == MOST_TASKS_WITH_HITS)
		hit_log_clear(log);
	map_put(&log->by_tid, tid, 0, hits = xcalloc(1, sizeof(*hits)));
	return hits;
}

void hit_log_add(struct hit_log *log, const struct hit_report *report)
{
	struct breakpoint_hits *hits = hits_of(log, report->tid);
	struct breakpoint_hit hit = { .addr = report->addr,
				      .memory = report->memory,
				      .has_memory = report->has_memory,
				      .link = report->link,
				      .caller_count =
					      MIN(MAX(report->frames, 1) - 1U, MOST_CALLERS) };

	if (!report->index)
		hits->count = 0;
	if (report->index != hits->count)
		return;
	memcpy(hit.saved, report->saved, sizeof(hit.saved));
	memcpy(hit.callers, report->stack + 1, hit.caller_count * sizeof(hit.callers[0]));
	vec_push(hits, hit);
}

static bool is_like_the_last(const struct breakpoint_hits *hits, size_t at)
{
	return at && at < hits->count && hits->at[at].addr == hits->at[at - 1].addr &&
	       !memcmp(hits->at[at].saved, hits->at[at - 1].saved,
		       arch_native()->register_count * sizeof(hits->at->saved[0]));
}

/* A step past a breakpoint meets it again if an interrupt or a fault comes first. That is rare, so
 * three in a row are the rounds of a loop that keeps its state in memory. */
static void drop_echoes(struct breakpoint_hits *hits)
{
	size_t kept = 0;

	for (size_t first = 0, end; first < hits->count; first = end) {
		for (end = first + 1; is_like_the_last(hits, end);)
			end++;

		size_t count = end - first == 2 ? 1 : end - first;

		memmove(hits->at + kept, hits->at + first, count * sizeof(*hits->at));
		kept += count;
	}
	hits->count = kept;
}

struct breakpoint_hits hit_log_take(struct hit_log *log, uint32_t tid, uint32_t count)
{
	struct breakpoint_hits *kept = map_remove(&log->by_tid, tid, 0), hits = { 0 };

	if (kept)
		hits = *kept;
	free(kept);
	hits.count = hits.count > count ? 0 : hits.count;
	hits.is_cut_short = hits.count < count;
	if (STEPS_PAST_BREAKPOINTS)
		drop_echoes(&hits);
	return hits;
}

static struct breakpoint_plan plan_of(const struct breakpoint_request *request)
{
	const struct operand *memory = &request->memory;
	const struct arch *arch = arch_native();
	bool is_readable = memory->kind == OPERAND_MEMORY && !memory->is_per_cpu &&
			   (!memory->scale || memory->index_bytes == sizeof(uint64_t));

	return (struct breakpoint_plan){ request->addr,
					 memory->number,
					 saved_register_word(arch, memory->reg),
					 saved_register_word(arch, memory->index),
					 memory->scale,
					 is_readable ? memory->bytes : 0 };
}

void breakpoint_plans_fill(struct breakpoint_plan plans[BREAKPOINT_COUNT],
			   const struct breakpoint_set *set)
{
	for (size_t i = 0; i < BREAKPOINT_COUNT; i++)
		plans[i] = i < set->count ? plan_of(&set->at[i]) : (struct breakpoint_plan){ 0 };
}
