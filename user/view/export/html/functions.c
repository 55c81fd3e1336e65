// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each function's control flow: its instructions in order, with arrows for its jumps. */
#include <inttypes.h>

#include "base/text.h"
#include "symbol/lines.h"
#include "view/export/graph_text.h"
#include "view/export/html/parts.h"

enum {
	ROW_HEIGHT = 20, /* as in the style sheet */
	MOST_EXITS = 4,
	MOST_ARROWS = 64,
	LANES = 8,
	LANE_WIDTH = 8,
	GUTTER = (LANES + 1) * LANE_WIDTH + 4,
};

struct arrow {
	size_t top, bottom, to; /* rows */
	enum miss_level level;
	size_t lane;
};

/* A function as it is being written. */
struct flow_sheet {
	const struct flow_function *function;
	size_t *rows; /* by line */
	size_t lines_written, rows_written;
	const struct source_place *source; /* the last that was shown */
};

static void write_exit(struct markup *page, const struct flow_exit *exit)
{
	const char *type = branch_type_name(exit->type);
	struct location_text name;

	markup_format(page, "<span class=\"m%d\">%s &rarr; ",
		      miss_level(exit->predictions, exit->mispredict_rate), type ? type : "");
	if (exit->is_local) {
		markup_format(page, "+0x%" PRIx64, site_symbol_offset(exit->to.site));
	} else {
		location_format(&name, exit->to.site, exit->to.addr);
		markup_text(page, name.text, LONGEST_NAME / 2);
	}
	markup_format(page, " &times;%" PRIu64, exit->count);
	if (exit->mispredicted)
		markup_format(page, ", %.1f%% missed", 100 * exit->mispredict_rate);
	markup_put(page, "</span> ");
}

static void write_exits(struct markup *page, const struct flow_line *line)
{
	markup_put(page, "<td>");
	for (size_t i = 0; i < MIN(line->exit_count, MOST_EXITS); i++)
		write_exit(page, &line->exits[i]);
	if (line->exit_count > MOST_EXITS)
		markup_format(page, "<span>and %zu more</span>", line->exit_count - MOST_EXITS);
	if (line->is_conditional && line->fell_through)
		markup_format(page, "<span>not taken &times;%" PRIu64 "</span>",
			      line->fell_through);
	markup_put(page, "</td>");
}

static void write_source(struct markup *page, struct flow_sheet *sheet,
			 const struct flow_line *line)
{
	const struct source_place *source = line->site ? site_source(line->site) : NULL;
	const struct source_place *last = sheet->source;

	markup_put(page, "<td>");
	if (source &&
	    (!last || last->line != source->line || last->file_hash != source->file_hash)) {
		markup_untrusted(page, basename(source->file));
		markup_format(page, ":%u", source->line);
		sheet->source = source;
	}
	markup_put(page, "</td>");
}

static void write_line(struct markup *page, struct flow_sheet *sheet, const struct flow_line *line)
{
	if (line->unseen_before) {
		markup_format(
			page,
			"<tr class=\"unseen\"><td></td><td></td><td colspan=3>%zu instruction%s in no record</td></tr>\n",
			line->unseen_before, plural(line->unseen_before));
		sheet->rows_written++;
	}
	sheet->rows[sheet->lines_written++] = sheet->rows_written++;
	markup_format(page,
		      "<tr%s><td class=n style=\"--heat:%.0f%%\">%" PRIu64 "</td><td>+0x%" PRIx64
		      "</td><td>",
		      line->is_destination ? " class=\"block\"" : "", 100 * line->heat, line->ran,
		      line->offset);
	if (line->text)
		markup_untrusted(page, line->text);
	markup_put(page, "</td>");
	write_exits(page, line);
	write_source(page, sheet, line);
	markup_put(page, "</tr>\n");
}

static size_t find_arrows(const struct flow_sheet *sheet, struct arrow arrows[MOST_ARROWS])
{
	size_t count = 0;

	for (size_t i = 0; i < sheet->lines_written; i++) {
		const struct flow_line *line = &sheet->function->lines.at[i];

		for (size_t j = 0; j < MIN(line->exit_count, MOST_EXITS); j++) {
			const struct flow_exit *exit = &line->exits[j];
			size_t to =
				flow_line_at(sheet->function, site_symbol_offset(exit->to.site));

			if (exit->is_local && to < sheet->lines_written && count < MOST_ARROWS)
				arrows[count++] = (struct arrow){
					sheet->rows[MIN(i, to)], sheet->rows[MAX(i, to)],
					sheet->rows[to],
					miss_level(exit->predictions, exit->mispredict_rate), 0
				};
		}
	}
	return count;
}

