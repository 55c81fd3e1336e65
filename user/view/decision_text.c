// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/text.h"
#include "view/decision.h"
#include "view/expr.h"
#include "view/location.h"

enum {
	DETAIL_INDENT = 2
};

static void format_instruction(char text[INSN_TEXT_SIZE], const struct instruction *instruction)
{
	if (!instruction->size || !insn_text(instruction->arch, instruction->bytes,
					     instruction->size, instruction->addr, text))
		text[0] = '\0';
}

void check_format(struct check_text *text, const struct check *check)
{
	format_instruction(text->compare, &check->compare);
	format_instruction(text->instruction, &check->instruction);

	char *target = check->is_conditional ? strrchr(text->instruction, ' ') : NULL;

	if (target)
		target[target[-1] == ',' ? -1 : 0] = '\0';
}

static void write_address(struct pen pen, enum color color, struct frame place)
{
	struct location_text location;

	location_format(&location, place.site, place.addr);
	pen_write(pen, color, location.text);
}

static void write_place(struct pen pen, struct frame place)
{
	const struct source_place *source = site_source(place.site);

	write_address(pen, COLOR_TARGET, place);
	if (source) {
		write_text(pen.out, "  ");
		write_source_place(pen, source);
	}
}

/* Takes @text over. */
static void write_and_free(struct pen pen, enum color color, char *text)
{
	pen_write_untrusted(pen, color, text);
	free(text);
}

static void write_share(struct pen pen, struct contrast contrast, const char *what)
{
	write_unsigned(pen.out, contrast.same);
	if (contrast.unknown)
		write_format(pen.out, " to %" PRIu64, contrast.same + contrast.unknown);
	write_format(pen.out, " of %" PRIu64 " %s", contrast.calls, what);
}

static void write_contrast(struct page *page, const struct outcome *outcome,
			   const struct decision_site *place)
{
	bool are_equals = outcome->kind <= OUTCOME_FALSE || page->outcomes->is_of_program;
	struct contrast rest = { 0 };

	write_text(page->pen.out, " in ");
	write_share(page->pen, outcome_contrast(outcome, outcome, place),
		    are_equals ? "such calls" : "failures");
	vec_for_each(other, &page->outcomes->groups) {
		if (*other == outcome || (!are_equals && (*other)->kind != OUTCOME_SUCCESS))
			continue;

		struct contrast share = outcome_contrast(*other, outcome, place);

		rest = (struct contrast){ rest.same + share.same, rest.unknown + share.unknown,
					  rest.calls + share.calls };
	}
	if (!rest.calls)
		return;
	write_text(page->pen.out, ", ");
	write_share(page->pen, rest, are_equals ? "others" : "successes");
}

static void write_source_lines(struct page *page, const struct decision_site *place)
{
	const char *last = NULL;

	vec_for_each(check, &place->statement.checks) {
		const struct source_place *source = site_source(check->at.site);
		const char *line = source ? source_line(&page->sources, source) : NULL;

		if (!line || line == last)
			continue;
		begin_line(page);
		write_format(page->pen.out, "%u | ", source->line);
		pen_write_untrusted(page->pen, COLOR_PLAIN, last = line);
		end_line(page);
	}
}

static void write_callee(const struct page *page, const struct decision_site *place)
{
	struct pen pen = page->pen;

	write_name(pen, place->callee);
	if (place->knows_callee_result) {
		write_text(pen.out, " = ");
		if (page->outcomes && page->outcomes->is_of_program)
			write_plain_result(pen, place->callee_result);
		else
			write_result(pen, place->callee_result);
	}
}

static void write_frame(struct pen pen, enum color color, const struct source_frame *frame)
{
	pen_write_untrusted(pen, color, frame->function ? frame->function : "an unknown function");
	if (!frame->file)
		return;
	write_text(pen.out, ", ");
	pen_write_untrusted(pen, color == COLOR_TARGET ? COLOR_PLAIN : color, frame->file);
	write_format(pen.out, ":%u", frame->line);
}

