// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Intel PT as a source. A stream is cut at each PSB, where decoding can start afresh, so that
 * memory follows the longest segment and not the trace. */
#include <inttypes.h>

#include "base/bits.h"
#include "base/log.h"
#include "decode/lbr.h"
#include "decode/pt.h"
#include "model/branch_filter.h"
#include "model/location.h"
#include "source/file/pt/flow.h"
#include "source/file/walker.h"

enum {
	BATCH_SIZE = 256,
	LARGEST_SEGMENT = 16 << 20,
	FIRST_LBR_BLOCK = 8,
	BASIC_BLOCK = 4,
	LBR_BLOCKS = 3,
	ENTRIES_PER_BLOCK = 10,
};

struct decoder {
	struct pt_output output;
	struct walker walker;
	bool has_explained_code, has_warned;
};

struct stream {
	struct pt_state packets;
	struct history history;
	struct flow flow;
	VEC(uint8_t) segment;
	uint64_t segment_offset;
	size_t next_sync; /* where in it the next segment starts; 0 until that is seen */
};

/* What packets tell without the code. */
struct skim {
	struct history *history;
	uint64_t interrupted_at; /* from a FUP that may be followed by a TIP; or 0 */
	bool fup_is_taken; /* the next FUP belongs to an earlier packet, or restates the IP */
	unsigned int block;
	uint64_t ip, items[LBR_BLOCKS][32];
	uint32_t present[LBR_BLOCKS];
};

static void deliver_block(struct skim *skim)
{
	struct branch branches[LBR_BLOCKS * ENTRIES_PER_BLOCK],
		*oldest = branches + ARRAY_SIZE(branches);

	for (size_t block = 0; block < LBR_BLOCKS; block++) {
		for (size_t item = 0; item < (size_t)ENTRIES_PER_BLOCK * LBR_REGISTER_COUNT;
		     item += LBR_REGISTER_COUNT)
			if (bit_field(skim->present[block], (unsigned int)item,
				      LBR_REGISTER_COUNT) == BIT(LBR_REGISTER_COUNT) - 1)
				*--oldest = lbr_decode_record(LBR_FORMAT_INFO,
							      &skim->items[block][item]);
		skim->present[block] = 0;
	}
	history_deliver(skim->history, oldest, (size_t)(branches + ARRAY_SIZE(branches) - oldest),
			skim->ip);
	skim->ip = 0;
}

static void read_block(struct skim *skim, const struct packet *packet)
{
	unsigned int block = skim->block - FIRST_LBR_BLOCK;

	if (packet->kind == PT_BBP) {
		skim->block = packet->value & 0x1f;
	} else if (packet->kind == PT_BEP) {
		deliver_block(skim);
	} else if (packet->kind == PT_OVF) {
		memset(skim->present, 0, sizeof(skim->present));
	} else if (packet->kind == PT_BIP && block < LBR_BLOCKS) {
		skim->items[block][packet->detail] = packet->value;
		skim->present[block] |= BIT(packet->detail);
	} else if (packet->kind == PT_BIP && skim->block == BASIC_BLOCK && !packet->detail) {
		skim->ip = packet->value;
	}
}

static void read_target(struct skim *skim, const struct packet *packet, bool is_wanted)
{
	unsigned int kind = packet->kind;
	bool announces_fup =
		(kind == PT_PTW || kind == PT_EXSTOP || kind == PT_BEP) && packet->detail;

	if (kind == PT_TIP && packet->detail && is_wanted) {
		skim->history->has_gap = true;
		history_add(skim->history,
			    skim->interrupted_at ? skim->interrupted_at : MADE_UP_ADDRESS,
			    packet->value, skim->interrupted_at ? BRANCH_IRQ : BRANCH_UNKNOWN);
	}
	if (kind == PT_FUP)
		skim->interrupted_at = packet->detail && !skim->fup_is_taken ? packet->value : 0;
	else if ((kind >= PT_TNT && kind <= PT_TIP_PGD) || kind == PT_OVF)
		skim->interrupted_at = 0;
	if (announces_fup || kind == PT_PSB || kind == PT_OVF ||
	    (kind == PT_MODE && packet->value >> 5 && !(packet->value & 2)))
		skim->fup_is_taken = true;
	else if (kind == PT_FUP || kind == PT_PSBEND || kind == PT_TIP_PGE)
		skim->fup_is_taken = false;
}

/* Takes the LBR blocks of the first @size bytes, and the bare targets of those after @followed. */
static void skim_segment(struct stream *stream, size_t size, size_t followed)
{
	struct piece piece = { cursor_over(stream->segment.at, size), size, true };
	struct skim skim = { .history = &stream->history };
	struct pt_state state = { 0 };
	struct packet packets[BATCH_SIZE];

	for (size_t count; (count = pt_decode(&state, &piece, packets, BATCH_SIZE));) {
		for (size_t i = 0; i < count; i++) {
			read_block(&skim, &packets[i]);
			read_target(&skim, &packets[i], packets[i].offset >= followed);
		}
	}
}

