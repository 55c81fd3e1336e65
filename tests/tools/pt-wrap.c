// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* pt-wrap [--whole-cpu] CHUNK [MAPS] <RAW >FILE: puts a raw Intel PT stream in a perf.data, in
 * AUXTRACE records of CHUNK bytes. It is that of thread 8 of process 7, or of CPU 0, where that
 * thread ran first. MAPS is a copy of the process's /proc/PID/maps. It shares no code with the
 * product. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	PID = 7,
	TID = 8,
	OTHER_PID = 9,
	PMU_TYPE = 8,
	AUXTRACE_INFO = 70,
	AUXTRACE = 71,
	INTEL_PT = 1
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
			  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID, .exclude_kernel = 1 },
	};

	if (fseek(stdout, 0, SEEK_SET))
		err(1, "standard output must be a file");
	fwrite(&start, sizeof(start), 1, stdout);
}

static void write_info(void)
{
	struct {
		struct perf_event_header header;
		uint64_t kind, words[10];
	} info = { { AUXTRACE_INFO, 0, sizeof(info) }, INTEL_PT, { PMU_TYPE } };

	fwrite(&info, sizeof(info), 1, stdout);
}

static void write_task(uint32_t pid, uint32_t tid)
{
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
	} start = { { PERF_RECORD_ITRACE_START, 0, sizeof(start) }, pid, tid };

	fwrite(&start, sizeof(start), 1, stdout);
}

static void write_mapping(char *line)
{
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t start, size, offset;
		char name[512];
	} mapping = { { PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, sizeof(mapping) },
		      PID,
		      .tid = PID };
	const char *name = strchr(line, '/');

	mapping.start = strtoull(line, &line, 16);
	mapping.size = strtoull(line + 1, &line, 16) - mapping.start;
	if (!name || strncmp(line, " r-xp ", 6) != 0)
		return;
	mapping.offset = strtoull(line + 6, NULL, 16);
	snprintf(mapping.name, sizeof(mapping.name), "%.*s", (int)strcspn(name, "\n"), name);
	fwrite(&mapping, sizeof(mapping), 1, stdout);
}

static void write_mappings(const char *path)
{
	FILE *maps = fopen(path, "re");
	char line[1024];

	if (!maps)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), maps))
		write_mapping(line);
	fclose(maps);
}

static void write_trace(size_t chunk_size, bool is_whole_cpu)
{
	struct {
		struct perf_event_header header;
		uint64_t size, offset, reference;
		uint32_t stream, tid, cpu, unused;
	} record = { { AUXTRACE, 0, sizeof(record) },
		     .tid = is_whole_cpu ? UINT32_MAX : TID,
		     .cpu = is_whole_cpu ? 0 : UINT32_MAX };
	char *bytes = malloc(chunk_size + 8);

	for (size_t size; bytes && (size = fread(bytes, 1, chunk_size, stdin));
	     record.offset += size) {
		memset(bytes + size, 0, 8);
		record.size = (size + 7) / 8 * 8;
		fwrite(&record, sizeof(record), 1, stdout);
		fwrite(bytes, 1, record.size, stdout);
	}
	free(bytes);
}

int main(int argc, char **argv)
{
	bool is_whole_cpu = argc > 1 && strcmp(argv[1], "--whole-cpu") == 0;

	argc -= is_whole_cpu;
	argv += is_whole_cpu;
	if (argc < 2)
		errx(2, "usage: pt-wrap [--whole-cpu] CHUNK [MAPS] <RAW >FILE");
	write_start(0);
	write_info();
	write_task(PID, TID);
	if (!is_whole_cpu)
		write_task(OTHER_PID, OTHER_PID);
	if (argc > 2)
		write_mappings(argv[2]);
	write_trace(strtoull(argv[1], NULL, 0), is_whole_cpu);
	write_start((uint64_t)ftell(stdout));
	return fflush(stdout) != 0;
}
