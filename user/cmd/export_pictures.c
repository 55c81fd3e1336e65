// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The formats that draw the graph: for Graphviz, and in the page. */
#include "analysis/table/rollup.h"
#include "base/bits.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/export.h"
#include "view/export/dot.h"
#include "view/export/graph_text.h"
#include "view/export/html.h"

enum {
	GRAPH_LINKS = 60,
	PAGE_ROWS = 500,
	PAGE_FUNCTIONS = 200,
	PAGE_PATH_MEMORY = 4 << 20,
};

struct drawing {
	struct way way;
	struct way_counts counts;
};

static void take_way(void *state, const struct sample *sample)
{
	struct drawing *drawing = state;

	way_find(&drawing->way, sample);
	way_counts_add(&drawing->counts, &drawing->way);
}

static void drawing_free(struct drawing *drawing)
{
	way_free(&drawing->way);
	way_counts_free(&drawing->counts);
}

static void *start_dot(struct export_job *job)
{
	(void)job;
	return xcalloc(1, sizeof(struct drawing));
}

static int finish_dot(void *state, struct export_job *job, struct error *error)
{
	const struct drawing *drawing = state;
	char omission[GRAPH_TEXT_SIZE];
	struct call_graph graph;

	(void)error;
	call_graph_take(&graph, &drawing->counts, export_limit(job, GRAPH_LINKS));
	export_dot(job->out, &graph, run_subject(job->run));
	if (describe_omission(omission, &graph) && graph.links_left_out)
		log_note("%s --limit N shows more.", omission);
	call_graph_free(&graph);
	return 0;
}

static void release_dot(void *state)
{
	drawing_free(state);
	free(state);
}

const struct export_format dot_export = {
	.name = "dot",
	.endings = { "gv" },
	.traits = FORMAT_TAKES_LIMIT | FORMAT_SHOWS_CALLERS,
	.start = start_dot,
	.take = take_way,
	.finish = finish_dot,
	.release = release_dot,
};

struct page {
	struct drawing drawing;
	struct profile paths;
	struct tally *tally;
	struct code_ranges ranges;
	struct code_copies code;
	struct results results;
	bool explains_results;
	struct arena function_starts;
	struct page_facts facts;
};

/* Files may disagree. */
static void note_fact(const char **fact, const char *value)
{
	if (value && value != *fact)
		*fact = !*fact || text_equal(value, *fact) ? value : "(several)";
}

static void note_facts(struct page_facts *facts, const struct capture *capture)
{
	note_fact(&facts->source, origin_name(capture->origin));
	note_fact(&facts->event, capture->event);
	note_fact(&facts->host, capture->host);
	note_fact(&facts->kernel, capture->kernel);
}

static void *start_page(struct export_job *job)
{
	struct page *page = xcalloc(1, sizeof(*page));
	unsigned int tables = BIT(TABLE_BRANCH) | BIT(TABLE_CALLER) | BIT(TABLE_INDIRECT);

	/* SPE records the conditionals that fell through, which the branch table leaves out. */
	if (run_capture(job->run)->origin == ORIGIN_SPE)
		tables |= BIT(TABLE_COND);
	page->tally = tally_new((struct tally_options){ tables, .raw = job->options.raw });
	page->paths = (struct profile){ .by_function = true, .memory_limit = PAGE_PATH_MEMORY };
	note_facts(&page->facts, run_capture(job->run));
	page->ranges.is_for_reading = true;
	page->explains_results = !job->options.raw && !job->options.no_fold;
	return page;
}

static void take_for_page(void *state, const struct sample *sample)
{
	struct page *page = state;

	tally_add(page->tally, sample);
	if (sample->flags & SAMPLE_IS_INDIRECT_SITE)
		return;
	note_facts(&page->facts, sample->capture);
	take_way(&page->drawing, sample);
	profile_add(&page->paths, sample, &page->drawing.way);
	code_ranges_add(&page->ranges, sample);
	code_copies_update(&page->code, &page->ranges, sample);
	if (page->explains_results)
		results_add(&page->results, sample);
}

static int finish_page(void *state, struct export_job *job, struct error *error)
{
	struct page *page = state;
	struct call_graph graph;
	struct listing branches;
	struct flows flows;

	(void)error;
	if (job->host)
		page->facts.host = job->host;
	tally_roll_up(page->tally, &page->ranges, &page->function_starts);
	profile_finish(&page->paths, 0);
	results_sort(&page->results);
	call_graph_take(&graph, &page->drawing.counts, GRAPH_LINKS);
	listing_take(&branches, page->tally, TABLE_BRANCH, NULL);
	flows_take(&flows, &branches, &page->ranges, &page->code, PAGE_FUNCTIONS);
	export_html(job->out, &(struct page_content){ .subject = run_subject(job->run),
						      .facts = page->facts,
						      .totals = run_totals(job->run),
						      .graph = &graph,
						      .paths = &page->paths,
						      .tally = page->tally,
						      .branches = &branches,
						      .flows = &flows,
						      .results = &page->results,
						      .rows = export_limit(job, PAGE_ROWS) });
	flows_free(&flows);
	listing_free(&branches);
	call_graph_free(&graph);
	return 0;
}

static void release_page(void *state)
{
	struct page *page = state;

	drawing_free(&page->drawing);
	profile_free(&page->paths);
	tally_free(page->tally);
	code_ranges_free(&page->ranges);
	code_copies_free(&page->code);
	results_free(&page->results);
	arena_free(&page->function_starts);
	free(page);
}

const struct export_format html_export = {
	.name = "html",
	.endings = { "htm" },
	.traits = FORMAT_TAKES_LIMIT | FORMAT_SHOWS_CALLERS | FORMAT_SHOWS_OUTCOMES |
		  FORMAT_TAKES_INDIRECT_SITES,
	.start = start_page,
	.take = take_for_page,
	.finish = finish_page,
	.release = release_page,
};
