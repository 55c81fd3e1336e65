// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/path/call.h"

#include "analysis/fold.h"
#include "analysis/untrue.h"
#include "code/listing.h"
#include "model/branch_filter.h"
#include "model/capture.h"
#include "symbol/machine.h"

static void add_mark(struct call *call, enum call_event_kind kind)
{
	vec_push(&call->events, (struct call_event){ .kind = kind });
}

static void add_branch(struct call *call, enum branch_type type, uint64_t from, uint64_t to)
{
	vec_push(&call->events, (struct call_event){ EVENT_BRANCH, type, from, to, NULL, NULL });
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

	add_mark(call, EVENT_GAP);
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

/* The code ran straight as far as @step, and then nothing is known. */
static void break_after(struct call *call, const struct branch *step)
{
	uint64_t reached = step->type == BRANCH_CALL ? step->from : step->to;

	if (step->type != BRANCH_IND_CALL)
		vec_push(&call->events,
			 (struct call_event){ .kind = EVENT_PROBE, .from = reached });
	add_mark(call, EVENT_GAP);
}

/* Only the path can say whom such a call reached. One back into the function would read as the
 * start of another run. */
static void add_indirect_call(struct call *call, const struct branch *step, struct machine *machine)
{
	struct insn insn;

	if (step->to == call->function ||
	    !code_insn_at(machine, site_code(step->edge->from, step->from), &insn))
		return;
	add_branch(call, step->type, step->from, step->to);
	add_branch(call, BRANCH_RET, 0, step->from + insn.size);
}

/* A saved path has the function's own branches, and nothing of its callees. */
static void add_path(struct call *call, const struct sample *sample)
{
	for (size_t i = 0; i < sample->count; i++) {
		const struct branch *step = &sample->branches[i];

		if (step->flags & BRANCH_AFTER_GAP)
			add_branch(call, BRANCH_UNCOND, 0, step->from);
		else if (!i)
			add_branch(call, BRANCH_CALL, 0, sample->target->start);
		if (step->type == BRANCH_IND_CALL)
			add_indirect_call(call, step, sample->machine);
		else if (step->type != BRANCH_CALL && !(step->flags & BRANCH_NOT_TAKEN))
			add_branch(call, step->type, step->from, step->to);
		if (i + 1 == sample->count || step[1].flags & BRANCH_AFTER_GAP)
			break_after(call, step);
	}
}

/* What the cleaning has to know of the probe that took a snapshot. */
static struct target probe_of(struct machine *machine, const struct log_entry *entry)
{
	const struct symbol *symbol = machine_site(machine, 0, entry->addr)->symbol;
	bool is_exit = entry->kind == LOG_EXIT;

	return (struct target){ .name = symbol ? symbol->name : "",
				.kind = is_exit ? TARGET_EXIT : TARGET_ENTRY,
				.via = is_exit ? VIA_KRETPROBE_MULTI : VIA_KPROBE_MULTI,
				.start = entry->addr,
				.end = entry->addr + (symbol ? symbol->size : 0) };
}

static void add_snapshot(struct call *call, const struct log_entry *entry, const struct sample *hit,
			 struct cleaner *cleaner)
{
	if (!entry->snapshot_size) {
		add_mark(call, EVENT_GAP);
		return;
	}

	struct target probe = probe_of(hit->machine, entry);
	struct sample snapshot = { hit->capture,
				   hit->machine,
				   &probe,
				   SAMPLE_IS_SNAPSHOT,
				   .pid = hit->pid,
				   .branches = entry->snapshot,
				   .count = entry->snapshot_size,
				   .delivered = entry->snapshot_size };

	clean_sample(cleaner, &snapshot);
	classify_sample(&snapshot);
	remove_foreign_entries(&snapshot);
	fold_sample(&snapshot);
	add_fragment(call, &snapshot);
}

struct call *call_add_callee(struct call *caller, uint64_t function, uint64_t returns_to)
{
	struct call *call = xcalloc(1, sizeof(*call));

	*call = (struct call){ .function = function, .returns_to = returns_to, .caller = caller };
	vec_push(&caller->events, (struct call_event){ .kind = EVENT_CALL, .call = call });
	return call;
}

/* Returns the call that is running after @entry. */
static struct call *add_entry(struct call *open, const struct log_entry *entry,
			      const struct sample *hit, struct cleaner *cleaner)
{
	if (entry->follows_loss)
		add_mark(open, EVENT_LOSS);
	add_snapshot(open, entry, hit, cleaner);
	if (entry->kind == LOG_ENTRY)
		return call_add_callee(open, entry->addr, entry->value);
	if (entry->kind == LOG_PROBE) {
		vec_push(&open->events, (struct call_event){ .kind = EVENT_PROBE,
							     .from = entry->addr,
							     .to = entry->value });
		return open;
	}
	open->result = entry->value;
	return open->caller ? open->caller : open;
}

struct call *call_from_hit(const struct sample *hit, struct cleaner *cleaner)
{
	const struct call_log *log = hit->log;
	struct call *call = xcalloc(1, sizeof(*call)), *open = call;

	call->function = hit->target->start;
	for (size_t i = 0; log && i < log->count; i++)
		open = add_entry(open, &log->entries[i], hit, cleaner);
	if (log && log->ends_in_loss)
		add_mark(call, EVENT_LOSS);
	add_fragment(call, hit);
	if (!log && hit->capture->origin == ORIGIN_PROBES)
		add_path(call, hit);
	call->result = log ? log->result : (uint64_t)hit->retval;
	/* A recording knows where a breakpoint was, but not where a probe left the code. */
	if (!log && !hit->left_at && hit->target->via == VIA_RETURN_BREAKPOINT)
		add_branch(call, BRANCH_RET, hit->ip, 0);
	return call;
}

/* These recurse, as deep as the probes follow calls. */

uint64_t call_hash(const struct call *call)
{
	uint64_t hash =
		hash_pair(call->function, is_telling_result(call->result) ? call->result : 2);

	vec_for_each(event, &call->events) {
		hash = hash_pair(hash_pair(hash + event->kind, event->from), event->to);
		if (event->values && event->values->knows_choice)
			hash = hash_pair(hash, event->values->chose_from);
		if (event->call)
			hash = hash_pair(hash + event->call->returns_to, call_hash(event->call));
	}
	return hash;
}

uint64_t call_hash_of_values(const struct call *call)
{
	uint64_t hash = 0;

	vec_for_each(event, &call->events) {
		const struct probe_values *values = event->values;

		for (unsigned int reg = 0; values && reg < MOST_REGISTERS; reg++)
			hash = hash_pair(hash,
					 values->known >> reg & 1 ? values->registers[reg] : 0);
		if (values && values->has_memory)
			hash = hash_pair(hash, values->memory);
		if (event->call)
			hash = hash_pair(hash, call_hash_of_values(event->call));
	}
	return hash;
}

struct call *call_copy(const struct call *call)
{
	struct call *copy = xcalloc(1, sizeof(*copy));

	*copy = (struct call){ call->function, call->returns_to, call->result,
			       .error_number = call->error_number };
	vec_for_each(event, &call->events) {
		vec_push(&copy->events, *event);

		struct call_event *twin = &copy->events.at[copy->events.count - 1];

		if (event->call)
			twin->call = call_copy(event->call);
		if (event->values) {
			twin->values = xcalloc(1, sizeof(*twin->values));
			*twin->values = *event->values;
		}
	}
	return copy;
}

void call_free(struct call *call)
{
	if (!call)
		return;
	vec_for_each(event, &call->events) {
		call_free(event->call);
		free(event->values);
	}
	vec_free(&call->events);
	free(call);
}
