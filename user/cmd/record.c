// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* `record`: saves hits or samples as perf.data. */
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/arguments.h"
#include "cmd/commands.h"
#include "cmd/output_file.h"
#include "cmd/rotation.h"
#include "cmd/run_options.h"
#include "run/run.h"
#include "run/signals.h"
#include "view/perf/recorder.h"

enum {
	KEY_INDIRECT = FIRST_LONG_KEY,
	KEY_ROTATE,
	KEY_KEEP,
	KEY_KEEP_SIZE,
	KEY_RAW_ABBREVIATED,
	FLUSH_MS = 250,
	SHORTEST_ROTATION_MS = 100,
	SMALLEST_BUDGET = 1 << 20,
	FILES_IN_BUDGET = 4, /* at least, so that making room never costs most of what is kept */
	URGENT_NICENESS = -15
};

struct record_run {
	struct run_options options;
	const char *path;
	struct output_file output;
	struct recorder_options file;
	struct catalog *catalog;
	struct run *run;
	struct recorder *recorder;
	uint64_t next_flush_ns;

	uint64_t rotate_ns, next_rotation_ns;
	struct rotation_limits limits;
	struct rotation *rotation; /* NULL without --rotate */
	struct totals earlier; /* of the files before this one */
	struct error *error;
	bool has_failed; /* to go on to the next file; there is no recorder then */
};

static const char help[] =
	"Save hits, or with no target samples of the whole machine, as a perf.data that opens anywhere.\v"
	"Examples:\n"
	"  branchsnoop record -o mount.data 'syscall:mount%return' -- mount /dev/sdb1 /mnt\n"
	"  branchsnoop record -z -d 30 -o web1.data\n"
	"  branchsnoop record -z --rotate 10m --keep 144 -o /var/lib/profiles/web1\n"
	"  ssh web1 sudo branchsnoop record -d 5 -o - tcp_close | branchsnoop report -i -";

static const struct argp_option options_table[] = {
	{ NULL, 0, NULL, 0, "Output:", 9 },
	{ "output", 'o', "FILE", 0,
	  "Where to write (perf.data); - for standard output, in pipe mode", 0 },
	{ "compress", 'z', NULL, 0, "Compress with zstd", 0 },
	{ "indirect", KEY_INDIRECT, NULL, 0,
	  "Also probe the targets' own indirect calls, for `report --by indirect`", 0 },
	{ "rotate", KEY_ROTATE, "TIME", 0, "Start a new file each TIME, as FILE.NUMBER.DATE", 0 },
	{ "keep", KEY_KEEP, "N", 0, "With --rotate: keep only the last N files", 0 },
	{ "keep-size", KEY_KEEP_SIZE, "SIZE", 0, "With --rotate: keep only as many as fit in SIZE",
	  0 },
	/* Scripts may use this for --raw, from before --rotate shared the prefix. */
	{ "r", KEY_RAW_ABBREVIATED, NULL, OPTION_HIDDEN, NULL, 0 },
	{ 0 },
};

static error_t parse_rotation_option(struct record_run *record, int key, const char *value)
{
	switch (key) {
	case KEY_ROTATE:
		record->rotate_ns = argument_duration("--rotate", value);
		if (record->rotate_ns < SHORTEST_ROTATION_MS * NS_PER_MS)
			reject_argument("--rotate", value, "at least 100ms");
		return 0;
	case KEY_KEEP:
		record->limits.files = argument_number("--keep", value, 1, UINT32_MAX);
		return 0;
	case KEY_KEEP_SIZE:
		if (!parse_size(value, &record->limits.bytes) ||
		    record->limits.bytes < SMALLEST_BUDGET)
			reject_argument("--keep-size", value, "a size of at least 1M, such as 2G");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct record_run *record = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &record->options;
		return 0;
	case 'o':
		record->path = value;
		return 0;
	case 'z':
		record->file.is_compressed = true;
		return 0;
	case KEY_INDIRECT:
		record->file.has_indirect_sites = true;
		return 0;
	case KEY_RAW_ABBREVIATED:
		record->options.raw = true;
		return 0;
	default:
		return parse_rotation_option(record, key, value);
	}
}

static bool goes_to_stdout(const struct record_run *record)
{
	return text_equal(record->path, "-") || text_equal(record->path, "/dev/stdout");
}

