// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/file/perf/own.h"

#include "base/text.h"
#include "model/branch_filter.h"

struct note {
	const char *rest;
};

/* Values are hexadecimal numbers and words, with one space after each. The last may hold spaces. */
static uint64_t take_number(struct note *note)
{
	char *end;
	uint64_t number = strtoull(note->rest, &end, 16);

	note->rest = end + (*end == ' ');
	return number;
}

static bool takes_word(struct note *note, const char *word)
{
	bool found = text_starts(note->rest, word) && note->rest[strlen(word)] == ' ';

	note->rest += found ? strlen(word) + 1 : 0;
	return found;
}

static enum origin take_origin(struct note *note)
{
	for (enum origin origin = 0; origin <= ORIGIN_PROBES; origin++)
		if (takes_word(note, origin_name(origin)))
			return origin;
	return ORIGIN_LBR;
}

static void read_header(struct own_file *own, const struct reading *reading, struct note *note)
{
	struct capture *capture = reading->capture;

	own->is_ours = true;
	machine_expect_symbols(reading->machine);
	own->version = (unsigned int)take_number(note);
	capture->origin = take_origin(note);
	capture->can.depth = (unsigned int)take_number(note);
	capture->can.has_tsx = take_number(note);
	own->has_indirect_sites = take_number(note);
	capture->wall_clock_offset_ns = (int64_t)take_number(note);
	capture->event =
		*note->rest ? catalog_text(machine_catalog(reading->machine), note->rest) : NULL;
}

static bool take_target_kind(struct note *note, struct target *target)
{
	for (enum mechanism via = 0; via < MECHANISM_COUNT; via++) {
		if (takes_word(note, mechanism_name(via))) {
			target->via = via;
			return true;
		}
	}
	return false;
}

static void read_target(struct own_file *own, const struct reading *reading, struct note *note)
{
	struct target target = { 0 };
	bool is_known = take_target_kind(note, &target);

	target.start = take_number(note);
	target.end = take_number(note);
	target.offset = take_number(note);
	target.result.kind = (enum value_kind)(take_number(note) % (VALUE_POINTER + 1));
	target.result.bytes = (unsigned int)take_number(note);
	target.name = note->rest;
	if (is_known) {
		target.via = mechanism_named(mechanism_name(target.via), target.name);
		target.kind = mechanism_kind(target.via);
	}
	if (target.kind == TARGET_ENTRY && target.offset)
		target.kind = TARGET_INSTRUCTION;
	reading->capture->lacks_indirect_sites |= target.start && !own->has_indirect_sites;
	if (own->targets.count < NO_TARGET)
		vec_push(&own->targets,
			 is_known ? catalog_target(machine_catalog(reading->machine), &target)
				  : NULL);
}

static void read_note(struct own_file *own, const struct reading *reading, struct note note,
		      uint32_t pid)
{
	if (takes_word(&note, "format")) {
		read_header(own, reading, &note);
	} else if (takes_word(&note, "target")) {
		read_target(own, reading, &note);
	} else if (takes_word(&note, "symbol")) {
		uint64_t addr = take_number(&note), size = take_number(&note);

		machine_add_symbol(reading->machine, pid, note.rest, addr, size);
	} else if (takes_word(&note, "begin")) {
		own->has_beginning = true;
	} else if (takes_word(&note, "end")) {
		own->has_end = true;
		own->was_incomplete = !take_number(&note);
	} else if (takes_word(&note, "counts")) {
		reading->totals->missed += take_number(&note);
		reading->totals->thinned += take_number(&note);
		reading->totals->untrusted += take_number(&note);
	}
}

static void read_code(const struct reading *reading, struct cursor in, uint32_t pid)
{
	uint64_t addr = cursor_u64(&in);
	uint16_t old_size = cursor_u16(&in), size = cursor_u16(&in);
	const void *bytes = cursor_take(&in, size);

	if (bytes && !old_size)
		machine_add_code(reading->machine, pid, addr, bytes, size);
}

void own_learn(struct own_file *own, const struct reading *reading,
	       const struct perf_event_header *record, uint32_t pid)
{
	struct cursor in = cursor_over(record + 1, record->size - sizeof(*record));

	if (record->type == PERF_RECORD_TEXT_POKE && own->is_ours)
		read_code(reading, in, pid);
	if (record->type != PERF_RECORD_KSYMBOL || cursor_u64(&in) != 0)
		return;
	cursor_u64(&in); /* size, type and flags */

	const char *name = cursor_string(&in);

	if (text_starts(name, NOTE_PREFIX))
		read_note(own, reading, (struct note){ name + strlen(NOTE_PREFIX) }, pid);
}

void own_finish(const struct own_file *own, const struct reading *reading, bool lacks_ending)
{
	if (own->is_ours && !own->has_end && (own->has_beginning || lacks_ending))
		reading_is_unfinished(reading);
	else if (own->was_incomplete)
		reading_was_incomplete(reading);
}

