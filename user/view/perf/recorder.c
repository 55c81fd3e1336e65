// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/perf/recorder.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "decode/perf/additions.h"
#include "decode/perf_entry.h"
#include "symbol/machine.h"
#include "view/perf/context.h"

/* A busy target changes its mechanism during the run, and one in a module its address. */
struct noted_target {
	const struct target *target;
	enum mechanism via;
	uint64_t start;
};

struct recorder {
	struct recorder_options options;
	struct perf_event_attr attr;
	struct perf_context context;
	VEC(struct noted_target) targets;
	bool has_paths; /* of --source probes */
	struct totals reported;
};

static struct perf_event_attr describe_event(const struct capture *capture)
{
	bool has_entries = capture->origin != ORIGIN_CALLCHAIN;
	uint64_t filter = capture->origin == ORIGIN_PROBES
				  ? PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL
				  : capture->can.filter;

	return (struct perf_event_attr){
		.type = PERF_TYPE_HARDWARE,
		.size = PERF_ATTR_SIZE_VER5, /* no more than we use, for the sake of old readers */
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
			       PERF_SAMPLE_RAW | (has_entries ? PERF_SAMPLE_BRANCH_STACK : 0),
		.branch_sample_type = has_entries ? filter | PERF_SAMPLE_BRANCH_TYPE_SAVE : 0,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.sample_id_all = 1,
	};
}

struct recorder *recorder_new(struct recorder_options options, const struct capture *capture,
			      struct machine *machine)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	struct perf_file_options file = { options.fd,
					  options.is_pipe,
					  options.is_compressed,
					  &recorder->attr,
					  capture->host ? capture->host : "",
					  capture->kernel ? capture->kernel : "",
					  arch_get(machine_arch(machine))->name,
					  options.is_in_a_hurry };

	recorder->options = options;
	recorder->has_paths = capture->origin == ORIGIN_PROBES;
	recorder->attr = describe_event(capture);
	recorder->context.file = perf_file_new(&file);
	context_note(&recorder->context, "format %x %s %x %x %x %" PRIx64 " %s",
		     recorder->has_paths ? OWN_VERSION_WITH_PATHS : OWN_VERSION,
		     origin_name(capture->origin), capture->can.depth, capture->can.has_tsx,
		     options.has_indirect_sites, (uint64_t)capture->wall_clock_offset_ns,
		     capture->event ? capture->event : "");
	context_note(&recorder->context, "begin 0");
	context_describe_kernel(&recorder->context, machine);
	perf_file_flush(recorder->context.file);
	return recorder;
}

/* Targets are numbered in the order of their notes. */
static uint16_t number_of(struct recorder *recorder, const struct target *target)
{
	if (!target)
		return NO_TARGET;
	for (size_t i = 0; i < recorder->targets.count; i++)
		if (recorder->targets.at[i].target == target &&
		    recorder->targets.at[i].via == target->via &&
		    recorder->targets.at[i].start == target->start)
			return (uint16_t)i;
	vec_push(&recorder->targets, (struct noted_target){ target, target->via, target->start });
	context_note(&recorder->context, "target %s %" PRIx64 " %" PRIx64 " %" PRIx64 " %x %x %s",
		     mechanism_name(target->via), target->start, target->end, target->offset,
		     target->result.kind, target->result.bytes, target->name);
	return (uint16_t)(recorder->targets.count - 1);
}

static struct own_hit describe_hit(struct recorder *recorder, const struct sample *sample)
{
	static const struct flag_pair pairs[] = HIT_FLAGS;
	struct own_hit hit = { .retval = sample->retval,
			       .target = number_of(recorder, sample->target),
			       .delivered = (uint16_t)sample->delivered,
			       .argument_count = (uint8_t)sample->argument_count };
	unsigned int flags = sample->arguments ? HIT_HAS_ARGUMENTS : 0;

	if (recorder->options.is_uncleaned && sample->flags & SAMPLE_IS_SNAPSHOT)
		flags |= HIT_IS_UNCLEANED;
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		flags |= sample->flags & pairs[i].in_sample ? pairs[i].in_file : 0;
	hit.flags = (uint16_t)flags;
	hit.unverified = flags & HIT_IS_UNCLEANED ? sample->unproven : 0;
	while (hit.unverified < MIN(sample->count, UINT8_MAX) &&
	       sample->branches[hit.unverified].flags & BRANCH_UNVERIFIED)
		hit.unverified++;
	for (size_t i = 0; i < REMOVAL_COUNT; i++)
		hit.removed[i] = (uint8_t)sample->removed[i];
	for (size_t i = 0; !recorder->has_paths && i < MIN(sample->count, 64); i++)
		hit.gaps |= (uint64_t)((sample->branches[i].flags & BRANCH_AFTER_GAP) != 0) << i;
	return hit;
}

static void add_argument(struct bytes *record, const struct argument *argument)
{
	struct own_argument stored = { argument->value, (uint8_t)argument->type.kind,
				       (uint8_t)argument->type.bytes, TEXT_NONE };
	const char *text = argument->string ? argument->string : argument->enumerator;

	if (text)
		stored.text = !argument->string	     ? TEXT_ENUMERATOR
			      : argument->may_be_cut ? TEXT_CUT_STRING
						     : TEXT_STRING;
	bytes_add(record, &stored, sizeof(stored));
	bytes_add_text(record, argument->name, 1);
	bytes_add_text(record, text ? text : "", 1);
}

