// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One-line messages on standard error. Their arguments may be untrusted: they are escaped. */
#ifndef BRANCHSNOOP_BASE_LOG_H
#define BRANCHSNOOP_BASE_LOG_H

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

void log_set_verbose(bool verbose);
bool log_is_verbose(void);

void log_status(const char *format, ...) PRINTF_LIKE(1, 2); /* no prefix */
/* "@what: 3 of 40", rewritten in place on a terminal; elsewhere said once. @done ends at @all. */
void log_progress(const char *what, size_t done, size_t all);
void log_note(const char *format, ...) PRINTF_LIKE(1, 2);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void log_debug(const char *format, ...) PRINTF_LIKE(1, 2); /* only with --verbose */

#endif
