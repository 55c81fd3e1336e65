// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Samples one by one, as `trace` prints them. */
#ifndef BRANCHSNOOP_VIEW_TRACE_H
#define BRANCHSNOOP_VIEW_TRACE_H

#include "base/writer.h"
#include "model/sample.h"

struct trace_style {
	bool json;
	bool color;
	bool raw; /* nothing was removed, so the number of the tracer's entries is not known */
	bool finds_shape; /* in text, loops become counts and calls indent */
	bool disassembles, shows_source;
	const char *source_tree; /* or NULL */
};

struct trace_view;

/* Writes the heading, if the style has one. @out must outlive the view. */
struct trace_view *trace_view_new(struct writer *out, const struct capture *capture,
				  struct trace_style style);
void trace_view_sample(struct trace_view *view, const struct sample *sample);

/* Writes the closing summary, if the style has one. */
void trace_view_end(struct trace_view *view, const struct totals *totals);
void trace_view_free(struct trace_view *view); /* accepts NULL */

#endif
