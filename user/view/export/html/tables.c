// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The tables, with the columns and the text that `report` gives them. */
#include <inttypes.h>

#include "base/text.h"
#include "view/export/frames.h"
#include "view/export/html/parts.h"
#include "view/sheet/layout.h"

static void open_table(struct markup *page, const char *id, const char *title, const char *coverage)
{
	markup_format(page, "<div class=\"table\" id=\"by-%s\"><h3>%s", id, title);
	if (coverage)
		markup_format(page, " <small>%s</small>", coverage);
	markup_put(page, "</h3>\n<div class=\"scroll\"><table class=\"rows\"><thead><tr>");
}

static void write_title(struct markup *page, const char *title, bool is_number)
{
	markup_format(page, "<th%s tabindex=\"0\">%s</th>", is_number ? " class=\"n\"" : "", title);
}

static void close_table(struct markup *page, size_t left_out, const char *how_to_get_all)
{
	markup_put(page, "</tbody></table></div>\n");
	if (left_out)
		markup_format(page,
			      "<p class=\"omitted\">%zu rarer row%s left out. "
			      "<code>export --format %s</code> has all.</p>\n",
			      left_out, plural(left_out), how_to_get_all);
	markup_put(page, "</div>\n");
}

static void write_row(struct markup *page, const struct sheet *sheet, size_t row)
{
	markup_put(page, "<tr>");
	for (size_t column = 0; column < sheet_column_count(sheet); column++) {
		char text[CELL_SIZE];

		sheet_cell(sheet, row, column, text);
		markup_put(page, sheet_column(sheet, column)->is_number ? "<td class=n>" : "<td>");
		markup_text(page, text, 2 * LONGEST_NAME);
		markup_put(page, "</td>");
	}
	markup_put(page, "</tr>\n");
}

static bool is_rolled_up(enum table_kind by)
{
	return by == TABLE_FUNCTION || by == TABLE_TYPE || by == TABLE_COND;
}

static void write_rows(struct markup *page, const struct sheet *sheet)
{
	size_t end = page->bytes + ROOM_FOR_TABLE, row = 0;
	char *all = xasprintf("csv --by %s", table_names[sheet->by]);

	open_table(page, table_names[sheet->by], sheet_title(sheet),
		   is_rolled_up(sheet->by) ? NULL : sheet_coverage(sheet));
	for (size_t i = 0; i < sheet_column_count(sheet); i++)
		write_title(page, sheet_column(sheet, i)->title, sheet_column(sheet, i)->is_number);
	markup_put(page, "</tr></thead><tbody>\n");
	for (; row < sheet_row_count(sheet) && page->bytes < end; row++)
		write_row(page, sheet, row);
	close_table(page, sheet_rows_left_out(sheet) + sheet_row_count(sheet) - row, all);
	free(all);
}

static void write_table(struct markup *page, const struct page_content *content, enum table_kind by)
{
	struct sheet *sheet =
		sheet_new(content->tally, &(struct sheet_query){ by, .limit = content->rows });

	/* With no rows, or one about nothing known, only the branch table is worth its room. */
	if (by == TABLE_BRANCH || sheet->matching > 1 ||
	    (sheet->matching &&
	     (sheet->listing.rows.at->subject.from.site || sheet->listing.rows.at->subject.type)))
		write_rows(page, sheet);
	sheet_free(sheet);
}

static void write_path(struct markup *page, const struct profile *paths,
		       const struct profile_path *path)
{
	enum {
		MOST_FRAMES = 32
	};
	size_t frames = path_frame_count(path);
	struct location_text name;

	markup_format(page, "<tr><td class=n>%" PRIu64 "</td><td class=n>%.1f%%</td><td>%s",
		      path->count, 100 * profile_share(paths, path),
		      frames > MOST_FRAMES ? "&hellip; &rarr; " : "");
	for (size_t i = MIN(frames, MOST_FRAMES); i--;) {
		markup_text(page, name_of_frame(&name, path_frame(path, i)), LONGEST_NAME);
		markup_put(page, i ? " &rarr; " : "</td></tr>\n");
	}
}

static void write_paths(struct markup *page, const struct page_content *content)
{
	const struct profile *paths = content->paths;
	size_t end = page->bytes + ROOM_FOR_TABLE, row = 0;
	size_t shown = content->rows ? MIN(content->rows, paths->paths.count) : paths->paths.count;

	if (!shown)
		return;
	open_table(page, "path", "paths", NULL);
	write_title(page, "COUNT", true);
	write_title(page, "SHARE", true);
	write_title(page, "FUNCTIONS", false);
	markup_put(page, "</tr></thead><tbody>\n");
	for (; row < shown && page->bytes < end; row++)
		write_path(page, paths, paths->paths.at[row]);
	close_table(page, paths->paths.count - row, "folded");
}

void html_tables(struct markup *page, const struct page_content *content)
{
	static const enum table_kind others[] = { TABLE_CALLER, TABLE_FUNCTION, TABLE_COND,
						  TABLE_INDIRECT, TABLE_TYPE };

	markup_open_section(page, "tables", "Tables");
	markup_format(page,
		      "<p class=\"aside\">Paths and callers count %ss. The other tables count "
		      "appearances in the records. Click a heading to sort.</p>\n",
		      page_unit(content));
	write_table(page, content, TABLE_BRANCH);
	write_paths(page, content);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		write_table(page, content, others[i]);
	markup_put(page, "</section>\n");
}
