// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/branch.h"

#include "view/location.h"

enum {
	WIDEST_COLUMN = 56 /* a longer name pushes only its own line out */
};

struct columns {
	size_t from, to, type, cycles;
};

/* Padding is written only once something follows it, so no line ends in blanks. */
struct row {
	struct pen pen;
	size_t padding;
};

static void json_branch(struct json *json, const struct branch *branch)
{
	unsigned int flags = branch->flags;

	json_open_object(json, NULL);
	json_location(json, "from", branch->edge->from, branch->from);
	json_location(json, "to", branch->edge->to, branch->to);
	json_string(json, "type", branch_type_name(branch->type));
	json_bool_if(json, "mispredicted", flags & BRANCH_HAS_PREDICTION,
		     flags & BRANCH_MISPREDICTED);
	json_unsigned_if(json, "cycles", flags & BRANCH_HAS_CYCLES, branch->cycles);
	json_unsigned(json, "entries", branch->entries);
	json_bool_if(json, "in_tx", flags & BRANCH_HAS_TSX, flags & BRANCH_IN_TX);
	json_bool_if(json, "abort", flags & BRANCH_HAS_TSX, flags & BRANCH_TX_ABORT);
	json_string(json, "speculation", speculation_name(branch->speculation));
	json_string(json, "privilege", privilege_name(branch->privilege));
	json_bool(json, "taken", !(flags & BRANCH_NOT_TAKEN));
	json_bool(json, "unverified", flags & BRANCH_UNVERIFIED);
	json_bool(json, "after_gap", flags & BRANCH_AFTER_GAP);
	json_close_object(json);
}

void json_branches(struct json *json, const char *key, const struct branch *branches, size_t count)
{
	json_open_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_branch(json, &branches[i]);
	json_close_array(json);
}

static size_t digits_of(unsigned int value)
{
	size_t digits = 1;

	for (; value >= 10; value /= 10)
		digits++;
	return digits;
}

static size_t widened(size_t width, struct site *site, uint64_t addr)
{
	struct location_text location;

	location_format(&location, site, addr);
	return location.width > WIDEST_COLUMN ? width : MAX(width, location.width);
}

static struct columns measure(const struct branch *branches, size_t count)
{
	struct columns columns = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct branch *branch = &branches[i];
		const char *type = branch_type_name(branch->type);

		columns.from = widened(columns.from, branch->edge->from, branch->from);
		columns.to = widened(columns.to, branch->edge->to, branch->to);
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

	write_mark(row, flags & BRANCH_NOT_TAKEN, COLOR_ASIDE, "not taken");
	write_mark(row, flags & BRANCH_MISPREDICTED, COLOR_TROUBLE, "mispredicted");
	write_mark(row, flags & BRANCH_IN_TX, COLOR_PLAIN, "in transaction");
	write_mark(row, flags & BRANCH_TX_ABORT, COLOR_TROUBLE, "transaction aborted");
	write_mark(row, branch->speculation == SPECULATION_WRONG_PATH, COLOR_DOUBT, "wrong path");
	write_mark(row, flags & BRANCH_UNVERIFIED, COLOR_DOUBT, "unverified");
}

static void write_branch(struct pen pen, const struct branch *branch, const struct columns *columns)
{
	struct row row = { .pen = pen };

	if (branch->flags & BRANCH_AFTER_GAP) {
		pen_write(pen, COLOR_DOUBT, "  ... gap: branches are missing here");
		write_char(pen.out, '\n');
	}
	write_text(pen.out, "  ");
	write_end(&row, branch->edge->from, branch->from, columns->from);
	pad(&row);
	pen_write(pen, COLOR_ASIDE, " -> ");
	write_end(&row, branch->edge->to, branch->to, columns->to);
	if (columns->type)
		write_type(&row, branch, columns->type);
	if (columns->cycles)
		write_cycles(&row, branch, columns->cycles);
	write_marks(&row, branch);
	write_char(pen.out, '\n');
}

void write_branches(struct pen pen, const struct branch *branches, size_t count)
{
	struct columns columns = measure(branches, count);

	for (size_t i = 0; i < count; i++)
		write_branch(pen, &branches[i], &columns);
}
