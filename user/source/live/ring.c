// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/ring.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "bpf/record.h"
#include "decode/perf_entry.h"
#include "source/live/call_log.h"

enum {
	BATCH_MS = 50 /* not a count: the first sight of some code costs far more than a hit */
};

struct ring {
	struct ring_buffer *buffer;
	int map_fd;
	struct sample blank;
	struct ring_tables tables;
	struct probe_point any_syscall; /* the target of a log, in a run without points */
	uint64_t untrusted;
	struct sink sink;
	uint64_t batch_end_ns;
	enum ring_state state;

	struct branch branches[MAX_ENTRIES];
	struct frame frames[MAX_FRAMES];
	struct argument arguments[MAX_ARGUMENTS];
};

static void read_header(struct sample *sample, const struct record *record)
{
	sample->time_ns = record->time_ns;
	sample->cpu = record->cpu;
	sample->pid = record->pid;
	sample->tid = record->tid;
	memcpy(sample->comm, record->comm, sizeof(sample->comm) - 1);
	sample->flags |= SAMPLE_HAS_TIME | SAMPLE_HAS_CPU | SAMPLE_HAS_COMM;
	if (record->flags & RECORD_HAS_TASK)
		sample->flags |= SAMPLE_HAS_TASK;
	if (record->flags & RECORD_NOT_RECORDING)
		sample->flags |= SAMPLE_NOT_RECORDING;
	if (record->flags & RECORD_IS_FROZEN && sample->capture->origin == ORIGIN_LBR)
		sample->flags |= SAMPLE_IS_FROZEN;
}

static void read_hit(struct sample *sample, const struct record *record, struct probe_point *point)
{
	struct target *target = &point->target;
	bool by_breakpoint = record->flags & RECORD_BY_BREAKPOINT;

	target->via = by_breakpoint ? breakpoint_for(target->kind) : point->probe_via;
	sample->target = target;
	sample->ip = by_breakpoint ? record->ip : target->start ? target_address(target) : 0;
	sample->unproven = record->unproven;
	if (sample->capture->origin == ORIGIN_LBR)
		sample->flags |= SAMPLE_IS_SNAPSHOT;
	if (target_has_value(target)) {
		sample->flags |= SAMPLE_HAS_RETVAL;
		sample->retval = value_from_register(target->result, record->value);
	}
}

static void read_site(struct sample *sample, const struct record *record,
		      const struct site_probe *site)
{
	sample->target = site->target;
	sample->flags |= SAMPLE_IS_INDIRECT_SITE;
	sample->branches[0] = (struct branch){ site->addr, record->value, .entries = 1,
					       .type = (uint8_t)site->type };
	sample->count = sample->delivered = 1;
}

static void read_arrays(struct ring *ring, struct sample *sample, const struct record *record)
{
	const uint64_t *entries = (const uint64_t *)(record + 1);
	const uint64_t *frames = entries + (size_t)record->entries * ENTRY_WORDS;

	perf_entries_decode(ring->branches, entries, record->entries, &sample->capture->can);
	sample->branches = ring->branches;
	sample->count = sample->delivered = record->entries;
	for (size_t i = 0; i < record->frames; i++)
		ring->frames[i] = (struct frame){ .addr = frames[i] };
	sample->stack = ring->frames;
	sample->stack_depth = record->frames;
}

static void read_arguments(struct ring *ring, struct sample *sample, const struct record *record,
			   const void *record_end)
{
	const struct argument_record *end = record_end;

	sample->arguments = ring->arguments;
	sample->argument_count = plans_read_arguments(
		ring->tables.plans, record->target, sample->target->via, end - 1, ring->arguments);
}

/* A negative result makes libbpf stop after this record. */
static int on_record(void *context, void *data, size_t size)
{
	struct ring *ring = context;
	const struct log_header *log =
		((const struct record *)data)->flags & RECORD_IS_LOG ? data : NULL;
	const struct record *record = log ? call_log_hit(log) : data;
	struct sample sample = ring->blank;

	sideband_advance(ring->tables.sideband, record->time_ns);
	read_header(&sample, record);
	read_arrays(ring, &sample, record);
	if (record->flags & RECORD_IS_SAMPLE)
		sample.ip = record->ip;
	else if (record->flags & RECORD_IS_SITE)
		read_site(&sample, record, &ring->tables.sites->at[record->target]);
	else
		read_hit(&sample, record,
			 ring->tables.points->count ? &ring->tables.points->at[record->target]
						    : &ring->any_syscall);
	if (log)
		call_log_deliver(log, &sample, ring->sink);
	if (ring->tables.plans && !(record->flags & (RECORD_IS_SAMPLE | RECORD_IS_SITE)))
		read_arguments(ring, &sample, record, (const char *)data + size);
	ring->untrusted += (sample.flags & SAMPLE_NOT_RECORDING) != 0;
	if (!ring->sink.take(ring->sink.context, &sample))
		ring->state = RING_REFUSED;
	else if (coarse_now_ns() >= ring->batch_end_ns)
		ring->state = RING_HAS_MORE;
	return ring->state == RING_EMPTY ? 0 : -EAGAIN;
}

int ring_open(struct ring **out, int map_fd, const struct sample *blank, struct ring_tables tables,
	      struct error *error)
{
	struct ring *ring = *out = xcalloc(1, sizeof(*ring));

	ring->map_fd = map_fd;
	ring->blank = *blank;
	ring->tables = tables;
	ring->any_syscall.target = (struct target){ "system call", TARGET_EXIT,
						    .result = { VALUE_SIGNED, sizeof(long) } };
	ring->buffer = ring_buffer__new(map_fd, on_record, ring, NULL);
	if (ring->buffer)
		return 0;
	fail_errno(error, errno, "cannot map the ring buffer");
	return error_fix(error, "choose a smaller --buffer");
}

int ring_fd(const struct ring *ring)
{
	return ring->map_fd;
}

enum ring_state ring_deliver(struct ring *ring, struct sink sink)
{
	uint64_t started = now_ns();

	ring->sink = sink;
	ring->batch_end_ns = started + BATCH_MS * NS_PER_MS;
	ring->state = RING_EMPTY;
	ring_buffer__consume(ring->buffer);
	if (ring->state == RING_EMPTY)
		sideband_advance(ring->tables.sideband, started);
	return ring->state;
}

uint64_t ring_untrusted(const struct ring *ring)
{
	return ring->untrusted;
}

void ring_close(struct ring *ring)
{
	if (ring)
		ring_buffer__free(ring->buffer);
	free(ring);
}
