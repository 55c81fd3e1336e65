// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/file/files.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "source/file/format.h"
#include "source/file/perf/parts.h"
#include "source/file/selection.h"

enum {
	SNIFF_SIZE = 64 * 1024,
	PROGRESS_MS = 500
};

/* In the order in which they are tried. */
static const struct file_format *const formats[] = { &perf_data_format,	 &counts_format,
						     &json_lines_format, &raw_pt_format,
						     &raw_spe_format,	 &brstack_format,
						     &lbr_dump_format };

const char *const file_format_names[] = { "perf", "counts",  "json", "pt",
					  "spe",  "brstack", "lbr",  NULL };

struct listed_file {
	char *path;
	bool is_from_folder; /* so it may well be something else */
};

struct files {
	struct source source;
	const struct file_request *request;
	struct catalog *catalog;
	VEC(struct listed_file) list;
	size_t next;
	struct totals totals;
	struct event_choice events;
	uint64_t left_out_before; /* for their event, in the files before this one */
	struct offered_samples offered;
	char subject[256];
	uint64_t next_progress_ns;
	bool has_shown_progress;

	struct input input;
	struct file_tasks tasks;
	struct reading reading;
	uint64_t samples, entries; /* of this file; a hit counts as an entry */
	const struct file_format *format;
	void *reader; /* NULL between files */
	struct sink sink;
	bool was_refused;
};

static struct files *files_of(const struct source *source)
{
	return container_of(source, struct files, source);
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static void list_member(struct files *files, const char *path, const struct stat *status)
{
	char *file = S_ISREG(status->st_mode) ? xstrdup(path) : perf_folder_file(path);

	if (file)
		vec_push(&files->list, (struct listed_file){ file, true });
}

/* perf and we keep the recording before last as NAME.old, which is no further machine. */
static void list_folder(struct files *files, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name, *ending = strrchr(name, '.');
		char *path = xasprintf("%s/%s", folder, name);
		struct stat status;

		if (name[0] != '.' && !(ending && text_equal(ending, ".old")) &&
		    !stat(path, &status))
			list_member(files, path, &status);
		free(path);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

static const struct file_format *choose_format(struct input *input, const char *name)
{
	size_t size = input_peek(input, SNIFF_SIZE);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct file_format *format = formats[i];

		/* A trace of that kind may be wrapped in a perf.data. */
		if (name && format != &perf_data_format
			    ? text_equal(name, format->name)
			    : format->recognise &&
				      format->recognise(input->at, MIN(size, SNIFF_SIZE)))
			return format;
	}
	if (name)
		return &perf_data_format;
	/* Any amount of other text may stand before the first sample. */
	return size && !memchr(input->at, '\0', size) ? &brstack_format : NULL;
}

int reject_unknown_file(const struct input *input, struct error *error)
{
	if (input->error)
		return fail_errno(error, input->error, "cannot read %s", input->name);
	if (input->at == input->end && !input->offset)
		return fail(error, "%s is empty", input->name);
	fail(error, "cannot tell what kind of file %s is", input->name);
	if (input->end - input->at > 1 && (input->at[0] ^ input->at[1]) == 1 &&
	    input->at[0] >= 0xfe)
		return error_fix(error,
				 "it is UTF-16 text: convert it with `iconv -f utf-16 -t utf-8`");
	error_cause(error, "its first 64 KB%s hold no branch records that we recognise",
		    input->offset > SNIFF_SIZE ? ", and the text that was read after them," : "");
	return error_fix(
		error,
		"give --input-format perf, brstack, json, lbr, pt or spe; `perf script` needs -F +brstack, and a recording made with -b");
}

static void close_file(struct files *files)
{
	if (files->reader)
		files->format->close(files->reader);
	files->reader = NULL;
	events_end_file(&files->events);
	tasks_free(&files->tasks);
	machine_free(files->reading.machine);
	files->reading.machine = NULL;
	input_close(&files->input);
}

static int load_given_files(struct files *files, const char *path, struct error *error)
{
	const struct file_request *request = files->request;
	char *kallsyms = perf_folder_kallsyms(path);
	int result = machine_load_named_kernel(files->reading.machine, kallsyms, error);

	free(kallsyms);
	return result ? -1
		      : machine_load_binaries(files->reading.machine, request->binaries.at,
					      request->binaries.count, error);
}

static int open_file(struct files *files, const char *path, struct error *error)
{
	struct machine *machine = machine_new(files->catalog);

	files->source.capture = (struct capture){ 0 };
	files->samples = files->entries = 0;
	files->format = NULL;
	files->tasks = (struct file_tasks){ .machine = machine };
	files->reading = (struct reading){ files->request,	   &files->input,  machine,
					   &files->source.capture, &files->totals, &files->events,
					   &files->tasks };
	if (input_open(&files->input, path, error) || load_given_files(files, path, error))
		return -1;
	files->format = choose_format(&files->input, files->request->format);
	if (!files->format)
		return reject_unknown_file(&files->input, error);
	files->reader = files->format->open(&files->reading, error);
	return files->reader ? 0 : -1;
}

static enum pump_result open_next(struct files *files, struct error *error)
{
	while (files->next < files->list.count) {
		const struct listed_file *file = &files->list.at[files->next++];
		struct capture last = files->source.capture;

		if (!open_file(files, file->path, error))
			return PUMP_MORE;
		close_file(files);
		files->source.capture = last;
		/* Counts stand for many files, and are never there by accident. */
		if (!file->is_from_folder || files->format == &counts_format)
			return PUMP_FAILED;
		log_warning("leaving out a file: %s%s%s", error->what,
			    text_starts(error->fix, "unpack") ? "; " : "",
			    text_starts(error->fix, "unpack") ? error->fix : "");
		files->totals.skipped++;
	}
	return PUMP_ENDED;
}

static void show_progress(struct files *files)
{
	const struct input *input = &files->input;

	if (!files->next_progress_ns || !input->size || now_ns() < files->next_progress_ns)
		return;
	files->next_progress_ns = now_ns() + PROGRESS_MS * NS_PER_MS;
	files->has_shown_progress = true;
	fprintf(stderr, "\rreading file %zu of %zu: %3.0f%%\r", files->next, files->list.count,
		100.0 * (double)input->offset / (double)input->size);
}

static bool take_if_wanted(void *context, struct sample *sample)
{
	struct files *files = context;

	/* Text and JSON need not say where they are from. */
	machine_guess_arch(sample->machine, sample->branches, sample->count, ARCH_X86_64);
	files->samples++;
	files->entries += sample->count + (sample->target || sample->capture->origin != ORIGIN_LBR);
	files->offered.count++;
	files->offered.flags |= sample->flags;
	if (file_request_wants(files->request, sample)) {
		files->offered.wanted++;
		files->was_refused = !files->sink.take(files->sink.context, sample);
	}
	return !files->was_refused;
}

static uint64_t samples_left_out(const struct event_choice *events)
{
	uint64_t count = 0;

	vec_for_each(total, &events->totals)
		count += total->samples - total->counted;
	return count;
}

static void comment_on_file(struct files *files)
{
	const char *name = files->input.name;
	uint64_t left_out = samples_left_out(&files->events);

	tasks_tell_guesses(&files->tasks, name);
	if (!files->samples && files->format != &counts_format &&
	    left_out == files->left_out_before && !files->events.wanted)
		log_warning(
			"%s holds no samples of branches: the run may have been too short, the tasks asleep, or the event rare",
			name);
	else if (files->samples && !files->entries)
		log_warning(
			"the branch records of %s are empty in all its %" PRIu64
			" sample%s: the machine may have none, as most virtual ones, or the filter matched nothing",
			name, files->samples, plural(files->samples));
	files->left_out_before = left_out;
}

static enum pump_result conclude(struct files *files, struct error *error)
{
	if (events_conclude(&files->events, files->subject, error))
		return PUMP_FAILED;
	explain_empty_selection(files->request, &files->offered, files->subject);
	return PUMP_ENDED;
}

static enum pump_result pump(struct source *source, struct sink sink, struct error *error)
{
	struct files *files = files_of(source);