static void read_argument(struct cursor *raw, struct argument *argument)
{
	struct own_argument stored = { 0 };
	const void *bytes = cursor_take(raw, sizeof(stored));

	if (bytes)
		memcpy(&stored, bytes, sizeof(stored));

	const char *name = cursor_string(raw), *text = cursor_string(raw);

	*argument = (struct argument){ name,
				       { stored.kind, stored.bytes },
				       stored.value,
				       stored.text == TEXT_ENUMERATOR ? text : NULL,
				       stored.text >= TEXT_STRING ? text : NULL,
				       stored.text == TEXT_CUT_STRING };
}

static void read_flags(const struct own_hit *hit, struct sample *sample)
{
	static const struct flag_pair pairs[] = HIT_FLAGS;

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		sample->flags = hit->flags & pairs[i].in_file ? sample->flags | pairs[i].in_sample
							      : sample->flags & ~pairs[i].in_sample;
	/* Under another filter, telling the tracer's entries apart took a trial on that machine. */
	if (hit->flags & HIT_IS_UNCLEANED && sample->target &&
	    branch_filter_keeps_all(sample->capture->can.filter))
		sample->flags |= SAMPLE_IS_SNAPSHOT;
	sample->unproven = hit->unverified;
	for (size_t i = 0;
	     !(sample->flags & SAMPLE_IS_SNAPSHOT) && i < MIN(sample->count, hit->unverified); i++)
		sample->branches[i].flags |= BRANCH_UNVERIFIED;
	for (size_t i = 0; hit->gaps && i < MIN(sample->count, 64); i++)
		if (hit->gaps >> i & 1)
			sample->branches[i].flags |= BRANCH_AFTER_GAP;
}

static bool read_hit(struct own_file *own, struct cursor *raw, struct sample *sample)
{
	const void *bytes = cursor_take(raw, sizeof(struct own_hit));
	struct own_hit hit;

	if (!bytes)
		return false;
	memcpy(&hit, bytes, sizeof(hit));
	sample->target = hit.target < own->targets.count ? own->targets.at[hit.target] : NULL;
	sample->retval = hit.retval;
	sample->delivered = hit.delivered;
	for (size_t i = 0; i < REMOVAL_COUNT; i++)
		sample->removed[i] = hit.removed[i];
	read_flags(&hit, sample);
	sample->arguments = hit.flags & HIT_HAS_ARGUMENTS ? own->arguments : NULL;
	sample->argument_count = MIN(hit.argument_count, MAX_ARGUMENTS);
	for (size_t i = 0; i < sample->argument_count; i++)
		read_argument(raw, &own->arguments[i]);
	return !raw->has_overrun &&
	       (sample->target || (hit.target == NO_TARGET &&
				   !(hit.flags & (HIT_HAS_RETVAL | HIT_IS_INDIRECT_SITE))));
}

static struct branch branch_of(const struct own_step *step)
{
	return (struct branch){
		step->from, step->to,
		.flags = (uint16_t)((step->flags & STEP_NOT_TAKEN ? BRANCH_NOT_TAKEN : 0) |
				    (step->flags & STEP_AFTER_GAP ? BRANCH_AFTER_GAP : 0)),
		.entries = 1, .type = step->type < BRANCH_TYPE_COUNT ? step->type : BRANCH_UNKNOWN
	};
}

/* False if the part is damaged, or does not go on from the one before. */
static bool read_path_part(struct own_file *own, struct cursor *raw, uint64_t *skipped)
{
	uint32_t before = cursor_u32(raw), count = cursor_u32(raw), after = cursor_u32(raw);
	const struct own_step *steps = cursor_take(raw, (size_t)count * sizeof(*steps));

	if (!steps || raw->has_overrun)
		return false;
	if (!before) {
		*skipped += own->steps_to_come != 0;
		own->path.count = 0;
	} else if (before != own->path.count || (uint64_t)count + after != own->steps_to_come) {
		return false;
	}
	for (size_t i = 0; i < count; i++)
		vec_push(&own->path, branch_of(&steps[i]));
	own->steps_to_come = after;
	return true;
}

bool own_read_hit(struct own_file *own, struct cursor raw, struct sample *sample, uint64_t *skipped)
{
	bool has_path = sample->capture->origin == ORIGIN_PROBES;

	if (!read_hit(own, &raw, sample) || (has_path && !read_path_part(own, &raw, skipped))) {
		own->path.count = own->steps_to_come = 0;
		++*skipped;
		return false;
	}
	if (has_path) {
		sample->branches = own->path.at;
		sample->count = sample->delivered = own->path.count;
	}
	return !own->steps_to_come;
}

void own_free(struct own_file *own)
{
	vec_free(&own->path);
	vec_free(&own->targets);
}
