// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* make-recording SAMPLES DISTINCT SEED [KERNEL_BASE [SHIFT]]: writes a perf.data to standard
 * output.
 *
 * Each sample has 32 entries, drawn from DISTINCT kernel branches. Branch N goes from 64 * N + 16
 * to 64 * N + 32, counted from KERNEL_BASE. With SHIFT, branch 0 is that many times as common, and
 * always mispredicted. WITHOUT_CYCLES in the environment leaves those out. It shares no code with
 * the product. */
#include <err.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	DEPTH = 32,
	SAMPLES_PER_ROUND = 512,
	FINISHED_ROUND = 68,
	KERNEL_SIZE = 1 << 24
};

struct section {
	uint64_t offset, size;
};

struct start {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, types;
	uint64_t features[4];
	struct perf_event_attr attr;
	struct section ids;
};

struct kernel_mapping {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, text;
	uint8_t id_size, unused[3], id[20];
	uint32_t protection, flags;
	char name[24];
};

struct sample {
	struct perf_event_header header;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time_ns, count;
	struct perf_branch_entry entries[DEPTH];
};

static uint64_t next_random(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005 + 1442695040888963407;
	return *seed >> 33;
}

static void write_start(uint64_t samples, uint64_t base)
{
	struct kernel_mapping mapping = {
		{ PERF_RECORD_MMAP2, PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_MMAP_BUILD_ID,
		  sizeof(mapping) },
		UINT32_MAX,
		0,
		base,
		KERNEL_SIZE,
		base,
		20,
		.id = "a made-up kernel id",
		.name = "[kernel.kallsyms]_text"
	};
	struct start start = {
		.magic = "PERFILE2",
		.size = offsetof(struct start, attr),
		.attr_size = sizeof(start.attr) + sizeof(start.ids),
		.attrs = { offsetof(struct start, attr), sizeof(start.attr) + sizeof(start.ids) },
		.data = { sizeof(start),
			  sizeof(mapping) + samples * sizeof(struct sample) +
				  samples / SAMPLES_PER_ROUND * sizeof(struct perf_event_header) },
		.attr = { .size = sizeof(start.attr),
			  .sample_period = 1,
			  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					 PERF_SAMPLE_BRANCH_STACK,
			  .branch_sample_type = PERF_SAMPLE_BRANCH_ANY },
	};

	fwrite(&start, sizeof(start), 1, stdout);
	fwrite(&mapping, sizeof(mapping), 1, stdout);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: make-recording SAMPLES DISTINCT SEED [KERNEL_BASE [SHIFT]]");

	uint64_t samples = strtoull(argv[1], NULL, 0), distinct = strtoull(argv[2], NULL, 0),
		 seed = strtoull(argv[3], NULL, 0);
	uint64_t base = argc > 4 ? strtoull(argv[4], NULL, 0) : 0xffffffff81000000,
		 shift = argc > 5 ? strtoull(argv[5], NULL, 0) : 1;
	struct sample sample = { { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, sizeof(sample) },
				 base,
				 7,
				 7,
				 .count = DEPTH };

	int has_cycles = !getenv("WITHOUT_CYCLES");

	write_start(samples, base);
	for (uint64_t i = 1; i <= samples; i++) {
		sample.time_ns = i * 1000000;
		for (int j = 0; j < DEPTH; j++) {
			uint64_t drawn = next_random(&seed) % (distinct + shift - 1),
				 branch = drawn < distinct ? drawn : 0;
			int missed = (shift > 1 && !branch) || next_random(&seed) % 16 == 0;

			sample.entries[j] = (struct perf_branch_entry){
				base + 64 * branch + 16, base + 64 * branch + 32, missed != 0,
				!missed,
				.cycles = (has_cycles ? next_random(&seed) % 20 + 1 : 0) & 0xff
			};
		}
		fwrite(&sample, sizeof(sample), 1, stdout);
		if (i % SAMPLES_PER_ROUND == 0)
			fwrite(&(struct perf_event_header){ FINISHED_ROUND, 0,
							    sizeof(struct perf_event_header) },
			       sizeof(struct perf_event_header), 1, stdout);
	}
	return 0;
}
