// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The parts of `perf script` text that are not branch entries. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/text.h"
#include "decode/brstack.h"

#define DIGITS "0123456789"

enum {
	MOST_WORDS = 16,
	PREFIX_SIZE = 256
};

static bool read_time(const char *word, uint64_t *time_ns)
{
	size_t whole = strspn(word, DIGITS),
	       places = word[whole] == '.' ? strspn(word + whole + 1, DIGITS) : 0;

	if (!whole || !places || places > 9 || !text_equal(word + whole + 1 + places, ":"))
		return false;
	*time_ns = strtoull(word + whole + 1, NULL, 10);
	for (; places < 9; places++)
		*time_ns *= 10;
	*time_ns += strtoull(word, NULL, 10) * 1000000000;
	return true;
}

static bool read_cpu(const char *word, uint32_t *cpu)
{
	if (word[0] != '[' || !isdigit((unsigned char)word[1]) ||
	    !text_equal(word + 1 + strspn(word + 1, DIGITS), "]"))
		return false;
	*cpu = (uint32_t)strtoul(word + 1, NULL, 10);
	return true;
}

/* "123/124", or one number, which then has to stand for both. */
static bool read_task(const char *word, struct text_context *context)
{
	const char *slash = strchr(word, '/');

	if (!isdigit((unsigned char)*word) || word[strspn(word, DIGITS "/")])
		return false;
	context->pid = (uint32_t)strtoul(word, NULL, 10);
	context->tid = slash ? (uint32_t)strtoul(slash + 1, NULL, 10) : context->pid;
	return true;
}

/* perf writes name, task, CPU and time in that order, each only if asked. With neither of the last
 * two, a task is told from an address only by having something after it, or by its slash. */
static size_t find_task_word(char *const *words, size_t count, struct text_context *context)
{
	size_t anchor = count;

	for (size_t i = count; i-- > 0;) {
		bool is_time = read_time(words[i], &context->time_ns),
		     is_cpu = read_cpu(words[i], &context->cpu);

		context->flags |= (is_time ? SAMPLE_HAS_TIME : 0U) | (is_cpu ? SAMPLE_HAS_CPU : 0U);
		anchor = is_time || is_cpu ? i : anchor;
	}
	if (anchor < count)
		return anchor && read_task(words[anchor - 1], context) ? anchor - 1 : count;
	for (size_t i = 0; i < MIN(count, 2); i++)
		if ((i + 1 < count || strchr(words[i], '/')) && read_task(words[i], context))
			return i;
	return count;
}

struct text_context brstack_context(const char *text, size_t length)
{
	struct text_context context = { 0 };
	char copy[PREFIX_SIZE], *words[MOST_WORDS], *state;
	size_t count = 0;

	snprintf(copy, sizeof(copy), "%.*s", (int)MIN(length, sizeof(copy)), text);
	for (char *word = strtok_r(copy, " \t", &state); word && count < MOST_WORDS;
	     word = strtok_r(NULL, " \t", &state))
		words[count++] = word;

	size_t task = find_task_word(words, count, &context);

	if (task == count)
		return context;
	context.flags |= SAMPLE_HAS_TASK | (task ? SAMPLE_HAS_COMM : 0U);
	if (task)
		snprintf(context.comm, sizeof(context.comm), "%.*s",
			 (int)(words[task - 1] + strlen(words[task - 1]) - words[0]),
			 text + (words[0] - copy));
	return context;
}

/* The number after the next @mark, or 0. Steps past it. */
static uint64_t number_after(char **text, char mark, int base)
{
	char *at = strchr(*text, mark);

	return at ? strtoull(at + 1, text, base) : 0;
}

static struct build_id read_build_id(const char *hex)
{
	uint8_t bytes[BUILD_ID_SIZE];
	size_t size = 0;

	for (; size < sizeof(bytes) && isxdigit((unsigned char)hex[0]) &&
	       isxdigit((unsigned char)hex[1]);
	     hex += 2)
		bytes[size++] = (uint8_t)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return build_id_from_bytes(bytes, size);
}

/* "MMAP2 12/12: [0x400000(0x1000) @ 0 00:23 100 144]: r-xp /home/a.out", or with "<build id>". */
static enum news_kind read_mapping(char *text, struct news *news)
{
	news->pid = (uint32_t)number_after(&text, ' ', 10);
	news->mapping.start = number_after(&text, '[', 16);
	news->mapping.size = number_after(&text, '(', 16);
	news->mapping.offset = number_after(&text, '@', 16);
	if (text_starts(text, " <"))
		news->mapping.build_id = read_build_id(text + 2);

	char *rights = strstr(text, "]: "), *path = rights ? strchr(rights + 3, ' ') : NULL;

	if (!path || !memchr(rights, 'x', (size_t)(path - rights)) ||
	    news->mapping.start + news->mapping.size < news->mapping.start)
		return NEWS_NONE;
	news->mapping.path = path + 1;
	news->is_kernel = news->pid == UINT32_MAX;
	return NEWS_MAPPING;
}

struct news brstack_news(char *line)
{
	char *text = strstr(line, "PERF_RECORD_");
	struct news news = { 0 };

	if (text && text_starts(text, "PERF_RECORD_MMAP")) {
		news.kind = read_mapping(text, &news);
	} else if (text && text_starts(text, "PERF_RECORD_FORK(")) {
		news.pid = (uint32_t)number_after(&text, '(', 10);
		news.parent_pid = (uint32_t)number_after(&text, '(', 10);
		news.kind = NEWS_FORK;
	} else if (text && text_starts(text, "PERF_RECORD_COMM exec:")) {
		news.pid = (uint32_t)strtoul(strrchr(text, ':') + 1, NULL, 10);
		news.is_exec = true;
		news.kind = NEWS_NAME;
	}
	return news;
}