static int start_file(struct record_run *record, struct error *error)
{
	struct capture capture = *run_capture(record->run);

	if (record->rotation ? rotation_begin(record->rotation, &record->output, error)
			     : output_file_open(&record->output,
						goes_to_stdout(record) ? NULL : record->path,
						APPEARS_AT_ONCE_IF_NEW, error))
		return -1;
	record->file.is_in_a_hurry = termination_was_requested;
	record->file.fd = record->output.fd;
	record->file.is_pipe = !record->output.is_regular;
	/* The clock may have been set since the run began. */
	capture.wall_clock_offset_ns = (int64_t)(clock_read_ns(CLOCK_REALTIME) - now_ns());
	record->recorder = recorder_new(record->file, &capture, run_machine(record->run));
	return 0;
}

/* Each loss is told in one file only, so that the files add up to the run. */
static struct totals totals_since(struct totals totals, const struct totals *earlier)
{
	totals.hits -= earlier->hits;
	totals.lost -= earlier->lost;
	totals.missed -= earlier->missed;
	totals.thinned -= earlier->thinned;
	totals.untrusted -= earlier->untrusted;
	totals.starved -= earlier->starved;
	totals.blind_ns -= earlier->blind_ns;
	return totals;
}

/* Returns an errno, or 0. */
static int finish_file(struct record_run *record)
{
	struct totals all = run_totals(record->run), own = totals_since(all, &record->earlier);
	int code = recorder_finish(record->recorder, &own);

	record->earlier = all;
	recorder_free(record->recorder);
	record->recorder = NULL;
	return code;
}

static int explain_failed_write(const struct record_run *record, int code, struct error *error)
{
	fail_errno(error, code, "cannot write to %s",
		   record->output.path ? record->output.path : record->path);
	return error_fix(error, "it holds what came before, and can be read; make room, or use %s",
			 record->rotation ? "-z or --keep-size" : "-z");
}

static int publish_file(struct record_run *record, struct error *error)
{
	int code = finish_file(record), closing_code = output_file_close(&record->output, true);

	if (code || closing_code)
		return explain_failed_write(record, code ? code : closing_code, error);
	return rotation_publish(record->rotation, error);
}

/* Hits wait in the ring meanwhile, so each is in this file or in the next. */
static void rotate(struct record_run *record)
{
	record->has_failed =
		publish_file(record, record->error) || start_file(record, record->error);
}

static void save_sample(void *context, const struct sample *sample)
{
	struct record_run *record = context;
	uint64_t budget = record->limits.bytes;

	if (unlikely(budget) && !record->has_failed &&
	    recorder_size(record->recorder) > budget / FILES_IN_BUDGET)
		rotate(record);
	if (unlikely(record->has_failed))
		return;
	recorder_add(record->recorder, sample);
	if (unlikely(budget))
		rotation_make_room(record->rotation, recorder_size(record->recorder));
}

static void rotate_if_due(struct record_run *record)
{
	uint64_t now = now_ns();

	if (!record->rotation || record->has_failed || now < record->next_rotation_ns)
		return;
	record->next_rotation_ns =
		now + record->rotate_ns - (now - record->next_rotation_ns) % record->rotate_ns;
	rotate(record);
	if (!record->has_failed)
		rotation_make_room(record->rotation, recorder_size(record->recorder));
}

static bool between_batches(void *context)
{
	struct record_run *record = context;

	rotate_if_due(record);
	/* Only now, so that a command that cannot be run costs no earlier recording. */
	if (record->has_failed || output_file_show(&record->output))
		return false;
	catalog_trim(record->catalog);
	if (now_ns() < record->next_flush_ns)
		return !recorder_error(record->recorder);

	struct totals totals = totals_since(run_totals(record->run), &record->earlier);

	record->next_flush_ns = now_ns() + FLUSH_MS * NS_PER_MS;
	return !recorder_flush(record->recorder, &totals);
}

/* Busy tasks would otherwise starve the recorder of the time to save their own hits. A niceness
 * that the user chose stays, and so does the command's, which has been forked already. */
static void get_ahead_of_other_tasks(void)
{
	if (getpriority(PRIO_PROCESS, 0) == 0 && setpriority(PRIO_PROCESS, 0, URGENT_NICENESS))
		log_debug("without CAP_SYS_NICE, a busy machine may lose more hits");
}