static void warn_once(struct decoder *decoder, const char *fault, uint64_t offset)
{
	if (!decoder->has_warned)
		log_warning("%s, at offset %" PRIu64 " of its trace: %s; going on at the next PSB",
			    decoder->output.reading->input->name, offset, fault);
	decoder->has_warned = true;
	decoder->output.reading->totals->skipped++;
}

static void explain_fault(struct decoder *decoder, const struct stream *stream,
			  const struct flow_result *result)
{
	if (!result->lacks_code) {
		warn_once(decoder, result->fault, stream->segment_offset + result->followed);
		return;
	}
	if (!decoder->has_explained_code)
		log_note(
			"the code at 0x%" PRIx64
			" is not at hand. Without it, conditionals, direct branches and most returns cannot be known, only interrupts and where indirect branches went. Give --binary or --symfs",
			result->ip);
	decoder->has_explained_code = true;
}

/* Decodes the segment in hand, and keeps the start of the next. */
static void end_segment(struct decoder *decoder, struct stream *stream)
{
	size_t size = stream->next_sync ? stream->next_sync : stream->segment.count;

	if (!size)
		return;

	struct flow_result result = flow_follow(&stream->flow, &stream->history, stream->segment.at,
						stream->segment.count);

	if (result.fault)
		explain_fault(decoder, stream, &result);
	skim_segment(stream, size, result.followed);
	stream->segment.count -= size;
	stream->segment_offset += size;
	stream->next_sync = 0;
	memmove(stream->segment.at, stream->segment.at + size, stream->segment.count);
}

static void break_off(struct decoder *decoder, struct stream *stream)
{
	while (stream->segment.count)
		end_segment(decoder, stream);
	stream->flow = (struct flow){ 0 };
	stream->history.has_gap = stream->history.branches.count != 0;
}

static void take_packet(struct decoder *decoder, struct stream *stream, const struct packet *packet,
			const uint8_t *bytes)
{
	if (packet->kind < PACKET_FIRST_KIND || stream->segment.count > LARGEST_SEGMENT) {
		if (packet->kind != PACKET_SKIPPED)
			warn_once(decoder,
				  packet->kind == PACKET_TRUNCATED ? "a truncated packet"
				  : packet->kind == PACKET_INVALID ? "an invalid packet"
								   : "no PSB in 16 MB",
				  packet->offset);
		break_off(decoder, stream);
		return;
	}
	if (!stream->segment.count && packet->kind != PT_PSB)
		return;
	if (!stream->segment.count)
		stream->segment_offset = packet->offset;
	else if (packet->kind == PT_PSB && !stream->next_sync)
		stream->next_sync = stream->segment.count;
	vec_reserve(&stream->segment, stream->segment.count + packet->size);
	memcpy(stream->segment.at + stream->segment.count, bytes, packet->size);
	stream->segment.count += packet->size;
	if (stream->next_sync && (packet->kind == PT_PSBEND || packet->kind == PT_OVF))
		end_segment(decoder, stream);
}

static void release(void *state)
{
	struct stream *stream = state;

	vec_free(&stream->history.branches);
	vec_free(&stream->segment);
}

static bool walk(void *context, void *state, const struct trace_chunk *ids, struct piece *piece)
{
	struct decoder *decoder = context;
	struct stream *stream = state;
	const uint8_t *start = piece->in.at;
	uint64_t start_offset = piece_offset(piece);
	struct packet packets[BATCH_SIZE];

	stream->history.output = &decoder->output;
	stream->history.stream = ids;
	for (size_t count; !decoder->output.was_refused &&
			   (count = pt_decode(&stream->packets, piece, packets, BATCH_SIZE));)
		for (size_t i = 0; i < count; i++)
			take_packet(decoder, stream, &packets[i],
				    packets[i].size ? start + (packets[i].offset - start_offset)
						    : NULL);
	if (piece->is_last) {
		break_off(decoder, stream);
		history_end(&stream->history);
		release(stream);
	}
	return !decoder->output.was_refused;
}

static void *open_decoder(const struct reading *reading, struct error *error)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));

	(void)error;
	*decoder = (struct decoder){ .output.reading = reading,
				     .walker = { walk, decoder,
						 .state_size = sizeof(struct stream) } };
	reading->capture->origin = ORIGIN_PT;
	reading->capture->can =
		(struct capabilities){ .filter = PERF_SAMPLE_BRANCH_ANY | FILTER_BOTH_RINGS };
	return decoder;
}

static bool feed(void *context, const struct trace_chunk *chunk, struct sink sink)
{
	struct decoder *decoder = context;

	decoder->output.sink = sink;
	return walker_feed(&decoder->walker, chunk);
}

static bool finish(void *context, struct sink sink)
{
	struct decoder *decoder = context;

	decoder->output.sink = sink;
	return walker_finish(&decoder->walker);
}

static void close_decoder(void *context)
{
	struct decoder *decoder = context;

	walker_free(&decoder->walker, release);
	vec_free(&decoder->output.copy);
	free(decoder);
}

const struct trace_decoder pt_decoder = { open_decoder, feed, finish, close_decoder };
