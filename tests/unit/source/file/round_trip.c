// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Seeded samples, written as perf.data or as JSON and read again, are the same samples. */
#include "base/support.h"
#include "model/branch_filter.h"
#include "run/run.h"
#include "view/perf/recorder.h"
#include "view/trace.h"

enum {
	/* Several of the reader's batches, so that its second thread is used. */
	PERF_SAMPLES = 12000,
	JSON_SAMPLES = 300,
	DEEPEST = 32,
};

struct made_sample {
	struct sample sample;
	struct branch branches[DEEPEST];
	struct frame stack[DEEPEST];
};

struct maker {
	uint64_t seed, time_ns;
	size_t made;
	struct machine *machine;
};

static const struct capture capture = { .can = { .filter =
							 PERF_SAMPLE_BRANCH_ANY | FILTER_BOTH_RINGS,
						 .depth = DEEPEST,
						 .has_tsx = true } };
static const struct target target = { "f%return", TARGET_EXIT, .via = VIA_FEXIT,
				      .result = { VALUE_SIGNED, 8 } };

static uint64_t below(struct maker *maker, uint64_t limit)
{
	return next_random(&maker->seed) % limit;
}

static uint64_t make_address(struct maker *maker)
{
	return 0xffffffff81000000 + 8 * below(maker, 100);
}

static struct branch make_branch(struct maker *maker, bool is_first)
{
	static const uint16_t predictions[] = { 0, BRANCH_HAS_PREDICTION,
						BRANCH_HAS_PREDICTION | BRANCH_MISPREDICTED };
	struct branch branch = { .entries = 1, .flags = BRANCH_HAS_TSX };

	branch.from = make_address(maker);
	branch.to = make_address(maker);
	branch.cycles = (uint16_t)(below(maker, 2) ? below(maker, 1 << 16) : 0);
	branch.flags |= branch.cycles ? BRANCH_HAS_CYCLES : 0;
	branch.flags |= predictions[below(maker, ARRAY_SIZE(predictions))];
	branch.flags |= below(maker, 4) ? 0 : BRANCH_IN_TX;
	branch.flags |= below(maker, 4) ? 0 : BRANCH_TX_ABORT;
	branch.flags |= below(maker, 4) || is_first ? 0 : BRANCH_AFTER_GAP;
	branch.type = (uint8_t)below(maker, BRANCH_NO_TX + 1);
	branch.speculation = (uint8_t)below(maker, SPECULATION_CORRECT + 1);
	branch.privilege = (uint8_t)below(maker, PRIVILEGE_HYPERVISOR + 1);
	return branch;
}

static void make_sample(struct maker *maker, struct made_sample *made)
{
	struct sample *sample = &made->sample;

	*sample = (struct sample){ &capture,
				   maker->machine,
				   &target,
				   SAMPLE_HAS_TIME | SAMPLE_HAS_CPU | SAMPLE_HAS_TASK |
					   SAMPLE_HAS_COMM | SAMPLE_HAS_RETVAL | SAMPLE_HAS_STACK,
				   .branches = made->branches,
				   .stack = made->stack };
	sample->time_ns = maker->time_ns += 1 + below(maker, 1000);
	sample->cpu = (uint32_t)below(maker, 300);
	sample->pid = 1 + (uint32_t)below(maker, 5);
	sample->tid = 10 * sample->pid + (uint32_t)below(maker, 3);
	snprintf(sample->comm, sizeof(sample->comm), "a \"task\" %u",
		 (unsigned int)below(maker, 3));
	sample->retval = (int64_t)next_random(&maker->seed);
	sample->count = below(maker, DEEPEST + 1);
	sample->removed[REMOVED_TRACER] = (uint32_t)(DEEPEST - sample->count);
	sample->delivered = DEEPEST;
	sample->stack_depth = below(maker, 4);
	for (size_t i = 0; i < sample->count; i++)
		made->branches[i] = make_branch(maker, i == 0);
	for (size_t i = 0; i < sample->stack_depth; i++)
		made->stack[i] = (struct frame){ .addr = make_address(maker) };
	maker->made++;
}

static bool is_same_branch(const struct branch *a, const struct branch *b)
{
	return a->from == b->from && a->to == b->to && a->cycles == b->cycles &&
	       a->flags == b->flags && a->entries == b->entries && a->type == b->type &&
	       a->speculation == b->speculation && a->privilege == b->privilege;
}

static bool is_same_sample(const struct sample *a, const struct sample *b)
{
	bool same = a->time_ns == b->time_ns && a->cpu == b->cpu && a->pid == b->pid &&
		    a->tid == b->tid && !strcmp(a->comm, b->comm) && a->retval == b->retval &&
		    !strcmp(a->target->name, b->target->name) && a->delivered == b->delivered &&
		    !memcmp(a->removed, b->removed, sizeof(a->removed)) && a->count == b->count &&
		    a->stack_depth == b->stack_depth;

	for (size_t i = 0; same && i < a->count; i++)
		same = is_same_branch(&a->branches[i], &b->branches[i]);
	for (size_t i = 0; same && i < a->stack_depth; i++)
		same = a->stack[i].addr == b->stack[i].addr;
	return same;
}

