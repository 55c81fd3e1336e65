// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/text.h"
#include "view/branch.h"
#include "view/crash.h"
#include "view/decision.h"
#include "view/expr.h"
#include "view/location.h"

enum {
	LABEL_WIDTH = 12,
	CHECKS_SHOWN = 4,
	BRANCHES_SHOWN = 16,
	FRAMES_SHOWN = 12,
};

/* The address follows @deed, if it @has_address. */
static const struct crash_wording {
	const char *deed, *label;
	bool has_address;
} wordings[CRASH_KIND_COUNT] = {
	[CRASH_UNKNOWN] = { "the CPU refused an instruction", "at", false },
	[CRASH_BAD_CALL] = { "it jumped to", "called from", true },
	[CRASH_BAD_JUMP] = { "it jumped to", "jumped from", true },
	[CRASH_BAD_RETURN] = { "it returned to", "returned at", true },
	[CRASH_BAD_LOAD] = { "it read from", "load at", true },
	[CRASH_BAD_STORE] = { "it wrote to", "store at", true },
	[CRASH_BAD_ACCESS] = { "it touched", "at", true },
	[CRASH_STACK_OVERFLOW] = { "stack overflow, at", "at", true },
	[CRASH_DIVISION_BY_ZERO] = { "division by zero", "divided at", false },
	[CRASH_DIVISION_OVERFLOW] = { "the result of a division was too large", "divided at",
				      false },
	[CRASH_DIVISION] = { "division by zero, or with too large a result", "divided at", false },
	[CRASH_FLOATING_POINT] = { "an arithmetic exception", "at", false },
	[CRASH_TRAP] = { "it ran a trap, which marks a failed check or undefined behaviour", "at",
			 false },
	[CRASH_ILLEGAL_INSTRUCTION] = { "it ran an illegal instruction", "at", false },
	[CRASH_ABORT] = { "it called abort()", "called from", false },
	[CRASH_ASSERTION] = { "an assertion failed", "asserted at", false },
	[CRASH_STACK_SMASHED] = { "a function found its stack smashed", "found at", false },
	[CRASH_BUFFER_OVERFLOW] = { "the C library caught a buffer overflow", "called from",
				    false },
	[CRASH_EXCEPTION] = { "an exception was not caught", "thrown at", false },
	[CRASH_RAISED] = { "it raised the signal itself", "raised at", false },
	[CRASH_SENT] = { "another process sent the signal", "it was at", false },
};

/* The columns of a place and its line. */
struct crash_page {
	struct page *page;
	size_t place_width, line_width;
};

static void write_number(struct pen pen, uint64_t number)
{
	write_format(pen.out, number < 10 ? "%" PRIu64 : "0x%" PRIx64, number);
}

static void write_fate(struct pen pen, const struct crash *crash)
{
	int status = crash->exit_status;

	pen_write_untrusted(pen, COLOR_TARGET, crash->comm);
	write_format(pen.out, " %" PRIu32, crash->pid);
	write_text(pen.out, crash->was_handled ? " handled " : " was killed by ");
	pen_write(pen, COLOR_TROUBLE, crash_signal_name(crash->signal));
	if (crash->was_handled && WIFEXITED(status))
		write_format(pen.out, ", and exited with status %d", WEXITSTATUS(status));
	else if (crash->was_handled)
		write_format(pen.out, ", and was killed by %s",
			     crash_signal_name(WTERMSIG(status)));
	if (crash->tid != crash->pid)
		write_format(pen.out, ", in thread %" PRIu32, crash->tid);
}

static void write_headline(struct pen pen, const struct crash *crash)
{
	const struct crash_wording *wording = &wordings[crash->kind];
	const char *inside = crash->library_function;

	write_fate(pen, crash);
	/* Without its instruction, a jump may as well have been a return. */
	write_format(pen.out, ": %s",
		     crash->kind == CRASH_BAD_JUMP && !crash->at.site ? "it jumped or returned to"
								      : wording->deed);
	if (wording->has_address && crash->has_address) {
		write_text(pen.out, " address ");
		write_number(pen, crash->address);
	} else if (wording->has_address) {
		write_text(pen.out, " an address that cannot exist");
	}
	if (crash->signal == SIGSEGV && crash->code == SEGV_ACCERR &&
	    crash->kind != CRASH_STACK_OVERFLOW)
		write_text(pen.out, ", whose mapping forbids that");
	if (crash->signal == SIGBUS && crash->code == BUS_ADRALN && !crash->refusal)
		write_text(pen.out, ", which is misaligned");
	if (crash->refusal)
		write_text(pen.out, crash->refusal == REFUSED_LANDING
					    ? ", which is no landing pad"
					    : ", whose signature is wrong");
	if (crash->kind == CRASH_SENT && crash->sender)
		write_format(pen.out, " (process %" PRIu32 ")", crash->sender);
	if (inside &&
	    (crash->caller.site || (crash->kind == CRASH_ABORT && !text_equal(inside, "abort")))) {
		write_text(pen.out, ", inside ");
		write_name(pen, inside);
	}
	write_char(pen.out, '\n');
}