static void add_steps(struct bytes *record, const struct sample *sample,
		      const struct own_path_part *part)
{
	bytes_add(record, part, sizeof(*part));
	for (size_t i = 0; i < part->count; i++) {
		const struct branch *branch = &sample->branches[part->before + i];
		struct own_step step = {
			branch->from, branch->to, branch->type,
			(uint8_t)((branch->flags & BRANCH_NOT_TAKEN ? STEP_NOT_TAKEN : 0) |
				  (branch->flags & BRANCH_AFTER_GAP ? STEP_AFTER_GAP : 0))
		};

		bytes_add(record, &step, sizeof(step));
	}
}

static void add_raw(struct bytes *record, const struct own_hit *hit, const struct sample *sample,
		    const struct own_path_part *part)
{
	size_t start = record->count;

	bytes_add_u32(record, 0);
	bytes_add(record, hit, sizeof(*hit));
	for (size_t i = 0; i < sample->argument_count; i++)
		add_argument(record, &sample->arguments[i]);
	if (part)
		add_steps(record, sample, part);
	bytes_add(record, &(uint64_t){ 0 }, -(record->count - start) % sizeof(uint64_t));

	uint32_t size = (uint32_t)(record->count - start - sizeof(size));

	memcpy(record->at + start, &size, sizeof(size));
}

static void add_stack(struct bytes *record, const struct sample *sample)
{
	size_t depth = sample->stack_depth;

	bytes_add_u64(record, depth ? depth + 1 : 0);
	if (depth)
		bytes_add_u64(record, (uint64_t)PERF_CONTEXT_KERNEL);
	for (size_t i = 0; i < depth; i++)
		bytes_add_u64(record, sample->stack[i].addr);
}

static void add_entries(struct bytes *record, const struct branch *branches, size_t count)
{
	bytes_add_u64(record, count);
	vec_reserve(record, record->count + count * PERF_ENTRY_SIZE);
	perf_entries_encode(record->at + record->count, branches, count);
	record->count += count * PERF_ENTRY_SIZE;
}

/* To perf, every entry is a branch that was taken. */
static void add_taken_steps(struct bytes *record, const struct sample *sample,
			    const struct own_path_part *part)
{
	struct branch taken[STEPS_PER_SAMPLE];
	size_t count = 0;

	for (size_t i = part->before; i < part->before + part->count; i++)
		if (!(sample->branches[i].flags & BRANCH_NOT_TAKEN))
			taken[count++] = sample->branches[i];
	add_entries(record, taken, count);
}

/* @part is NULL unless the sample has a path. */
static void write_sample(struct recorder *recorder, const struct sample *sample,
			 const struct own_hit *hit, const struct own_path_part *part)
{
	uint64_t ip =
		sample->ip || !sample->count ? sample->ip : sample->branches[sample->count - 1].to;
	bool has_task = sample->flags & SAMPLE_HAS_TASK;
	struct bytes *record = perf_file_begin(
		recorder->context.file, PERF_RECORD_SAMPLE,
		ip && !is_kernel_address(ip) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL);

	bytes_add_u64(record, ip);
	bytes_add_u32(record, has_task ? sample->pid : UINT32_MAX);
	bytes_add_u32(record, has_task ? sample->tid : UINT32_MAX);
	bytes_add_u64(record, sample->time_ns);
	bytes_add_u64(record, sample->cpu);
	bytes_add_u64(record, 1); /* the period */
	add_stack(record, sample);
	add_raw(record, hit, sample, part);
	if (part)
		add_taken_steps(record, sample, part);
	else if (recorder->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
		add_entries(record, sample->branches, sample->count);
	perf_file_end(recorder->context.file);
}

void recorder_add(struct recorder *recorder, const struct sample *sample)
{
	struct own_hit hit = describe_hit(recorder, sample);
	struct own_path_part part = { .after = (uint32_t)sample->count };

	context_describe(&recorder->context, sample);
	if (!recorder->has_paths) {
		write_sample(recorder, sample, &hit, NULL);
		return;
	}
	do {
		part.before += part.count;
		part.count = MIN(part.after, STEPS_PER_SAMPLE);
		part.after -= part.count;
		write_sample(recorder, sample, &hit, &part);
	} while (part.after);
}

int recorder_error(const struct recorder *recorder)
{
	return perf_file_error(recorder->context.file);
}

uint64_t recorder_size(const struct recorder *recorder)
{
	return perf_file_size(recorder->context.file);
}

int recorder_flush(struct recorder *recorder, const struct totals *totals)
{
	struct totals *old = &recorder->reported;

	if (totals->lost > old->lost)
		context_count_lost(&recorder->context, totals->lost - old->lost);
	if (totals->missed > old->missed || totals->thinned > old->thinned ||
	    totals->untrusted > old->untrusted)
		context_note(&recorder->context, "counts %" PRIx64 " %" PRIx64 " %" PRIx64,
			     totals->missed - old->missed, totals->thinned - old->thinned,
			     totals->untrusted - old->untrusted);
	*old = *totals;
	return perf_file_flush(recorder->context.file);
}

int recorder_finish(struct recorder *recorder, const struct totals *totals)
{
	recorder_flush(recorder, totals);
	context_note(&recorder->context, "end %x", totals_are_complete(totals));
	return perf_file_finish(recorder->context.file);
}

void recorder_free(struct recorder *recorder)
{
	perf_file_free(recorder->context.file);
	context_free(&recorder->context);
	vec_free(&recorder->targets);
	free(recorder);
}
