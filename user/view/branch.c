// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/branch.h"

#include <stdio.h>

#include "model/branch_filter.h"
#include "model/capture.h"
#include "view/location.h"

enum {
	WIDEST_COLUMN = 56, /* a longer name pushes only its own line out */
	DEEPEST_INDENT = 8,
};

struct columns {
	size_t from, to, type, cycles, rounds;
};

/* Padding is written only once something follows it, so no line ends in blanks. */
struct row {
	struct pen pen;
	size_t padding;
};

void json_branches(struct json *json, const char *key, const struct branch *branches, size_t count)
{
	json_open_array(json, key);
	for (size_t i = 0; i < count; i++) {
		json_open_object(json, NULL);
		json_branch_members(json, &branches[i]);
		json_close_object(json);
	}
	json_close_array(json);
}

void json_sample_branches(struct json *json, struct branch_style *style,
			  const struct sample *sample)
{
	struct stretch stretch = { sample, NULL, NULL };

	if (!style->annotator.instructions) {
		json_recurring_branches(json, "branches", &style->texts, sample);
		return;
	}
	json_open_array(json, "branches");
	for (size_t i = 0; i < sample->count; i++) {
		stretch.newer = &sample->branches[i];
		json_open_object(json, NULL);
		json_branch_members(json, stretch.newer);
		json_annotation(json, "instructions", &style->annotator, stretch);
		json_close_object(json);
		stretch.older = stretch.newer;
	}
	json_close_array(json);
	json_annotation(json, "last_instructions", &style->annotator,
			(struct stretch){ sample, stretch.older, NULL });
}

static size_t digits_of(unsigned int value)
{
	size_t digits = 1;

	for (; value >= 10; value /= 10)
		digits++;
	return digits;
}

static size_t indent_of(const struct outline_step *step)
{
	return 2 * (size_t)MIN(step->depth, DEEPEST_INDENT);
}

static size_t widened(size_t width, size_t indent, struct site *site, uint64_t addr)
{
	struct location_text location;

	location_format(&location, site, addr);
	return location.width > WIDEST_COLUMN ? width : MAX(width, indent + location.width);
}

static struct columns measure(const struct outline *outline)
{
	struct columns columns = { 0 };

	vec_for_each(step, outline) {
		const struct branch *branch = &step->branch;
		const char *type = branch_type_name(branch->type);

		if (step->rounds > 1)
			columns.rounds = MAX(columns.rounds, strlen("x") + digits_of(step->rounds));
		columns.from =
			widened(columns.from, indent_of(step), branch->edge->from, branch->from);
		columns.to = widened(columns.to, 0, branch->edge->to, branch->to);
		if (type)
			columns.type = MAX(columns.type, strlen(type));
		if (branch->flags & BRANCH_HAS_CYCLES)
			columns.cycles = MAX(columns.cycles, digits_of(branch->cycles));
	}
	return columns;
}

static void pad(struct row *row)
{
	write_spaces(row->pen.out, row->padding);
	row->padding = 0;
}

static void write_end(struct row *row, struct site *site, uint64_t addr, size_t width)
{
	struct location_text location;

	location_format(&location, site, addr);
	write_bytes(row->pen.out, location.text, location.length);
	row->padding = width - MIN(width, location.width);
}

static void write_type(struct row *row, const struct branch *branch, size_t width)
{
	const char *type = branch_type_name(branch->type);

	row->padding += 2;
	if (type) {
		pad(row);
		write_text(row->pen.out, type);
		width -= strlen(type);
	}
	row->padding += width;
}

static void write_cycles(struct row *row, const struct branch *branch, size_t width)
{
	const char *unit = branch->cycles == 1 ? " cycle" : " cycles";

	row->padding += 2 + width;
	if (!(branch->flags & BRANCH_HAS_CYCLES)) {
		row->padding += strlen(" cycles");
		return;
	}
	row->padding -= digits_of(branch->cycles);
	pad(row);
	write_unsigned(row->pen.out, branch->cycles);
	pen_write(row->pen, COLOR_ASIDE, unit);
	row->padding = strlen(" cycles") - strlen(unit);
}

static void write_mark(struct row *row, bool applies, enum color color, const char *text)
{
	if (!applies)
		return;
	row->padding += 2;
	pad(row);
	pen_write(row->pen, color, text);
}

