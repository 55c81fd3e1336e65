// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/perf/news.h"

#include <sys/mman.h>

#include "decode/cursor.h"

static void read_identity(struct cursor *in, struct file_mapping *mapping, bool has_build_id)
{
	if (has_build_id) {
		uint32_t size = cursor_u32(in) & 0xff;
		const void *bytes = cursor_take(in, BUILD_ID_SIZE);

		if (bytes)
			mapping->build_id = build_id_from_bytes(bytes, size);
		return;
	}
	mapping->device = (uint64_t)cursor_u32(in) << 32;
	mapping->device |= cursor_u32(in);
	mapping->inode = cursor_u64(in);
	cursor_u64(in); /* the inode's generation, which /proc does not give */
}

static enum news_kind read_mapping(struct cursor *in, const struct perf_event_header *record,
				   struct news *news)
{
	bool is_code = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);

	news->pid = cursor_u32(in);
	news->tid = cursor_u32(in);
	news->mapping.start = cursor_u64(in);
	news->mapping.size = cursor_u64(in);
	news->mapping.offset = cursor_u64(in);
	if (record->type == PERF_RECORD_MMAP2) {
		read_identity(in, &news->mapping, record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
		cursor_u64(in); /* protection and flags */
	}
	news->mapping.path = cursor_string(in);
	news->is_kernel = news->pid == UINT32_MAX ||
			  (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	return is_code ? NEWS_MAPPING : NEWS_NONE;
}

static enum news_kind read_name(struct cursor *in, const struct perf_event_header *record,
				struct news *news)
{
	news->pid = cursor_u32(in);
	news->tid = cursor_u32(in);
	news->name = cursor_string(in);
	news->is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	return NEWS_NAME;
}

static enum news_kind read_task(struct cursor *in, const struct perf_event_header *record,
				struct news *news)
{
	news->pid = cursor_u32(in);
	news->parent_pid = cursor_u32(in);
	news->tid = cursor_u32(in);
	news->parent_tid = cursor_u32(in);
	return record->type == PERF_RECORD_FORK ? NEWS_FORK : NEWS_EXIT;
}

/* Code that goes away keeps its name until other code takes its place, for the hits in flight. */
static enum news_kind read_symbol(struct cursor *in, struct news *news)
{
	news->mapping.start = cursor_u64(in);
	news->mapping.size = cursor_u32(in);

	uint32_t flags = cursor_u32(in) >> 16;

	news->name = cursor_string(in);
	return flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER ? NEWS_NONE : NEWS_SYMBOL;
}

struct news news_decode(const struct perf_event_header *record)
{
	struct cursor in = cursor_over(record, record->size);
	struct news news = { 0 };

	cursor_take(&in, sizeof(*record));
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		news.kind = read_mapping(&in, record, &news);
	else if (record->type == PERF_RECORD_COMM)
		news.kind = read_name(&in, record, &news);
	else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		news.kind = read_task(&in, record, &news);
	else if (record->type == PERF_RECORD_KSYMBOL)
		news.kind = read_symbol(&in, &news);
	if (in.has_overrun || news.mapping.start + news.mapping.size < news.mapping.start)
		news.kind = NEWS_NONE;
	return news;
}
