// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Colours, named for what they mean. */
#ifndef BRANCHSNOOP_VIEW_COLOR_H
#define BRANCHSNOOP_VIEW_COLOR_H

#include <stdbool.h>

#include "base/writer.h"

enum color {
	COLOR_PLAIN,
	COLOR_TARGET,
	COLOR_ASIDE, /* what a reader may skip */
	COLOR_DOUBT, /* what may be missing or untrue */
	COLOR_TROUBLE, /* an error or a mispredict */
};

/* Text for people, with colour or without. */
struct pen {
	struct writer *out;
	bool color;
};

/* What follows is in @color, until the next call. */
void pen_color(struct pen pen, enum color color);

/* Writes the program's own @text in @color. */
void pen_write(struct pen pen, enum color color, const char *text);

/* Writes @text, which may hold any bytes, so that it cannot harm a terminal. */
void pen_write_untrusted(struct pen pen, enum color color, const char *text);

#endif