	files->sink = sink;
	show_progress(files);

	enum pump_result result =
		files->format->pump(files->reader, (struct sink){ take_if_wanted, files }, error);

	if (files->input.error)
		return fail_errno(error, files->input.error, "cannot read %s", files->input.name);
	if (result != PUMP_ENDED)
		return result;
	comment_on_file(files);
	if (!files->was_refused) {
		close_file(files);
		result = open_next(files, error);
	}
	return result == PUMP_ENDED ? conclude(files, error) : result;
}

static void finish(struct source *source)
{
	struct files *files = files_of(source);

	close_file(files);
	if (files->has_shown_progress)
		fprintf(stderr, "%40s\r", "");
}

static void count_losses(struct source *source, struct totals *totals)
{
	struct totals all = files_of(source)->totals;

	all.events = files_of(source)->events.totals.at;
	all.event_count = files_of(source)->events.totals.count;
	all.hits += totals->hits;
	all.unresolved = totals->unresolved;
	*totals = all;
}

static void close_files(struct source *source)
{
	struct files *files = files_of(source);

	close_file(files);
	vec_for_each(file, &files->list)
		free(file->path);
	vec_free(&files->list);
	events_free(&files->events);
	free(files);
}

static const struct source_ops file_ops = { pump, finish, count_losses, close_files };

int files_open(struct source **out, const struct file_request *request, struct catalog *catalog,
	       struct error *error)
{
	struct files *files = xcalloc(1, sizeof(*files));

	*files = (struct files){ .source = { .ops = &file_ops, .subject = files->subject },
				 .request = request,
				 .catalog = catalog,
				 .events = { .wanted = request->event,
					     .preferred = request->preferred_event,
					     .keeps_all = request->keeps_all_events } };
	vec_for_each(path, &request->paths) {
		char *file = is_folder(*path) ? perf_folder_file(*path) : xstrdup(*path);

		if (file)
			vec_push(&files->list, (struct listed_file){ file, false });
		else
			list_folder(files, *path);
	}
	snprintf(files->subject, sizeof(files->subject),
		 files->list.count > 1 ? "%s (%zu files)" : "%s", request->paths.at[0],
		 files->list.count);
	if (files->list.count > 1)
		catalog_merge_builds(catalog);
	if (request->shows_progress && isatty(STDERR_FILENO))
		files->next_progress_ns = now_ns() + PROGRESS_MS * NS_PER_MS;

	enum pump_result result = open_next(files, error);

	if (result == PUMP_MORE) {
		/* It stands for many files. */
		if (files->format == &counts_format)
			catalog_merge_builds(catalog);
		*out = &files->source;
		return 0;
	}
	close_files(&files->source);
	return result == PUMP_FAILED
		       ? -1
		       : fail(error, "%s holds no file that can be read", request->paths.at[0]);
}
