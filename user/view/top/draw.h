// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Paints `top` on ncurses' stdscr. */
#ifndef BRANCHSNOOP_VIEW_TOP_DRAW_H
#define BRANCHSNOOP_VIEW_TOP_DRAW_H

#include <stdbool.h>

#include "model/capture.h"
#include "view/top/browser.h"

struct top_header {
	const char *subject;
	const struct capture *capture;
	struct totals totals; /* since the last reset */
	double hits_per_second, useful_depth; /* negative until known */
	const char *message; /* the latest line of standard error; may be empty */
	bool has_ended;
};

/* Without this call, the screen has only bold and reverse video. */
void draw_in_color(void);

void draw_top(struct browser *browser, const struct top_header *header);

#endif
