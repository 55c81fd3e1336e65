// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/why/call.h"

#include "model/branch_filter.h"
#include "model/capture.h"

static void add_mark(struct call *call, enum clue_kind kind)
{
	vec_push(&call->clues, (struct clue){ .kind = kind });
}

static void add_branch(struct call *call, enum branch_type type, uint64_t from, uint64_t to)
{
	vec_push(&call->clues, (struct clue){ CLUE_BRANCH, type, from, to, NULL });
}

/* The first of the branches that lead to the hit with nothing missing between them. Sets
 * *@resumed_at if it is known where the code came from before that. */
static size_t start_of_fragment(const struct sample *sample, uint64_t *resumed_at)
{
	size_t first = sample->count, entries = 0;

	while (first && !(sample->resumed_at && entries >= sample->entries_since_resuming)) {
		const struct branch *branch = &sample->branches[--first];

		entries += branch->entries;
		if (branch->flags & BRANCH_AFTER_GAP)
			break;
	}
	*resumed_at = entries == sample->entries_since_resuming ? sample->resumed_at : 0;
	/* A recording has no such note, but the gap that a function's own entry probe leaves is
	 * plain. */
	if (!*resumed_at && first && sample->branches[first - 1].to == sample->target->start)
		*resumed_at = sample->target->start;
	return first;
}

static void add_fragment(struct call *call, const struct sample *sample)
{
	uint64_t filter = sample->capture->can.filter, resumed_at;

	add_mark(call, CLUE_BREAK);
	if (!sample->delivered || sample->flags & SAMPLE_UNTRUSTED ||
	    !branch_filter_keeps_all(filter) || !(filter & PERF_SAMPLE_BRANCH_KERNEL))
		return;

	size_t first = start_of_fragment(sample, &resumed_at);

	if (resumed_at)
		add_branch(call, BRANCH_RET, 0, resumed_at);
	for (const struct branch *branch = sample->branches + first;
	     branch < sample->branches + sample->count; branch++)
		add_branch(call, branch->type, branch->from, branch->to);
	if (sample->target->kind == TARGET_EXIT && sample->left_at)
		add_branch(call, BRANCH_RET, sample->left_at, 0);
}

static void enter(struct call_builder *builder, const struct sample *sample)
{
	struct call *call = xcalloc(1, sizeof(*call)), *caller = builder->open;

	*call = (struct call){ .function = sample->event.addr,
			       .returns_to = sample->event.value,
			       .caller = caller };
	if (caller) {
		add_fragment(caller, sample);
		vec_push(&caller->clues, (struct clue){ .kind = CLUE_CALL, .call = call });
	} else {
		builder->root = call;
	}
	builder->open = call;
}

static const struct call *whole_call(struct call_builder *builder, const struct sample *sample)
{
	struct call *call = builder->root = xcalloc(1, sizeof(*call));

	call->function = sample->target->start;
	call->result = (uint64_t)sample->retval;
	add_fragment(call, sample);
	/* A recording knows where a breakpoint was, but not where a probe left the code. */
	if (!sample->left_at && sample->target->via == VIA_RETURN_BREAKPOINT)
		add_branch(call, BRANCH_RET, sample->ip, 0);
	return call;
}

const struct call *call_builder_add(struct call_builder *builder, const struct sample *sample)
{
	const struct call_event *event = &sample->event;
	struct call *open = builder->open;

	if (!open)
		call_builder_free(builder);
	if (event->kind == EVENT_NONE)
		return whole_call(builder, sample);
	if (open && event->follows_loss)
		add_mark(open, CLUE_LOSS);
	if (event->kind == EVENT_ENTRY) {
		enter(builder, sample);
	} else if (open && event->kind == EVENT_PROBE) {
		add_mark(open, CLUE_BREAK);
		vec_push(&open->clues, (struct clue){ .kind = CLUE_PROBE,
						      .from = event->addr,
						      .to = event->value });
	} else if (open) {
		add_fragment(open, sample);
		open->result = event->value;
		builder->open = event->is_last ? NULL : open->caller;
	}
	return event->is_last ? builder->root : NULL;
}

void call_builder_free(struct call_builder *builder)
{
	call_free(builder->root);
	*builder = (struct call_builder){ 0 };
}

/* These three recurse, as deep as the probes follow calls. */

uint64_t call_hash(const struct call *call)
{
	uint64_t hash =
		hash_pair(call->function, is_telling_result(call->result) ? call->result : 2);

	vec_for_each(clue, &call->clues) {
		hash = hash_pair(hash_pair(hash + clue->kind, clue->from), clue->to);
		if (clue->call)
			hash = hash_pair(hash + clue->call->returns_to, call_hash(clue->call));
	}
	return hash;
}

struct call *call_copy(const struct call *call)
{
	struct call *copy = xcalloc(1, sizeof(*copy));

	*copy = (struct call){ call->function, call->returns_to, call->result, { 0 }, NULL };
	vec_for_each(clue, &call->clues) {
		vec_push(&copy->clues, *clue);
		if (clue->call)
			copy->clues.at[copy->clues.count - 1].call = call_copy(clue->call);
	}
	return copy;
}

void call_free(struct call *call)
{
	if (!call)
		return;
	vec_for_each(clue, &call->clues)
		call_free(clue->call);
	vec_free(&call->clues);
	free(call);
}