static void compare_with_the_next(void *maker, const struct sample *sample)
{
	struct made_sample expected;

	make_sample(maker, &expected);
	if (!is_same_sample(sample, &expected.sample))
		cr_assert_fail("sample %zu differs", ((struct maker *)maker)->made);
}

static void read_all(const char *path, struct run_options options, struct consumer consumer)
{
	struct error error;
	struct run *run;

	vec_push(&options.files.paths, path);
	cr_assert_eq(run_open(&run, &options, catalog_new(), &error), 0, "%s", error.what);
	cr_assert_eq(run_to_end(run, consumer, &error), 0);
	cr_expect_eq(run_totals(run).skipped, 0);
	run_close(run);
}

static void expect_to_read(const char *path, uint64_t seed, size_t count)
{
	struct maker maker = { .seed = seed };

	read_all(path, (struct run_options){ .raw = true },
		 (struct consumer){ compare_with_the_next, NULL, &maker });
	cr_expect_eq(maker.made, count);
}

static struct maker new_maker(uint64_t seed)
{
	return (struct maker){ .seed = seed, .machine = machine_new(catalog_new()) };
}

static void check_perf_data(uint64_t seed, struct recorder_options options)
{
	struct memory_file file = memory_file("");
	struct maker maker = new_maker(seed);

	options.fd = file.fd;

	struct recorder *recorder = recorder_new(options, &capture, maker.machine);

	for (struct made_sample made; maker.made < PERF_SAMPLES;) {
		make_sample(&maker, &made);
		machine_locate(&made.sample);
		recorder_add(recorder, &made.sample);
	}
	cr_assert_eq(recorder_finish(recorder, &(struct totals){ 0 }), 0);
	expect_to_read(file.path, seed, PERF_SAMPLES);
}

Test(round_trip, perf_data_in_each_mode)
{
	check_perf_data(1, (struct recorder_options){ 0 });
	check_perf_data(2, (struct recorder_options){ .is_pipe = true });
	check_perf_data(3, (struct recorder_options){ .is_compressed = true });
	check_perf_data(4, (struct recorder_options){ .is_pipe = true, .is_compressed = true });
}

Test(round_trip, json_lines)
{
	struct memory_file file = memory_file("");
	struct writer *out = writer_new(file.fd);
	struct trace_view *view =
		trace_view_new(out, &capture, (struct trace_style){ .json = true });
	struct maker maker = new_maker(5);

	for (struct made_sample made; maker.made < JSON_SAMPLES;) {
		make_sample(&maker, &made);
		machine_locate(&made.sample);
		trace_view_sample(view, &made.sample);
	}
	cr_assert(writer_flush(out));
	expect_to_read(file.path, 5, JSON_SAMPLES);
}

enum {
	LONGEST_PATH = 5000
};

/* Around the sizes at which a path needs another sample. */
static const size_t path_lengths[] = { 0, 1, 511, 512, 513, 1024, LONGEST_PATH, 3 };

static void make_path(struct maker *maker, struct branch *steps, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		steps[i] = (struct branch){ .entries = 1, .type = BRANCH_COND };
		steps[i].from = make_address(maker);
		steps[i].to = make_address(maker);
		steps[i].flags |= below(maker, 2) ? 0 : BRANCH_NOT_TAKEN;
		steps[i].flags |= below(maker, 8) ? 0 : BRANCH_AFTER_GAP;
	}
}

static void compare_with_the_next_path(void *context, const struct sample *sample)
{
	struct maker *maker = context;
	struct branch *expected = xcalloc(LONGEST_PATH, sizeof(*expected));

	cr_assert_lt(maker->made, ARRAY_SIZE(path_lengths));
	cr_assert_eq(sample->count, path_lengths[maker->made++]);
	cr_assert_eq(sample->capture->origin, ORIGIN_PROBES);
	make_path(maker, expected, sample->count);
	for (size_t i = 0; i < sample->count; i++)
		cr_assert(is_same_branch(&sample->branches[i], &expected[i]), "step %zu", i);
	free(expected);
}

Test(round_trip, paths_of_any_length)
{
	static const struct capture probes = { .origin = ORIGIN_PROBES };
	struct branch *steps = xcalloc(LONGEST_PATH, sizeof(*steps));
	struct memory_file file = memory_file("");
	struct maker maker = new_maker(6), checker = { .seed = 6 };
	struct recorder *recorder =
		recorder_new((struct recorder_options){ .fd = file.fd }, &probes, maker.machine);

	for (size_t i = 0; i < ARRAY_SIZE(path_lengths); i++) {
		struct sample sample = { &probes,	    maker.machine,
					 &target,	    SAMPLE_HAS_RETVAL,
					 .branches = steps, .count = path_lengths[i] };

		make_path(&maker, steps, sample.count);
		machine_locate(&sample);
		recorder_add(recorder, &sample);
	}
	cr_assert_eq(recorder_finish(recorder, &(struct totals){ 0 }), 0);
	free(steps);
	read_all(file.path, (struct run_options){ 0 },
		 (struct consumer){ compare_with_the_next_path, NULL, &checker });
	cr_expect_eq(checker.made, ARRAY_SIZE(path_lengths));
}
