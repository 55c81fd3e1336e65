// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/dot.h"

#include <inttypes.h>

#include "view/export/graph_text.h"

/* In a label, Graphviz expands both backslashes and HTML's entities. */
static void write_label_text(struct writer *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			write_char(out, '\\');
		write_char(out, *text);
		if (*text == '&')
			write_text(out, "amp;");
	}
}

static void write_node(struct writer *out, const struct call_node *node)
{
	struct location_text name;

	write_format(out, "\tn%zu [label=\"", node->index);
	write_label_text(out, name_of_node(&name, node));
	write_format(out, "\\n%" PRIu64 "\"%s];\n", node->count,
		     node->target ? ", fillcolor=\"#dbeafe\", penwidth=2" : "");
}

static void write_link(struct writer *out, const struct call_link *link)
{
	static const char *const colors[MISS_LEVEL_COUNT] = { "#8b949e", "#3b82c4", "#c99700",
							      "#e8710a", "#d1242f" };
	char label[GRAPH_TEXT_SIZE];

	describe_link(label, link);
	write_format(out,
		     "\tn%zu -> n%zu [label=\" %s\", penwidth=%.1f, weight=%.0f, color=\"%s\"];\n",
		     link->from->index, link->to->index, label, link_thickness(link),
		     1 + 99 * link->weight,
		     colors[miss_level(link->passage.predictions, link->mispredict_rate)]);
}

void export_dot(struct writer *out, const struct call_graph *graph, const char *subject)
{
	char omission[GRAPH_TEXT_SIZE];
	struct location_text title;

	write_text(out, "digraph branchsnoop {\n"
			"\tgraph [fontname=\"Helvetica\", labelloc=t, label=\"");
	write_label_text(out, name_escape(&title, subject));
	if (describe_omission(omission, graph))
		write_format(out, "\\n%s", omission);
	write_text(
		out,
		"\"];\n"
		"\tnode [fontname=\"Helvetica\", shape=box, style=\"rounded,filled\", fillcolor=\"#f6f8fa\"];\n"
		"\tedge [fontname=\"Helvetica\", fontsize=11];\n");
	vec_for_each(node, &graph->nodes)
		write_node(out, *node);
	vec_for_each(link, &graph->links)
		write_link(out, *link);
	write_text(out, "}\n");
}