static void write_marks(struct row *row, const struct branch *branch)
{
	unsigned int flags = branch->flags;

	char latency[32] = "";

	if (flags & BRANCH_HAS_LATENCY)
		snprintf(latency, sizeof(latency), "latency %u", branch->latency);
	write_mark(row, latency[0], COLOR_PLAIN, latency);
	write_mark(row, flags & BRANCH_NOT_TAKEN, COLOR_ASIDE, "not taken");
	write_mark(row, flags & BRANCH_MISPREDICTED, COLOR_TROUBLE, "mispredicted");
	write_mark(row, flags & BRANCH_IN_TX, COLOR_PLAIN, "in transaction");
	write_mark(row, flags & BRANCH_TX_ABORT, COLOR_TROUBLE, "transaction aborted");
	write_mark(row, branch->speculation == SPECULATION_WRONG_PATH, COLOR_DOUBT, "wrong path");
	write_mark(row, flags & BRANCH_UNVERIFIED, COLOR_DOUBT, "unverified");
}

static void write_rounds(struct row *row, unsigned int rounds, size_t width)
{
	char text[16];
	size_t length = rounds > 1 ? (size_t)snprintf(text, sizeof(text), "x%u", rounds) : 0;

	write_mark(row, length, COLOR_TARGET, text);
	row->padding += (length ? 0 : 2) + width - length;
}

static void write_step(struct pen pen, const struct outline_step *step,
		       const struct columns *columns)
{
	const struct branch *branch = &step->branch;
	const struct source_place *place = site_source(branch->edge->from);
	struct row row = { .pen = pen };

	write_spaces(pen.out, 2 + indent_of(step));
	write_end(&row, branch->edge->from, branch->from,
		  columns->from - MIN(columns->from, indent_of(step)));
	pad(&row);
	pen_write(pen, COLOR_ASIDE, " -> ");
	write_end(&row, branch->edge->to, branch->to, columns->to);
	if (columns->type)
		write_type(&row, branch, columns->type);
	if (columns->cycles)
		write_cycles(&row, branch, columns->cycles);
	if (columns->rounds)
		write_rounds(&row, step->rounds, columns->rounds);
	if (place) {
		row.padding += 2;
		pad(&row);
		write_source_place(pen, place);
	}
	write_marks(&row, branch);
	write_char(pen.out, '\n');
}

/* Calls without their returns would only ever indent, which is right for a call stack alone. */
static unsigned int shape_of(const struct sample *sample)
{
	uint64_t filter = sample->capture->can.filter;
	bool is_lopsided = filter && !(filter & PERF_SAMPLE_BRANCH_CALL_STACK) &&
			   branch_filter_admits(filter, BRANCH_RET) !=
				   (branch_filter_admits(filter, BRANCH_CALL) ||
				    branch_filter_admits(filter, BRANCH_IND_CALL));

	return is_lopsided || sample->capture->origin == ORIGIN_PROBES
		       ? OUTLINE_LOOPS
		       : OUTLINE_LOOPS | OUTLINE_DEPTHS;
}

void write_branches(struct pen pen, struct branch_style *style, const struct sample *sample)
{
	outline_make(&style->outline, sample->branches, sample->count,
		     style->finds_shape ? shape_of(sample) : 0);

	struct columns columns = measure(&style->outline);

	vec_for_each(step, &style->outline) {
		if (step->branch.flags & BRANCH_AFTER_GAP) {
			pen_write(pen, COLOR_DOUBT, "  ... gap: branches are missing here");
			write_char(pen.out, '\n');
		}
		write_annotation(pen, &style->annotator,
				 (struct stretch){ sample, step->previous, &step->branch },
				 4 + indent_of(step));
		write_step(pen, step, &columns);
	}
	if (sample->count)
		write_annotation(
			pen, &style->annotator,
			(struct stretch){ sample, &sample->branches[sample->count - 1], NULL },
			4 + indent_of(&style->outline.at[style->outline.count - 1]));
}

void branch_style_free(struct branch_style *style)
{
	annotator_free(&style->annotator);
	vec_free(&style->outline);
	branch_texts_free(&style->texts);
}
