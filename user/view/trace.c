// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/trace.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "view/trace_json.h"
#include "view/trace_text.h"

struct trace_view {
	struct trace_style style;
	struct json json;
	struct pen pen;
	struct branch_style branches;
	bool wrote_hit;
};

struct trace_view *trace_view_new(struct writer *out, const struct capture *capture,
				  struct trace_style style)
{
	struct trace_view *view = xcalloc(1, sizeof(*view));

	*view = (struct trace_view){

		.style = style,
		.json = { .out = out },
		.branches = { .finds_shape = style.finds_shape,
			      .annotator = { style.disassembles, style.shows_source,
					     .files.tree = style.source_tree } },
		.pen = { .out = out, .color = style.color },
	};
	if (style.json)
		trace_json_header(&view->json, capture);
	return view;
}

void trace_view_sample(struct trace_view *view, const struct sample *sample)
{
	if (view->style.json) {
		trace_json_hit(&view->json, &view->branches, sample, view->style.raw);
		return;
	}
	if (view->wrote_hit)
		write_char(view->pen.out, '\n');
	view->wrote_hit = true;
	trace_text_hit(view->pen, &view->branches, sample);
}

void trace_view_end(struct trace_view *view, const struct totals *totals)
{
	if (view->style.json)
		trace_json_summary(&view->json, totals);
}

void trace_view_free(struct trace_view *view)
{
	if (view)
		branch_style_free(&view->branches);
	free(view);
}