/* For a decision that is no check. */
static void write_headline(struct page *page, const char *verb, const struct decision_site *place)
{
	static const char *const doubts[] = {
		[DOUBT_UNREADABLE] = "the function's code cannot be read",
		[DOUBT_UNSEEN] = "the inside of this call was not seen",
		[DOUBT_NO_FIT] = "what was seen fits no path through the function's code",
		[DOUBT_AMBIGUOUS] = "more than one decision fits what was seen",
		[DOUBT_COMPUTED] = "no branch decides it; it is loaded or computed at ",
		[DOUBT_UNCONDITIONAL] =
			"no branch decides it; it is an argument, or always the same",
		[DOUBT_PATCHED] =
			"a static key or a feature of the CPU decides it; the kernel has patched that check out",
	};
	struct pen pen = page->pen;

	begin_line(page);
	if (place->doubt) {
		pen_write(pen, COLOR_DOUBT, "unknown: ");
		write_text(pen.out, doubts[place->doubt]);
	} else {
		write_format(pen.out, "%s inside ", verb);
		write_callee(page, place);
		write_text(pen.out, place->from.site ? ", called at " : "");
	}
	if (place->from.site)
		write_place(pen, place->from);
	end_line(page);
}

static void write_instructions(struct pen pen, enum color color, const struct check *check,
			       bool is_select)
{
	struct check_text text;

	check_format(&text, check);
	pen_color(pen, color);
	write_format(pen.out, "%s%s%s   %s", text.compare, text.compare[0] ? " ; " : "",
		     text.instruction,
		     is_select		      ? "chosen without a jump"
		     : !check->is_conditional ? "the jump of a switch"
		     : check->is_taken	      ? "taken"
					      : "not taken");
	pen_color(pen, COLOR_PLAIN);
}

static void write_check(struct page *page, const struct check *check, bool has_decided,
			bool is_select)
{
	const struct held_condition *held = &check->held;
	bool has_expr = held->expr && (check->is_needed || !held->lacks_names);
	bool has_values = held->with_values && check->is_needed;
	enum color color = check->is_needed ? COLOR_PLAIN : COLOR_ASIDE;
	struct pen pen = page->pen;

	begin_line(page);
	if (!has_decided)
		pen_write(pen, color, check->is_needed ? "and " : "after ");
	if (has_expr)
		write_and_free(pen, color, expr_text(held->expr));
	if (has_values) {
		write_text(pen.out, has_expr ? "     " : "");
		write_and_free(pen, COLOR_TROUBLE, expr_text(held->with_values));
	}
	if (!has_expr || page->style.shows_instructions || held->lacks_names) {
		write_text(pen.out, has_expr || has_values ? "     " : "");
		write_instructions(pen, has_expr ? COLOR_ASIDE : color, check, is_select);
	}
	end_line(page);
}

/* The comparison with its values has already shown its sides. */
static bool is_shown(const struct held_condition *held, const struct seen_value *value)
{
	if (value->origin || (value->names && value->number))
		return false;
	if (!held->expr)
		return held->with_values && value->of->kind == EXPR_NAME;
	/* There is but one way to be true, or to be false. */
	if (!value->number && expr_equal(value->of, held->expr))
		return true;
	if (held->expr->kind == EXPR_NOT)
		return expr_equal(value->of, held->expr->operands[0]);
	return held->with_values && (expr_equal(value->of, held->expr->operands[0]) ||
				     expr_equal(value->of, held->expr->operands[1]));
}

