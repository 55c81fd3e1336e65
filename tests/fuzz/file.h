// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Feeds a fuzzer's input through the whole pipeline, as a file of one format. */
#ifndef BRANCHSNOOP_TESTS_FUZZ_FILE_H
#define BRANCHSNOOP_TESTS_FUZZ_FILE_H

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/table/tally.h"
#include "base/bits.h"
#include "cmd/run.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void count_sample(void *tally, const struct sample *sample)
{
	tally_add(tally, sample);
}

static inline int fuzz_file(const char *format, const uint8_t *data, size_t size)
{
	struct run_options options = { .files.format = format, .search.no_lines = true };
	struct tally *tally =
		tally_new((struct tally_options){ .tables = BIT(TABLE_KIND_COUNT) - 1 });
	struct catalog *catalog = catalog_new();
	int fd = memfd_create("input", 0);
	struct run *run = NULL;
	struct error error;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	vec_push(&options.files.paths, path);
	if (write(fd, data, size) == (ssize_t)size && !run_open(&run, &options, catalog, &error))
		run_to_end(run, (struct consumer){ count_sample, NULL, tally }, &error);
	run_close(run);
	tally_free(tally);
	catalog_free(catalog);
	vec_free(&options.files.paths);
	close(fd);
	return 0;
}

#endif
