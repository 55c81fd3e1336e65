// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the records between the samples tell. */
#include <stdio.h>

#include "base/text.h"
#include "decode/perf/sample.h"
#include "source/file/perf/reader.h"
#include "source/news.h"

const char *perf_reader_task_name(const struct perf_reader *reader, uint32_t tid)
{
	return map_get(&reader->names, tid, 0);
}

static void name_task(struct perf_reader *reader, uint32_t tid, const char *name)
{
	char *copy = name ? xstrndup(name, COMM_SIZE - 1) : NULL;

	free(map_remove(&reader->names, tid, 0));
	if (copy)
		map_put(&reader->names, tid, 0, copy);
}

/* "/lib/modules/6.1/kernel/fs/nfs-v4.ko.xz" and "[nfs_v4]" are both nfs_v4. */
static void name_module(const char *path, char *name, size_t size)
{
	const char *file = basename(path) + (path[0] == '[');

	snprintf(name, size, "%.*s", (int)strcspn(file, ".]"), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
}

static void map_kernel(struct perf_reader *reader, struct file_mapping *mapping)
{
	const struct perf_session *session = &reader->records->session;
	struct machine *machine = reader->reading->machine;
	char module[64];

	if (text_starts(mapping->path, "[kernel.kallsyms")) {
		if (!mapping->build_id.size)
			mapping->build_id = session_build_id(session, KERNEL_MAP_NAME);
		/* The name ends in that of a symbol, whose address stands in place of an offset. */
		machine_map_kernel(machine, mapping,
				   strchr(mapping->path, ']') ? strchr(mapping->path, ']') + 1 : "",
				   session->release);
	} else if (mapping->path[0] == '/' || mapping->path[0] == '[') {
		name_module(mapping->path, module, sizeof(module));
		machine_map_module(machine, mapping, module, session->release);
	}
}

static void count_losses(struct perf_reader *reader, const struct perf_event_header *record)
{
	struct cursor in = cursor_over(record + 1, record->size - sizeof(*record));

	if (record->type == PERF_RECORD_LOST) {
		cursor_u64(&in); /* the event's id */
		reader->lost_in_chunks += cursor_u64(&in);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		reader->lost_in_samples += cursor_u64(&in);
	}
}

static void apply_news(struct perf_reader *reader, struct news *news)
{
	if (news->kind == NEWS_MAPPING && !news->mapping.build_id.size)
		news->mapping.build_id =
			session_build_id(&reader->records->session, news->mapping.path);
	if (news->kind == NEWS_MAPPING && news->is_kernel)
		map_kernel(reader, &news->mapping);
	else if (news->kind == NEWS_NAME)
		name_task(reader, news->tid, news->name);
	else if (news->kind == NEWS_FORK)
		name_task(reader, news->tid, perf_reader_task_name(reader, news->parent_tid));
	/* A process runs on for a moment after its exit is recorded. Its pid's next use replaces
	 * it. */
	if (news->kind == NEWS_SYMBOL)
		machine_add_symbol(reader->reading->machine, 0, news->name, news->mapping.start,
				   news->mapping.size);
	else if (news->kind != NEWS_EXIT)
		news_apply(reader->reading->machine, news);
}

void perf_reader_learn(struct perf_reader *reader, const struct perf_event_header *record)
{
	const struct perf_event_attr *event = session_event_of(&reader->records->session, record);
	struct news news = news_decode(record);

	apply_news(reader, &news);
	count_losses(reader, record);
	aux_note(&reader->aux, record);
	own_learn(&reader->own, reader->reading, record,
		  event ? perf_record_pid(record, event) : 0);
}
