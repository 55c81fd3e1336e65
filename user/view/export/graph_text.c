// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/export/graph_text.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

enum miss_level miss_level(uint64_t predictions, double rate)
{
	if (!predictions)
		return MISS_UNMEASURED;
	if (rate < 0.05)
		return rate < 0.01 ? MISS_RARE : MISS_SOME;
	return rate < 0.2 ? MISS_MANY : MISS_MOST;
}

const char *miss_level_name(enum miss_level level)
{
	static const char *const names[MISS_LEVEL_COUNT] = { "not measured", "under 1%", "1 to 5%",
							     "5 to 20%", "20% or more" };

	return names[level];
}

const char *name_of_node(struct location_text *out, const struct call_node *node)
{
	if (node->site && (node->site->symbol || !node->target))
		return name_of_function(out, node->site);
	return name_escape(out, node->target->name);
}

void describe_link(char text[GRAPH_TEXT_SIZE], const struct call_link *link)
{
	if (miss_level(link->passage.predictions, link->mispredict_rate) > MISS_RARE)
		snprintf(text, GRAPH_TEXT_SIZE, "%" PRIu64 " (%.0f%% missed)", link->passage.count,
			 100 * link->mispredict_rate);
	else
		snprintf(text, GRAPH_TEXT_SIZE, "%" PRIu64, link->passage.count);
}

bool describe_omission(char text[GRAPH_TEXT_SIZE], const struct call_graph *graph)
{
	int used = 0;

	*text = '\0';
	if (graph->links_left_out)
		used = snprintf(
			text, GRAPH_TEXT_SIZE,
			"The heaviest %zu of %zu edges; %zu left out, with %.1f%% of the weight.",
			graph->links.count, graph->links.count + graph->links_left_out,
			graph->links_left_out, 100 * graph->share_left_out);
	if (graph->ends_left_out)
		snprintf(text + used, GRAPH_TEXT_SIZE - (size_t)used,
			 "%s%" PRIu64 " of %" PRIu64 " sample%s ended in places left out.",
			 used ? " " : "", graph->ends_left_out, graph->samples,
			 plural(graph->samples));
	return *text;
}
