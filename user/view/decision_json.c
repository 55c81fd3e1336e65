// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/decision.h"
#include "view/expr.h"
#include "view/location.h"

static void add_expr(struct json *json, const char *key, const struct expr *expr)
{
	char *text = expr_text(expr);

	json_string(json, key, text);
	free(text);
}

/* NOLINTNEXTLINE(misc-no-recursion): whoever builds an expression bounds its size. */
static void add_other_names(struct json *json, const struct expr *expr)
{
	for (size_t i = 0; i < expr->count; i++)
		add_other_names(json, expr->operands[i]);
	if (!expr->other_name)
		return;
	json_open_object(json, NULL);
	json_string(json, "member", expr->name);
	json_string(json, "or", expr->other_name);
	json_close_object(json);
}

static void add_held(struct json *json, const struct held_condition *held)
{
	add_expr(json, "expression", held->expr);
	json_open_array(json, "values");
	for (size_t i = 0; i < held->value_count; i++) {
		char *text = seen_value_text(&held->values[i]);

		json_open_object(json, NULL);
		add_expr(json, "expression", held->values[i].of);
		json_string(json, "value", text);
		if (held->values[i].origin)
			add_expr(json, "from", held->values[i].origin);
		json_close_object(json);
		free(text);
	}
	json_close_array(json);
}

static void add_checks(struct json *json, const struct decision_site *place)
{
	json_open_array(json, "condition");
	vec_for_each(check, &place->statement.checks) {
		bool is_select = place->kind == DECIDED_BY_SELECT &&
				 check == statement_decider(&place->statement);
		struct check_text text;

		check_format(&text, check);
		json_open_object(json, NULL);
		json_place(json, "at", check->at);
		json_string(json, "compare", text.compare[0] ? text.compare : NULL);
		json_string(json, "instruction", text.instruction);
		json_bool_if(json, "taken", !is_select, check->is_taken);
		add_held(json, &check->held);
		json_close_object(json);
	}
	json_close_array(json);
}

static void add_source(struct json *json, const struct decision_site *place)
{
	const struct source_frame *lead = statement_lead(&place->statement);
	const struct symbol *symbol = place->from.site ? place->from.site->symbol : NULL;
	bool has_line = lead && lead->file;

	json_string(json, "function", lead ? lead->function : symbol ? symbol->name : NULL);
	json_string(json, "file", has_line ? lead->file : NULL);
	json_unsigned_if(json, "line", has_line, has_line ? lead->line : 0);
	json_bool_if(json, "line_certain", has_line, !place->statement.line_doubt);
}

void json_decision_site(struct json *json, const char *key, const struct decision_site *place)
{
	static const char *const kinds[] = { [DECIDED_UNKNOWN] = "unknown",
					     [DECIDED_BY_BRANCH] = "branch",
					     [DECIDED_BY_SELECT] = "select",
					     [DECIDED_BY_CALLEE] = "callee" };
	static const char *const doubts[] = {
		[DOUBT_UNREADABLE] = "unreadable", [DOUBT_UNSEEN] = "unseen",
		[DOUBT_NO_FIT] = "no_fit",	   [DOUBT_AMBIGUOUS] = "ambiguous",
		[DOUBT_COMPUTED] = "computed",	   [DOUBT_UNCONDITIONAL] = "unconditional",
		[DOUBT_PATCHED] = "patched"
	};

	json_open_object(json, key);
	json_string(json, "kind", kinds[place->kind]);
	add_source(json, place);
	add_held(json, &place->statement.held);
	json_open_array(json, "union_members");
	if (place->statement.held.expr)
		add_other_names(json, place->statement.held.expr);
	json_close_array(json);
	json_place(json, "from", place->from);
	json_place(json, "to", place->to);
	json_bool_if(json, "taken", place->kind == DECIDED_BY_BRANCH, place->is_taken);
	json_place(json, "operand_from", place->operand);
	json_string(json, "callee", place->callee);
	if (place->knows_callee_result)
		json_signed(json, "callee_retval", place->callee_result);
	else
		json_null(json, "callee_retval");
	json_string(json, "reason", doubts[place->doubt]);
	add_checks(json, place);
	json_close_object(json);
}
