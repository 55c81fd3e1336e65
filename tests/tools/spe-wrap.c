// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* spe-wrap CHUNK RAW... >FILE: puts raw Arm SPE streams in a perf.data, as those of CPU 0, 1 and so
 * on, taking turns in AUXTRACE records of CHUNK bytes. It shares no code with the product. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	PMU_TYPE = 8,
	AUXTRACE_INFO = 70,
	AUXTRACE = 71,
	ARM_SPE = 4,
	MAX_CPUS = 8
};

struct section {
	uint64_t offset, size;
};

static void write_start(uint64_t file_size)
{
	struct start {
		char magic[8];
		uint64_t size, attr_size;
		struct section attrs, data, types;
		uint64_t features[4];
		struct perf_event_attr attr;
		struct section ids;
	} start = {
		.magic = "PERFILE2",
		.size = offsetof(struct start, attr),
		.attr_size = sizeof(start.attr) + sizeof(start.ids),
		.attrs = { offsetof(struct start, attr), sizeof(start.attr) + sizeof(start.ids) },
		.data = { sizeof(start), file_size - sizeof(start) },
		.attr = { PMU_TYPE, sizeof(start.attr), .sample_period = 1,
			  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID },
	};

	if (fseek(stdout, 0, SEEK_SET))
		err(1, "standard output must be a file");
	fwrite(&start, sizeof(start), 1, stdout);
}

static void write_info(void)
{
	struct {
		struct perf_event_header header;
		uint64_t kind, pmu_type, is_per_cpu;
	} info = { { AUXTRACE_INFO, 0, sizeof(info) }, ARM_SPE, PMU_TYPE, true };

	fwrite(&info, sizeof(info), 1, stdout);
}

/* False at the end of @raw. */
static bool write_chunk(FILE *raw, uint32_t cpu, size_t chunk_size)
{
	struct {
		struct perf_event_header header;
		uint64_t size, offset, reference;
		uint32_t stream, tid, cpu, unused;
	} record = { { AUXTRACE, 0, sizeof(record) },
		     .offset = (uint64_t)ftell(raw),
		     .stream = cpu,
		     .tid = UINT32_MAX,
		     .cpu = cpu };
	char *bytes = calloc(chunk_size + 8, 1);

	if (!bytes)
		err(1, "a chunk");
	record.size = (fread(bytes, 1, chunk_size, raw) + 7) / 8 * 8;
	if (record.size) {
		fwrite(&record, sizeof(record), 1, stdout);
		fwrite(bytes, 1, record.size, stdout);
	}
	free(bytes);
	return record.size;
}

int main(int argc, char **argv)
{
	FILE *streams[MAX_CPUS];
	uint32_t count = (uint32_t)argc - 2;

	if (argc < 3 || count > MAX_CPUS)
		errx(2, "usage: spe-wrap CHUNK RAW... >FILE");
	for (uint32_t cpu = 0; cpu < count; cpu++) {
		streams[cpu] = fopen(argv[2 + cpu], "re");
		if (!streams[cpu])
			err(1, "%s", argv[2 + cpu]);
	}
	write_start(0);
	write_info();
	for (bool has_more = true; has_more;) {
		has_more = false;
		for (uint32_t cpu = 0; cpu < count; cpu++)
			has_more |= write_chunk(streams[cpu], cpu, strtoull(argv[1], NULL, 0));
	}
	write_start((uint64_t)ftell(stdout));
	return fflush(stdout) != 0;
}
