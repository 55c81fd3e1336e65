// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What exports call a place. Each name is valid UTF-8 without control characters. */
#ifndef BRANCHSNOOP_VIEW_EXPORT_NAME_H
#define BRANCHSNOOP_VIEW_EXPORT_NAME_H

#include "symbol/site.h"
#include "view/location.h"

#define REST_NAME "(rare paths, merged)"
#define UNKNOWN_NAME "(unknown)"

/* Untrusted @text, with what is harmful in it as \xNN. Returns @out's text. */
const char *name_escape(struct location_text *out, const char *text);

/* @site's function, or its address and binary. */
const char *name_of_function(struct location_text *out, struct site *site);

#endif
