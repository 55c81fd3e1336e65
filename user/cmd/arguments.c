// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/arguments.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "base/parse.h"
#include "base/text.h"

void exit_with_usage_error(const struct error *error)
{
	error_print(error, "error");
	exit(EXIT_USAGE);
}

void reject_argument(const char *option, const char *value, const char *expected)
{
	struct error error;

	fail_usage(&error, "%s cannot be '%s'", option, value);
	error_fix(&error, "give %s", expected);
	exit_with_usage_error(&error);
}

uint64_t argument_number(const char *option, const char *value, uint64_t least, uint64_t most)
{
	char expected[ERROR_TEXT_SIZE];
	uint64_t number;

	if (parse_unsigned(value, &number) && number >= least && number <= most)
		return number;
	if (most == UINT64_MAX)
		snprintf(expected, sizeof(expected), "a whole number, %" PRIu64 " or more", least);
	else
		snprintf(expected, sizeof(expected), "a whole number from %" PRIu64 " to %" PRIu64,
			 least, most);
	reject_argument(option, value, expected);
}

uint64_t argument_duration(const char *option, const char *value)
{
	uint64_t ns;

	if (!parse_duration(value, &ns) || !ns)
		reject_argument(option, value, "a time such as 10, 1.5s, 200ms or 5m");
	return ns;
}

unsigned int argument_choice(const char *option, const char *value, const char *const *choices)
{
	char expected[ERROR_TEXT_SIZE] = "";

	for (unsigned int i = 0; choices[i]; i++) {
		size_t used = strlen(expected);

		if (strcasecmp(value, choices[i]) == 0)
			return i;
		snprintf(expected + used, sizeof(expected) - used, "%s%s", i ? ", " : "one of ",
			 choices[i]);
	}
	reject_argument(option, value, expected);
}

char **parse_arguments(const struct argp *argp, int argc, char **argv, void *input)
{
	int ours = 1;

	while (ours < argc && !text_equal(argv[ours], "--"))
		ours++;
	argp_parse(argp, ours, argv, 0, NULL, input);
	if (ours + 1 == argc)
		reject_argument("the command after --", "",
				"a program to run, or leave out the --");
	return ours < argc ? argv + ours + 1 : NULL;
}
