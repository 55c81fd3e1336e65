// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What every fuzzer shares. */
#ifndef BRANCHSNOOP_TESTS_FUZZ_FUZZER_H
#define BRANCHSNOOP_TESTS_FUZZ_FUZZER_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds)
{
	if (!holds)
		abort();
}

/* Whatever is refused on the command line is refused as wrong usage, with a reason. */
static inline void require_usage_error(const struct error *error)
{
	require(error->is_usage && error->what[0]);
}

/* As an argument would be: up to the first NUL, with no byte to spare after it. */
static inline char *input_as_text(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *exact = strdup(text);

	free(text);
	return exact;
}

#endif
