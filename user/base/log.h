// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* One-line messages on standard error. Their arguments may be untrusted: they are escaped. */
#ifndef BRANCHSNOOP_BASE_LOG_H
#define BRANCHSNOOP_BASE_LOG_H

#include <stdbool.h>

#include "base/macros.h"

void log_set_verbose(bool verbose);
bool log_is_verbose(void);

void log_status(const char *format, ...) PRINTF_LIKE(1, 2); /* no prefix */
void log_note(const char *format, ...) PRINTF_LIKE(1, 2);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void log_debug(const char *format, ...) PRINTF_LIKE(1, 2); /* only with --verbose */

#endif
