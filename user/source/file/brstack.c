// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* `perf script` text as a source: one sample for each line that has entries. */
#include "decode/brstack.h"

#include <inttypes.h>

#include "base/log.h"
#include "source/file/format.h"
#include "source/news.h"
#include "symbol/named.h"

enum {
	BATCH_SIZE = 1024
};

struct reader {
	const struct reading *reading;
	VEC(struct text_entry) entries;
	VEC(struct branch) branches;
	struct text_context heading; /* with call stacks, the task stands some lines above */
	uint32_t mapped_pid; /* for samples that name no process */
	uint64_t line_number;
	bool has_warned;
};

static void *open_reader(const struct reading *reading, struct error *error)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	(void)error;
	reader->reading = reading;
	return reader;
}

static void read_other_line(struct reader *reader, char *text)
{
	struct news news = brstack_news(text);
	struct text_context heading = brstack_context(text, strlen(text));

	if (news.kind == NEWS_MAPPING && !news.is_kernel)
		reader->mapped_pid = news.pid;
	if (news.kind)
		news_apply(reader->reading->machine, &news);
	else if (heading.flags & SAMPLE_HAS_TIME)
		reader->heading = heading;
}

static struct frame place_of(struct sample *sample, const struct location *location)
{
	if (location->has_addr)
		return (struct frame){ location->addr,
				       machine_site(sample->machine, sample->pid, location->addr) };
	return machine_named_place(sample->machine, *location);
}

static void take_entries(struct reader *reader, struct sample *sample)
{
	vec_reserve(&reader->branches, reader->entries.count);
	sample->branches = reader->branches.at;
	sample->count = sample->delivered = reader->entries.count;
	for (size_t i = 0; i < sample->count; i++) {
		const struct text_entry *entry = &reader->entries.at[sample->count - 1 - i];
		struct frame from = place_of(sample, &entry->from),
			     to = place_of(sample, &entry->to);

		sample->branches[i] = entry->branch;
		sample->branches[i].from = from.addr;
		sample->branches[i].to = to.addr;
		sample->branches[i].edge = machine_join(sample->machine, from.site, to.site);
	}
}

static bool deliver(struct reader *reader, struct text_context context, struct sink sink)
{
	const struct reading *reading = reader->reading;

	if (!context.flags)
		context = reader->heading;
	reader->heading = (struct text_context){ 0 };

	struct sample sample = { reading->capture,
				 reading->machine,
				 NULL,
				 context.flags | SAMPLE_IS_LOCATED,
				 context.cpu,
				 context.flags & SAMPLE_HAS_TASK ? context.pid : reader->mapped_pid,
				 context.tid,
				 .time_ns = context.time_ns };

	memcpy(sample.comm, context.comm, sizeof(sample.comm));
	take_entries(reader, &sample);
	return sink.take(sink.context, &sample);
}

static void count_damage(struct reader *reader, unsigned int damaged)
{
	if (damaged && !reader->has_warned)
		log_warning("line %" PRIu64 " of %s has an entry that is cut or damaged",
			    reader->line_number, reader->reading->input->name);
	reader->has_warned |= damaged != 0;
	reader->reading->totals->skipped += damaged;
}

static bool read_line(struct reader *reader, char *text, struct sink sink)
{
	struct brstack_line line = brstack_line(text);
	struct text_entry entry;

	reader->entries.count = 0;
	while (brstack_next_entry(&line, &entry))
		vec_push(&reader->entries, entry);
	count_damage(reader, line.damaged + (reader->entries.count && strchr(line.rest, '/')));
	if (reader->entries.count)
		return deliver(reader, brstack_context(text, line.prefix_length), sink);
	read_other_line(reader, text);
	return true;
}

static enum pump_result pump(void *context, struct sink sink, struct error *error)
{
	struct reader *reader = context;

	(void)error;
	for (int i = 0; i < BATCH_SIZE; i++) {
		char *text = input_line(reader->reading->input);

		reader->line_number++;
		if (!text || !read_line(reader, text, sink))
			return PUMP_ENDED;
	}
	return PUMP_MORE;
}

static void close_reader(void *context)
{
	struct reader *reader = context;

	vec_free(&reader->entries);
	vec_free(&reader->branches);
	free(reader);
}

const struct file_format brstack_format = { "brstack", brstack_recognise, open_reader, pump,
					    close_reader };