static void write_values(struct page *page, const struct statement *statement)
{
	for (size_t i = 0; i < statement->held.value_count; i++) {
		const struct seen_value *value = &statement->held.values[i];
		bool is_known = false;

		vec_for_each(check, &statement->checks)
			is_known |= check->is_needed && is_shown(&check->held, value);
		if (is_known)
			continue;
		begin_line(page);
		write_and_free(page->pen, COLOR_PLAIN,
			       expr_text(value->is_flags ? value->of->operands[0] : value->of));
		write_text(page->pen.out, value->is_flags ? " has " : " is ");
		write_and_free(page->pen, COLOR_TROUBLE, seen_value_text(value));
		if (value->origin) {
			pen_write(page->pen, COLOR_ASIDE, ", from ");
			write_and_free(page->pen, COLOR_ASIDE, expr_text(value->origin));
		}
		end_line(page);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): whoever builds an expression bounds its size. */
static void write_other_names(struct page *page, const struct expr *expr)
{
	for (size_t i = 0; i < expr->count; i++)
		write_other_names(page, expr->operands[i]);
	if (!expr->other_name)
		return;
	begin_line(page);
	pen_write_untrusted(page->pen, COLOR_DOUBT, expr->name);
	pen_write(page->pen, COLOR_DOUBT, " is in a union, and the source may call it ");
	pen_write_untrusted(page->pen, COLOR_DOUBT, expr->other_name);
	end_line(page);
}

static void write_line_doubt(struct page *page, const struct statement *statement)
{
	static const char *const texts[][2] = {
		[LINE_IS_SHARED] = { "may share this code between statements",
				     "it was reached from" },
		[LINE_IS_THREADED] = { "makes one test for two statements", "the other is on" },
		[LINE_IS_MIXED] = { "has mixed this check with other code", "see also" },
	};

	if (!statement->line_doubt)
		return;
	begin_line(page);
	pen_color(page->pen, COLOR_DOUBT);
	write_format(page->pen.out, "the line is in doubt: the compiler %s",
		     texts[statement->line_doubt][0]);
	if (statement->other_line)
		write_format(page->pen.out, "; %s line %u", texts[statement->line_doubt][1],
			     statement->other_line);
	pen_color(page->pen, COLOR_PLAIN);
	end_line(page);
}

static void write_whereabouts(struct page *page, const struct outcome *outcome,
			      const struct decision_site *place)
{
	const struct statement *statement = &place->statement;
	struct pen pen = page->pen;

	for (size_t i = statement->lead + 1; i < statement->frames.count; i++) {
		const char *inner = statement->frames.at[i - 1].function,
			   *outer = statement->frames.at[i].function;

		/* A function that was split in two, and put together again. */
		if (inner && outer && text_equal(inner, outer))
			continue;
		begin_line(page);
		pen_write(pen, COLOR_ASIDE, "inlined in ");
		write_frame(pen, COLOR_ASIDE, &statement->frames.at[i]);
		end_line(page);
	}
	begin_line(page);
	pen_write(pen, COLOR_ASIDE, "at ");
	write_address(pen, COLOR_ASIDE, place->from);
	if (statement->lead) {
		pen_write(pen, COLOR_ASIDE, ", inside ");
		write_name(pen, statement->frames.at[statement->lead - 1].function);
	}
	if (outcome && place->kind == DECIDED_BY_BRANCH) {
		write_text(pen.out, place->is_taken ? ", taken" : ", not taken");
		write_contrast(page, outcome, place);
	}
	end_line(page);
}

static bool has_call(const struct held_condition *held)
{
	for (size_t i = 0; i < held->value_count; i++)
		if (held->values[i].origin && expr_has(held->values[i].origin, EXPR_CALL))
			return true;
	return held->expr && expr_has(held->expr, EXPR_CALL);
}

static void write_operands(struct page *page, const struct decision_site *place)
{
	if (place->callee && !has_call(&place->statement.held)) {
		begin_line(page);
		write_text(page->pen.out, "which tests the result of ");
		write_callee(page, place);
		end_line(page);
	} else if (place->operand.site && !statement_decider(&place->statement)->held.expr) {
		begin_line(page);
		write_text(page->pen.out, "which compares a value from ");
		write_place(page->pen, place->operand);
		end_line(page);
	}
}

/* Leaves the indent of the details. Returns false, with all written, if @place is no check. */
static bool write_check_in_brief(struct page *page, const char *verb,
				 const struct decision_site *place)
{
	const struct statement *statement = &place->statement;
	const struct check *decider = statement_decider(statement);

	if (!decider) {
		write_headline(page, verb, place);
		return false;
	}
	begin_line(page);
	write_format(page->pen.out, "%s in ", verb);
	write_frame(page->pen, COLOR_TARGET, statement_lead(statement));
	end_line(page);
	page->indent += DETAIL_INDENT;
	write_check(page, decider, true, place->kind == DECIDED_BY_SELECT);
	for (size_t i = statement->checks.count - 1; i--;)
		if (statement->checks.at[i].is_needed)
			write_check(page, &statement->checks.at[i], false, false);
	write_values(page, statement);
	write_operands(page, place);
	if (statement->held.expr)
		write_other_names(page, statement->held.expr);
	write_line_doubt(page, statement);
	if (page->style.shows_source)
		write_source_lines(page, place);
	return true;
}

void write_decision_site(struct page *page, const char *verb, const struct outcome *outcome,
			 const struct decision_site *place)
{
	const struct statement *statement = &place->statement;

	if (!write_check_in_brief(page, verb, place))
		return;
	for (size_t i = statement->checks.count - 1; i--;)
		if (!statement->checks.at[i].is_needed)
			write_check(page, &statement->checks.at[i], false, false);
	write_whereabouts(page, outcome, place);
	page->indent -= DETAIL_INDENT;
}

void write_other_cause(struct page *page, const struct decision_site *place)
{
	if (write_check_in_brief(page, "another way out was closed", place))
		page->indent -= DETAIL_INDENT;
}
