// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/sideband.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "source/live/diagnose.h"

enum {
	PAGES_PER_CPU = 16
};

struct sideband {
	struct machine *machine;
	int map_fd; /* unused, but libbpf's per-CPU rings come with one */
	struct perf_buffer *rings;
};

struct ksymbol_record {
	struct perf_event_header header;
	uint64_t addr;
	uint32_t size;
	uint16_t type, flags;
	char name[];
};

/* Code that goes away keeps its name until other code takes its place, for the hits in flight. */
static void on_ksymbol(struct machine *machine, const struct ksymbol_record *record)
{
	if (!(record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		machine_add_generated_code(machine, record->name, record->addr, record->size);
}

static enum bpf_perf_event_ret on_record(void *context, int cpu, struct perf_event_header *header)
{
	struct sideband *sideband = context;

	(void)cpu;
	if (header->type == PERF_RECORD_KSYMBOL)
		on_ksymbol(sideband->machine, (const struct ksymbol_record *)header);
	else if (header->type == PERF_RECORD_LOST)
		machine_refresh_kernel(sideband->machine);
	return LIBBPF_PERF_EVENT_CONT;
}

int sideband_open(struct sideband **out, struct machine *machine, struct error *error)
{
	struct sideband *sideband = *out = xcalloc(1, sizeof(*sideband));
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.ksymbol = 1,
	};

	sideband->machine = machine;
	sideband->map_fd =
		bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "bsnoop_sideband", sizeof(int),
			       sizeof(int), (__u32)libbpf_num_possible_cpus(), NULL);
	if (sideband->map_fd < 0)
		return diagnose_bpf_load(error, errno);
	sideband->rings = perf_buffer__new_raw(sideband->map_fd, PAGES_PER_CPU, &attr, on_record,
					       sideband, NULL);
	if (sideband->rings)
		return 0;
	fail_errno(error, errno, "cannot listen for code that the kernel loads");
	return error_fix(error, "run as root, or raise kernel.perf_event_mlock_kb");
}

void sideband_update(struct sideband *sideband)
{
	perf_buffer__consume(sideband->rings);
}

void sideband_close(struct sideband *sideband)
{
	if (!sideband)
		return;
	perf_buffer__free(sideband->rings);
	if (sideband->map_fd >= 0)
		close(sideband->map_fd);
	free(sideband);
}
