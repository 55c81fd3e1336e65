// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/color.h"

#include "base/text.h"

enum {
	LONGEST_TEXT = 2048
};

void pen_color(struct pen pen, enum color color)
{
	static const char *const sequences[] = {
		[COLOR_PLAIN] = "\033[0m",  [COLOR_TARGET] = "\033[1m",	  [COLOR_ASIDE] = "\033[2m",
		[COLOR_DOUBT] = "\033[33m", [COLOR_TROUBLE] = "\033[31m",
	};

	if (pen.color)
		write_text(pen.out, sequences[color]);
}

void pen_write(struct pen pen, enum color color, const char *text)
{
	pen.color = pen.color && color != COLOR_PLAIN;
	pen_color(pen, color);
	write_text(pen.out, text);
	pen_color(pen, COLOR_PLAIN);
}

void pen_write_untrusted(struct pen pen, enum color color, const char *text)
{
	char safe[LONGEST_TEXT];

	text_escape(safe, sizeof(safe), text);
	pen_write(pen, color, safe);
}
