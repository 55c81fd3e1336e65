// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Arm SPE as a source: a sample of one branch for each record of a branch. */
#include "decode/spe.h"

#include <inttypes.h>

#include "base/bits.h"
#include "base/log.h"
#include "source/file/walker.h"

enum {
	BATCH_SIZE = 256
};

struct decoder {
	const struct reading *reading;
	struct walker walker;
	struct sink sink;
	uint64_t other_records;
	bool has_warned;
};

static bool deliver(struct decoder *decoder, const struct trace_chunk *stream,
		    const struct spe_record *record)
{
	struct sample sample = trace_sample(decoder->reading, stream);
	struct branch branch;

	if (!spe_branch(record, &branch)) {
		decoder->other_records++;
		return true;
	}
	/* The kernel keeps the thread's id in the context register of whichever level it runs at.
	 */
	if (record->present & (BIT(SPE_CONTEXT_EL1) | BIT(SPE_CONTEXT_EL2))) {
		sample.tid =
			(uint32_t)record
				->parts[record->present & BIT(SPE_CONTEXT_EL2) ? SPE_CONTEXT_EL2
									       : SPE_CONTEXT_EL1];
		sample.pid = sample.flags & SAMPLE_HAS_TASK ? sample.pid : sample.tid;
		sample.flags |= SAMPLE_HAS_TASK;
	}
	sample.ip = branch.from;
	sample.branches = &branch;
	sample.count = sample.delivered = 1;
	return decoder->sink.take(decoder->sink.context, &sample);
}

static void warn_once(struct decoder *decoder, const struct packet *packet)
{
	if (!decoder->has_warned)
		log_warning("%s has %s packet at offset %" PRIu64 " of its trace",
			    decoder->reading->input->name,
			    packet->kind == PACKET_TRUNCATED ? "a truncated" : "an invalid",
			    packet->offset);
	decoder->has_warned = true;
}

static bool walk(void *context, void *state, const struct trace_chunk *stream, struct piece *piece)
{
	struct decoder *decoder = context;
	struct spe_state *spe = state;
	struct packet packets[BATCH_SIZE];

	for (size_t count; (count = spe_decode(piece, packets, BATCH_SIZE));) {
		for (size_t i = 0; i < count; i++) {
			enum spe_progress progress = spe_assemble(spe, &packets[i]);

			if (packets[i].kind < PACKET_FIRST_KIND)
				warn_once(decoder, &packets[i]);
			decoder->reading->totals->skipped += progress == SPE_DROPPED_RECORD;
			if (progress == SPE_HAS_RECORD && !deliver(decoder, stream, &spe->record))
				return false;
		}
	}
	decoder->reading->totals->skipped += piece->is_last && spe_is_inside_record(spe);
	return true;
}

static void *open_decoder(const struct reading *reading, struct error *error)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	(void)error;
	*decoder =
		(struct decoder){ reading, .walker = { walk, decoder,
						       .state_size = sizeof(struct spe_state) } };
	reading->capture->origin = ORIGIN_SPE;
	machine_set_arch(reading->machine, ARCH_ARM64);
	return decoder;
}

static bool feed(void *context, const struct trace_chunk *chunk, struct sink sink)
{
	struct decoder *decoder = context;

	decoder->sink = sink;
	return walker_feed(&decoder->walker, chunk);
}

static bool finish(void *context, struct sink sink)
{
	struct decoder *decoder = context;

	decoder->sink = sink;
	if (decoder->other_records)
		log_note("%" PRIu64
			 " records are not of branches; `decode spe --records` shows them",
			 decoder->other_records);
	return walker_finish(&decoder->walker);
}

static void close_decoder(void *context)
{
	struct decoder *decoder = context;

	walker_free(&decoder->walker, NULL);
	free(decoder);
}

const struct trace_decoder spe_decoder = { open_decoder, feed, finish, close_decoder };