static int shortest_first(const void *a, const void *b)
{
	const struct arrow *left = a, *right = b;
	size_t first = left->bottom - left->top, second = right->bottom - right->top;

	return first != second ? COMPARE(first, second) : COMPARE(left->top, right->top);
}

/* The innermost lane that none of the @earlier arrows takes up, or else the outermost. */
static size_t free_lane(const struct arrow *arrow, const struct arrow *earlier, size_t count)
{
	unsigned int taken = 0;

	for (size_t i = 0; i < count; i++)
		if (earlier[i].top <= arrow->bottom && arrow->top <= earlier[i].bottom)
			taken |= 1U << earlier[i].lane;
	return MIN((size_t)__builtin_ctz(~taken), LANES - 1);
}

static size_t middle_of(size_t row)
{
	return (row + 1) * ROW_HEIGHT + ROW_HEIGHT / 2; /* below the titles */
}

static void write_arrows(struct markup *page, const struct flow_sheet *sheet)
{
	struct arrow arrows[MOST_ARROWS];
	size_t count = find_arrows(sheet, arrows);

	qsort(arrows, count, sizeof(*arrows), shortest_first);
	markup_format(page, "<svg width=\"%d\" height=\"%zu\" aria-hidden=\"true\">", GUTTER,
		      (sheet->rows_written + 1) * ROW_HEIGHT);
	for (struct arrow *arrow = arrows; arrow < arrows + count; arrow++) {
		size_t from = arrow->to == arrow->top ? arrow->bottom : arrow->top;

		arrow->lane = free_lane(arrow, arrows, (size_t)(arrow - arrows));
		markup_format(page, "<path class=\"m%d\" d=\"M%d %zuH%zuV%zuH%dl-4 -3m4 3l-4 3\"/>",
			      arrow->level, GUTTER - 2, middle_of(from) + 3,
			      GUTTER - 4 - (arrow->lane + 1) * LANE_WIDTH, middle_of(arrow->to) - 2,
			      GUTTER - 2);
	}
	markup_put(page, "</svg>");
}

static void write_summary(struct markup *page, const struct flow_function *function, bool is_open)
{
	struct location_text name;

	markup_format(page, "<details%s><summary><b>", is_open ? " open" : "");
	markup_text(page, name_of_function(&name, function->site), LONGEST_NAME);
	markup_put(page, "</b> <small>");
	markup_untrusted(page, basename(function->site->image->name));
	markup_format(page, " &middot; %" PRIu64 " branch%s, %.1f%%%s</small></summary>\n",
		      function->count, function->count == 1 ? "" : "es", 100 * function->share,
		      function->has_code ? "" : " &middot; without its code");
}

static void write_function(struct markup *page, const struct flow_function *function, bool is_open)
{
	struct flow_sheet sheet = { function,
				    .rows = xcalloc(function->lines.count + 1, sizeof(size_t)) };
	size_t end = page->bytes + ROOM_FOR_FUNCTION;

	write_summary(page, function, is_open);
	markup_format(page,
		      "<div class=\"flow\"><table><thead><tr><th class=n>SEEN</th><th>AT</th>"
		      "<th>%s</th><th>BRANCHES</th><th></th></tr></thead><tbody>\n",
		      function->has_code ? "INSTRUCTION" : "");
	while (sheet.lines_written < function->lines.count && page->bytes < end)
		write_line(page, &sheet, &function->lines.at[sheet.lines_written]);
	markup_put(page, "</tbody></table>");
	write_arrows(page, &sheet);
	markup_put(page, "</div>");
	if (sheet.lines_written < function->lines.count)
		markup_format(page, "<p class=\"omitted\">%zu more lines left out.</p>",
			      function->lines.count - sheet.lines_written);
	markup_put(page, "</details>\n");
	free(sheet.rows);
}

void html_functions(struct markup *page, const struct page_content *content)
{
	const struct flows *flows = content->flows;
	size_t end = page->bytes + ROOM_FOR_FUNCTIONS, written = 0;

	markup_open_section(page, "functions", "Control flow of each function");
	markup_put(
		page,
		flows->functions.count
			? "<p class=\"aside\">SEEN is how often the records passed each instruction. Busiest function first.</p>\n"
			: "<p class=\"omitted\">No branch left from a function with a name. <code>--symfs</code>, "
			  "<code>--binary</code>, <code>--vmlinux</code> and <code>--kallsyms</code> give names.</p>\n");
	for (; written < flows->functions.count && page->bytes < end; written++)
		write_function(page, flows->functions.at[written], !written);

	size_t left_out = flows->left_out + flows->functions.count - written;

	if (left_out)
		markup_format(page, "<p class=\"omitted\">%zu rarer function%s left out.</p>\n",
			      left_out, plural(left_out));
	markup_put(page, "</section>\n");
}
