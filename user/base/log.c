// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

enum {
	LINE_SIZE = 2048
};

static bool is_verbose;

void log_set_verbose(bool verbose)
{
	is_verbose = verbose;
}

bool log_is_verbose(void)
{
	return is_verbose;
}

static void PRINTF_LIKE(2, 0) write_line(const char *prefix, const char *format, va_list args)
{
	char line[LINE_SIZE], safe[LINE_SIZE];

	vsnprintf(line, sizeof(line), format, args);
	text_escape(safe, sizeof(safe), line);
	fprintf(stderr, "%s%s\n", prefix, safe);
}

#define LOG(prefix, format)                       \
	do {                                      \
		va_list args;                     \
		va_start(args, format);           \
		write_line(prefix, format, args); \
		va_end(args);                     \
	} while (0)

void log_status(const char *format, ...)
{
	LOG("", format);
}

void log_note(const char *format, ...)
{
	LOG("note: ", format);
}

void log_warning(const char *format, ...)
{
	LOG("warning: ", format);
}

void log_debug(const char *format, ...)
{
	if (is_verbose)
		LOG("debug: ", format);
}

void log_progress(const char *what, size_t done, size_t all)
{
	if (all && isatty(STDERR_FILENO))
		fprintf(stderr, "\r%s: %zu of %zu%s", what, done, all, done == all ? "\n" : "");
	else if (all && !done)
		log_status("%s: %zu", what, all);
}
