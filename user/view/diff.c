// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/diff.h"

#include <inttypes.h>

#include "view/branch.h"
#include "view/location.h"

static const char *const kind_names[] = { "appeared", "vanished", "share", "mispredicts",
					  "cycles" };

static size_t shown_of(const struct changes *changes, size_t limit)
{
	return limit ? MIN(limit, changes->count) : changes->count;
}

static void write_ends(struct pen pen, struct frame from, struct frame to)
{
	struct location_text text;

	location_format(&text, from.site, from.addr);
	write_text(pen.out, text.text);
	pen_write(pen, COLOR_ASIDE, " -> ");
	location_format(&text, to.site, to.addr);
	write_text(pen.out, text.text);
}

static void write_subject(struct pen pen, const struct subject *subject)
{
	enum {
		SUBJECT_COLUMN = 42
	};

	if (subject->branch_count)
		write_text(pen.out, "path");
	else
		write_ends(pen, subject->from, subject->to);
	if (subject->target) {
		pen_write(pen, COLOR_ASIDE, subject->branch_count ? " to " : "  at ");
		pen_write_untrusted(pen, COLOR_TARGET, subject->target->name);
	}
	write_char(pen.out, '\n');
	for (uint32_t i = 0; i < subject->branch_count; i++) {
		write_spaces(pen.out, SUBJECT_COLUMN);
		write_ends(pen, branch_from(&subject->branches[i]),
			   branch_to(&subject->branches[i]));
		write_char(pen.out, '\n');
	}
}

void write_changes(struct pen pen, const struct changes *changes, size_t limit)
{
	size_t shown = shown_of(changes, limit);

	write_format(pen.out,
		     "%" PRIu64 " and %" PRIu64 " samples, %" PRIu64 " branches and paths: ",
		     changes->samples[OLD], changes->samples[NEW], changes->compared);
	if (!changes->count) {
		write_text(pen.out, "no change beyond sampling noise\n");
		return;
	}
	write_format(pen.out, "%zu change%s\n%-11s %9s %9s %7s  %s\n", changes->count,
		     changes->count == 1 ? "" : "s", "CHANGE", "OLD", "NEW", "SCORE", "WHAT");
	for (const struct change *change = changes->at; change < changes->at + shown; change++) {
		write_format(pen.out, "%-11s ", kind_names[change->kind]);
		for (enum side side = OLD; side <= NEW; side++) {
			if (change->kind == CHANGE_CYCLES)
				write_format(pen.out, "%9.1f ", change->values[side]);
			else
				write_format(pen.out, "%8.2f%% ", 100 * change->values[side]);
		}
		write_format(pen.out, "%7.1f  ", change->score);
		write_subject(pen, &change->subject);
	}
	if (shown < changes->count)
		write_format(pen.out, "%zu more; --limit 0 shows all\n", changes->count - shown);
}

static void json_side(struct json *json, const char *key, const struct change *change,
		      enum side side)
{
	json_open_object(json, key);
	json_unsigned(json, "count", change->counts[side]);
	json_real(json, "value", change->values[side]);
	json_close_object(json);
}

static void json_change(struct json *json, const struct change *change)
{
	const struct subject *subject = &change->subject;

	json_open_object(json, NULL);
	json_string(json, "change", kind_names[change->kind]);
	json_string(json, "of", subject->branch_count ? "path" : "branch");
	json_string(json, "target", subject->target ? subject->target->name : NULL);
	if (subject->branch_count) {
		json_branches(json, "branches", subject->branches, subject->branch_count);
	} else {
		json_location(json, "from", subject->from.site, subject->from.addr);
		json_location(json, "to", subject->to.site, subject->to.addr);
	}
	json_side(json, "old", change, OLD);
	json_side(json, "new", change, NEW);
	json_real(json, "score", change->score);
	json_close_object(json);
}

void json_changes(struct writer *out, const struct changes *changes, size_t limit)
{
	struct json json = { .out = out };

	json_open_object(&json, NULL);
	json_unsigned(&json, "schema", 1);
	json_unsigned(&json, "old_samples", changes->samples[OLD]);
	json_unsigned(&json, "new_samples", changes->samples[NEW]);
	json_unsigned(&json, "compared", changes->compared);
	json_unsigned(&json, "rows_left_out", changes->count - shown_of(changes, limit));
	json_open_array(&json, "rows");
	for (size_t i = 0; i < shown_of(changes, limit); i++)
		json_change(&json, &changes->at[i]);
	json_close_array(&json);
	json_close_object(&json);
	json_end_line(&json);
}