/* Past the wrappers that the system's headers have inlined. Its file is NULL if it is not known. */
static void find_own_source(struct source_place *own, struct frame place)
{
	const struct source_place *source = site_source(place.site);

	own->file = source ? source->file : NULL;
	own->path = source ? source->path : NULL;
	own->line = source ? source->line : 0;
	for (size_t i = 0; source && i < source->inlined_count && source->inlined[i].file &&
			   text_starts(own->path, "/usr/include/");
	     i++) {
		own->file = own->path = source->inlined[i].file;
		own->line = source->inlined[i].line;
	}
}

static size_t format_line(char text[LOCATION_TEXT_SIZE], struct frame place)
{
	struct source_place source = { 0 };

	find_own_source(&source, place);

	char *line = source.file ? xasprintf("%s:%u", basename(source.file), source.line) : NULL;
	size_t length = text_escape(text, LOCATION_TEXT_SIZE, line ? line : "");

	free(line);
	return length;
}

static void measure(struct crash_page *table, struct frame place)
{
	struct location_text location;
	char line[LOCATION_TEXT_SIZE];

	if (!place.site)
		return;
	location_format(&location, place.site, place.addr);
	table->place_width = MAX(table->place_width, location.width);
	table->line_width = MAX(table->line_width, format_line(line, place));
}

/* With @goes_on, it pads the last column for one more. */
static void write_columns(const struct crash_page *table, const char *label, struct frame place,
			  bool goes_on)
{
	struct pen pen = table->page->pen;
	struct location_text location;
	char line[LOCATION_TEXT_SIZE];
	size_t length = format_line(line, place);

	location_format(&location, place.site, place.addr);
	write_format(pen.out, "  %-*s", label ? LABEL_WIDTH : 0, label ? label : "");
	pen_write(pen, COLOR_TARGET, location.text);
	if (length || goes_on)
		write_spaces(pen.out, table->place_width - location.width + 2);
	write_text(pen.out, line);
	if (goes_on && table->line_width)
		write_spaces(pen.out, table->line_width - length + 3);
}

static const char *line_at(const struct crash_page *table, struct frame place)
{
	struct source_place source = { 0 };

	find_own_source(&source, place);

	return source.file ? source_line(&table->page->sources, &source) : NULL;
}

static void write_row(const struct crash_page *table, const char *label, struct frame place,
		      const char *instruction)
{
	const char *line = line_at(table, place);
	struct pen pen = table->page->pen;

	write_columns(table, label, place, line || instruction[0]);
	pen_write_untrusted(pen, COLOR_PLAIN, line ? line : "");
	write_text(pen.out, line && instruction[0] ? "   " : "");
	pen_write(pen, line ? COLOR_ASIDE : COLOR_PLAIN, instruction);
	end_line(table->page);
}

static void write_provenance(const struct crash_page *table, const struct provenance *provenance)
{
	static const char *const roles[] = { [BAD_POINTER] = "pointer",
					     [BAD_INDEX] = "index",
					     [BAD_DIVISOR] = "divisor",
					     [BAD_RETURN_ADDRESS] = "return address" };
	static const char *const makings[] = { [MADE_CONSTANT] = "set to ",
					       [MADE_BY_LOAD] = "loaded from memory",
					       [MADE_BY_ARITHMETIC] = "computed",
					       [MADE_BY_STORE] = "overwritten" };
	struct pen pen = table->page->pen;

	if (!provenance->making && !provenance->returned_by)
		return;
	write_format(pen.out, "  the %s was ", roles[provenance->role]);
	if (provenance->returned_by) {
		write_text(pen.out, "returned by ");
		write_name(pen, provenance->returned_by);
		write_text(pen.out, provenance->making ? ", where it was " : "");
	}
	write_text(pen.out, provenance->making ? makings[provenance->making] : "");
	if (provenance->making == MADE_CONSTANT)
		write_number(pen, provenance->constant);
	end_line(table->page);
	if (provenance->making)
		write_row(table, "  at", provenance->at, "");
}

