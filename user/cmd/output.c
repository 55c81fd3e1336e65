// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cmd/arguments.h"

enum {
	KEY_JSON = FIRST_LONG_KEY,
	KEY_COLOR
};

static const struct argp_option options_table[] = {
	{ "json", KEY_JSON, NULL, 0, "Write JSON", 0 },
	{ "output", 'o', "FILE", 0, "Write the results to FILE", 0 },
	{ "color", KEY_COLOR, "WHEN", 0, "auto (the default), always or never", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	static const char *const colors[] = { "auto", "always", "never", NULL };
	struct output_options *options = state->input;

	switch (key) {
	case KEY_JSON:
		options->json = true;
		return 0;
	case 'o':
		options->path = text_equal(value, "-") ? NULL : value;
		return 0;
	case KEY_COLOR:
		options->color = argument_choice("--color", value, colors);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp output_argp = { .options = options_table, .parser = parse_option };

static bool wants_color(enum color_choice choice, int fd)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (choice != COLOR_AUTO)
		return choice == COLOR_ALWAYS;
	return isatty(fd) && !(no_color && *no_color) && terminal && !text_equal(terminal, "dumb");
}

int output_open(struct output *output, const struct output_options *options, struct error *error)
{
	int fd = options->path ? open(options->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)
			       : STDOUT_FILENO;

	if (fd < 0) {
		fail_errno(error, errno, "cannot create '%s'", options->path);
		return error_fix(error, "give -o a file in a folder that you can write to");
	}
	output->writer = writer_new(fd);
	output->name = options->path ? options->path : "standard output";
	output->color = wants_color(options->color, fd);
	return 0;
}

bool output_is_alive(struct output *output)
{
	/* With nothing to write, only poll() tells that a pipe's reader has gone. */
	struct pollfd end = { .fd = output->writer->fd };

	return writer_flush(output->writer) && poll(&end, 1, 0) <= 0;
}

int output_close(struct output *output, int result, struct error *error)
{
	struct writer *writer = output->writer;

	writer_flush(writer);
	if (writer->fd != STDOUT_FILENO && close(writer->fd) && !writer->error)
		writer->error = errno;
	if (!result && writer->error && writer->error != EPIPE) {
		fail_errno(error, writer->error, "cannot write to %s", output->name);
		result = error_fix(
			error, "the results are incomplete; make room, or write elsewhere with -o");
	}
	free(writer);
	return result;
}
