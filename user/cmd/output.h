// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where a command's results go: standard output, or the file of -o. */
#ifndef BRANCHSNOOP_CMD_OUTPUT_H
#define BRANCHSNOOP_CMD_OUTPUT_H

#include <argp.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/writer.h"

enum color_choice {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER
};

struct output_options {
	const char *path;
	enum color_choice color;
	bool json;
};

/* -o, --color and --json. Its input is a struct output_options. */
extern const struct argp output_argp;

struct output {
	struct writer *writer;
	const char *name;
	bool color;
};

/* A new file is private to its owner, since results hold kernel addresses. */
int output_open(struct output *output, const struct output_options *options, struct error *error);

/* Flushes, and returns false once nobody can read what we write. */
bool output_is_alive(struct output *output);

/* Returns @result, or fails if it is 0 and a write failed. A closed pipe is no failure. */
int output_close(struct output *output, int result, struct error *error);

#endif