static void write_check(const struct crash_page *table, const struct decision_site *place)
{
	const struct check *check = statement_decider(&place->statement);
	const char *line = line_at(table, place->from);
	char *held = expr_text(check->held.expr);
	struct pen pen = table->page->pen;
	struct check_text text;

	check_format(&text, check);
	write_columns(table, "after", place->from, true);
	if (held || line) {
		pen_write_untrusted(pen, COLOR_PLAIN, held ? held : line);
		write_text(pen.out, held ? " held   " : "   ");
	}
	pen_color(pen, held || line ? COLOR_ASIDE : COLOR_PLAIN);
	if (!held || check->held.lacks_names || table->page->style.shows_instructions)
		write_format(pen.out, "%s%s%s   ", text.compare, text.compare[0] ? " ; " : "",
			     text.instruction);
	write_text(pen.out, check->is_taken ? "taken" : "not taken");
	pen_color(pen, COLOR_PLAIN);
	end_line(table->page);
	free(held);
}

static void write_story(struct page *page, const struct crash *crash)
{
	struct crash_page table = { .page = page };
	size_t checks = page->style.shows_paths ? crash->checks.count
						: MIN(crash->checks.count, CHECKS_SHOWN);

	measure(&table, crash->at);
	measure(&table, crash->caller);
	measure(&table, crash->provenance.at);
	for (size_t i = 0; i < checks; i++)
		measure(&table, crash->checks.at[i].from);
	if (crash->at.site)
		write_row(&table, wordings[crash->kind].label, crash->at, crash->instruction);
	if (crash->caller.site)
		write_row(&table, "called from", crash->caller, "");
	write_provenance(&table, &crash->provenance);
	for (size_t i = 0; i < checks; i++)
		write_check(&table, &crash->checks.at[i]);
}

static void write_last_branches(struct page *page, const struct crash *crash)
{
	size_t all = crash->branches.count;
	size_t count = page->style.shows_paths ? all : MIN(all, BRANCHES_SHOWN);
	struct branch_style style = { .finds_shape = true };
	struct capture capture = { .origin = ORIGIN_LBR };

	write_text(page->pen.out, "\nLast branches, oldest first");
	if (count < all)
		write_format(page->pen.out, " (--paths shows all %zu)", all);
	write_text(page->pen.out, ":\n");
	write_branches(page->pen, &style,
		       &(struct sample){ &capture, .branches = crash->branches.at + all - count,
					 .count = count });
	branch_style_free(&style);
}

static void write_stack(struct page *page, const struct crash *crash)
{
	size_t all = crash->stack.count;
	size_t count = page->style.shows_paths ? all : MIN(all, FRAMES_SHOWN);
	struct crash_page table = { .page = page };

	write_text(page->pen.out, "\nCall stack, innermost first:\n");
	for (size_t i = 0; i < count; i++)
		measure(&table, crash->stack.at[i].at);
	for (const struct crash_frame *frame = crash->stack.at; frame < crash->stack.at + count;
	     frame++) {
		write_columns(&table, NULL, frame->at, frame->count > 1);
		if (frame->count > 1)
			write_format(page->pen.out, "%s%u times",
				     frame == crash->stack.at + all - 1 ? "at least " : "",
				     frame->count);
		end_line(page);
	}
	if (count < all)
		write_format(page->pen.out, "  and %zu more; --paths shows them\n", all - count);
}

static const char *lack_of_branches(const struct crash *crash)
{
	if (crash->has_records)
		return "\nThe branch records do not lead here: another tool may have been using them.\n";
	if (crash->is_inferred)
		return "\nBranch records, which this run lacks, would show whether that call went there itself, and the checks before it.\n";
	return crash->at.site
		       ? "\nBranch records, which this run lacks, would add the checks that led here, and where a bad value came from.\n"
		       : "\nBranch records, which this run lacks, would add the instruction that went there, and the checks before it.\n";
}

void write_crash(struct page *page, const struct crash *crash)
{
	/* Source text is a bonus here, unless it was asked for. */
	page->sources.has_complained |= !page->style.shows_source;
	write_headline(page->pen, crash);
	write_story(page, crash);
	if (crash->branches.count)
		write_last_branches(page, crash);
	if (crash->stack.count)
		write_stack(page, crash);
	if (!crash->branches.count)
		pen_write(page->pen, COLOR_DOUBT, lack_of_branches(crash));
}