/* @result is the run's. */
static int end_only_file(struct record_run *record, int result, struct error *error)
{
	int code = finish_file(record);
	int showing_code = result ? 0 : output_file_show(&record->output);
	int closing_code = output_file_close(&record->output, !result && !showing_code);

	code = code ? code : closing_code;
	if (showing_code) {
		fail_errno(error, showing_code, "cannot replace %s", record->path);
		return error_fix(error, "give -o a name that is not taken");
	}
	if (result)
		return result;
	run_summarise(record->run);
	if (code && code != EPIPE)
		return explain_failed_write(record, code, error);
	if (!record->file.is_pipe)
		log_status("Wrote %s; read it with `branchsnoop report -i`", record->path);
	return 0;
}

static int end_rotation(struct record_run *record, int result, struct error *error)
{
	if (record->has_failed)
		return -1;
	/* A command that cannot be run must not push an earlier file out. */
	if (result && !run_totals(record->run).hits) {
		finish_file(record);
		unlink(record->output.path);
		output_file_close(&record->output, false);
		return result;
	}
	if (publish_file(record, error) || result)
		return -1;
	run_summarise(record->run);
	log_status("Wrote %s.*; give `branchsnoop report -i` any of them, or their folder",
		   record->path);
	return 0;
}

static int save_run(struct record_run *record, struct error *error)
{
	if ((record->rotate_ns &&
	     rotation_open(&record->rotation, record->path, record->limits, error)) ||
	    start_file(record, error))
		return -1;
	get_ahead_of_other_tasks();
	record->error = error;
	record->next_rotation_ns = now_ns() + record->rotate_ns;

	int result = run_to_end(record->run,
				(struct consumer){ save_sample, between_batches, record }, error);

	return record->rotation ? end_rotation(record, result, error)
				: end_only_file(record, result, error);
}

static int check_rotation(const struct record_run *record, struct error *error)
{
	if (!record->rotate_ns && (record->limits.files || record->limits.bytes)) {
		fail_usage(error, "--keep and --keep-size apply to the files of --rotate");
		return error_fix(error, "add --rotate TIME");
	}
	if (record->rotate_ns && (goes_to_stdout(record) || !*basename(record->path) ||
				  text_equal(record->path, "/dev/null"))) {
		fail_usage(error, "--rotate makes files, and '%s' is no name for them",
			   record->path);
		return error_fix(error, "give -o the start of their names, such as profiles/web1");
	}
	return 0;
}

static int check_request(const struct record_run *record, struct error *error)
{
	if (record->options.files.paths.count) {
		fail_usage(error, "record captures live, and takes no -i");
		return error_fix(error, "read a file with trace, report or top");
	}
	if (goes_to_stdout(record) && isatty(STDOUT_FILENO)) {
		fail_usage(error, "perf.data is not for a terminal");
		return error_fix(error, "pipe it, or give -o a file");
	}
	return check_rotation(record, error);
}

static int start_site_probes(struct record_run *record, struct error *error)
{
	if (!record->file.has_indirect_sites)
		return 0;
	if (run_capture(record->run)->origin != ORIGIN_CALLCHAIN)
		return run_probe_indirect_sites(record->run, error);
	fail(error, "--indirect needs branch records, since it is stored as them");
	return error_fix(
		error,
		"add --source probes, or run `report --by indirect` on this machine instead");
}

int record_main(int argc, char **argv, struct error *error)
{
	static const struct argp_child children[] = { { &run_argp, 0, NULL, 0 }, { 0 } };
	static const struct argp argp = { .options = options_table,
					  .parser = parse_option,
					  .args_doc = "[TARGET...] [-- COMMAND...]",
					  .doc = help,
					  .children = children };
	struct record_run record = { .path = "perf.data" };
	struct live_request *live = &record.options.live;
	FREE_FILE_REQUEST_ON_RETURN(&record.options.files);

	live->command = parse_arguments(&argp, argc, argv, &record);
	if (check_request(&record, error))
		return -1;
	record.options.no_fold = true;
	record.file.is_uncleaned = record.options.raw;
	live->want_caller = true;
	live->want_indirect_sites = record.file.has_indirect_sites;
	live->output_fd = goes_to_stdout(&record) ? STDOUT_FILENO : -1;
	record.catalog = catalog_new();

	bool is_ready = !run_open(&record.run, &record.options, record.catalog, error) &&
			!start_site_probes(&record, error);
	int result = is_ready ? save_run(&record, error) : -1;

	rotation_free(record.rotation);
	run_close(record.run);
	catalog_free(record.catalog);
	return result;
}
