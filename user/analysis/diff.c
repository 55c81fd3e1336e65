// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/diff.h"

#include <math.h>

#include "analysis/table/table.h"
#include "base/bits.h"

/* A change must be this many standard errors, for few tests; more as they multiply. */
#define LEAST_SCORE 3.0
/* With enough samples any difference is real, so it must also be large enough to matter. */
#define LEAST_RATIO 1.1
#define LEAST_RATE_CHANGE 0.01
#define LEAST_CYCLES_CHANGE 1.0

/* A quantity y out of x, summed by sample: the entries of one sample are no independent draws,
 * since a loop can fill it with one branch. */
struct ratio {
	double x, y, xx, xy, yy;
	uint64_t samples; /* those in which y is known */
};

enum measure {
	OCCURRENCES,
	MISPREDICTS,
	CYCLES,
	MEASURE_COUNT
};

struct branch_figures {
	struct subject subject;
	struct ratio sides[2][MEASURE_COUNT];
	uint32_t x[MEASURE_COUNT], y[MEASURE_COUNT]; /* of the sample in hand */
};

struct diff {
	struct map branches; /* by edge and target */
	struct arena arena;
	VEC(struct branch_figures *) in_sample;
	double entries[2], entries_squared[2];
	struct tally *paths[2];
	struct listing listings[2];
	struct changes changes;
	double threshold;
};

struct diff *diff_new(void)
{
	struct diff *diff = xcalloc(1, sizeof(*diff));

	for (enum side side = OLD; side <= NEW; side++)
		diff->paths[side] = tally_new((struct tally_options){ .tables = BIT(TABLE_PATH) });
	return diff;
}

static void count_branch(struct diff *diff, const struct target *target,
			 const struct branch *branch)
{
	struct branch_figures *figures =
		map_get(&diff->branches, (uintptr_t)branch->edge, (uintptr_t)target);

	if (!figures) {
		figures = arena_alloc(&diff->arena, sizeof(*figures));
		figures->subject = (struct subject){ target, branch_from(branch), branch_to(branch),
						     .type = branch->type };
		map_put(&diff->branches, (uintptr_t)branch->edge, (uintptr_t)target, figures);
	}
	if (!figures->y[OCCURRENCES]++)
		vec_push(&diff->in_sample, figures);
	figures->x[MISPREDICTS] += (branch->flags & BRANCH_HAS_PREDICTION) != 0;
	figures->y[MISPREDICTS] += (branch->flags & BRANCH_MISPREDICTED) != 0;
	figures->x[CYCLES] += (branch->flags & BRANCH_HAS_CYCLES) != 0;
	figures->y[CYCLES] += branch->flags & BRANCH_HAS_CYCLES ? branch->cycles : 0;
}

static void add_to_ratio(struct ratio *ratio, double x, double y)
{
	*ratio = (struct ratio){ ratio->x + x,	    ratio->y + y,      ratio->xx + x * x,
				 ratio->xy + x * y, ratio->yy + y * y, ratio->samples + (x > 0) };
}

void diff_add(struct diff *diff, enum side side, const struct sample *sample)
{
	uint32_t entries = 0;

	if (sample->flags & SAMPLE_IS_INDIRECT_SITE)
		return;
	diff->changes.samples[side]++;
	diff->in_sample.count = 0;
	for (size_t i = 0; i < sample->count; i++) {
		if (branch_was_taken(&sample->branches[i])) {
			count_branch(diff, sample->target, &sample->branches[i]);
			entries++;
		}
	}
	diff->entries[side] += entries;
	diff->entries_squared[side] += (double)entries * entries;
	for (size_t i = 0; i < diff->in_sample.count; i++) {
		struct branch_figures *figures = diff->in_sample.at[i];

		figures->x[OCCURRENCES] = entries;
		for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
			add_to_ratio(&figures->sides[side][measure], figures->x[measure],
				     figures->y[measure]);
			figures->x[measure] = figures->y[measure] = 0;
		}
	}
	if (sample->target)
		tally_add(diff->paths[side], sample);
}

/* A score test: how far apart the two are, if both in truth had the value of their union. */
static double score_of(const struct ratio *old, const struct ratio *new)
{
	double both = (old->y + new->y) / (old->x + new->x);
	double scatter =
		old->yy + new->yy - 2 * both *(old->xy + new->xy) + both *both *(old->xx + new->xx);
	double variance = scatter / (old->x + new->x) * (1 / old->x + 1 / new->x);

	return variance > 0 ? fabs(old->y / old->x - new->y / new->x) / sqrt(variance) : 0;
}

static bool matters(enum change_kind kind, double old, double new)
{
	double least = kind == CHANGE_MISPREDICTS ? LEAST_RATE_CHANGE
		       : kind == CHANGE_CYCLES	  ? LEAST_CYCLES_CHANGE
						  : 0;

	return fabs(old - new) >= least && MAX(old, new) >= MIN(old, new) * LEAST_RATIO;
}

static void compare(struct diff *diff, struct change change, const struct ratio *old,
		    const struct ratio *new)
{
	if (!(old->x > 0) || !(new->x > 0))
		return;
	change.values[OLD] = old->y / old->x;
	change.values[NEW] = new->y / new->x;
	change.score = score_of(old, new);
	if (change.kind == CHANGE_SHARE && (!change.counts[OLD] || !change.counts[NEW]))
		change.kind = change.counts[NEW] ? CHANGE_APPEARED : CHANGE_VANISHED;
	if (change.score >= diff->threshold &&
	    matters(change.kind, change.values[OLD], change.values[NEW]))
		vec_push(&diff->changes, change);
}

static void compare_branch(struct diff *diff, struct branch_figures *figures)
{
	static const enum change_kind kinds[] = { CHANGE_SHARE, CHANGE_MISPREDICTS, CHANGE_CYCLES };
	struct change change = { .subject = figures->subject };

	/* Samples that lack the branch count too. */
	for (enum side side = OLD; side <= NEW; side++) {
		figures->sides[side][OCCURRENCES].x = diff->entries[side];
		figures->sides[side][OCCURRENCES].xx = diff->entries_squared[side];
		change.counts[side] = (uint64_t)figures->sides[side][OCCURRENCES].y;
	}
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		change.kind = kinds[measure];
		compare(diff, change, &figures->sides[OLD][measure], &figures->sides[NEW][measure]);
	}
}

/* Each hit takes one path, so every y is 0 or 1. */
static struct ratio path_ratio(const struct diff *diff, enum side side, uint64_t count)
{
	double hits = (double)tally_samples(diff->paths[side]), taken = (double)count;

	return (struct ratio){ hits, taken, hits, taken, taken, 0 };
}

static void compare_paths(struct diff *diff, enum side side)
{
	enum side other = side == OLD ? NEW : OLD;

	vec_for_each(row, &diff->listings[side].rows) {
		const struct counter *twin =
			table_find(&diff->paths[other]->tables[TABLE_PATH], &row->subject.key);
		struct change change = { CHANGE_SHARE, row->subject, .score = 0 };

		change.counts[side] = row->count;
		change.counts[other] = twin ? twin->count : 0;

		struct ratio old = path_ratio(diff, OLD, change.counts[OLD]),
			     new = path_ratio(diff, NEW, change.counts[NEW]);

		if (row->subject.branch_count && !(twin && side == NEW))
			compare(diff, change, &old, &new);
	}
}

static int surest_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;
	int order = COMPARE(b->score, a->score);

	order = order ? order : COMPARE(a->subject.from.addr, b->subject.from.addr);
	return order ? order : COMPARE(a->subject.to.addr, b->subject.to.addr);
}

const struct changes *diff_changes(struct diff *diff)
{
	for (enum side side = OLD; side <= NEW; side++)
		listing_take(&diff->listings[side], diff->paths[side], TABLE_PATH, NULL);
	diff->changes.compared = diff->branches.count + MAX(diff->listings[OLD].rows.count,
							    diff->listings[NEW].rows.count);
	/* About the largest score that this many tests reach by chance, with a margin. */
	diff->threshold =
		MAX(LEAST_SCORE, sqrt(2 * log(20.0 * (double)(diff->changes.compared + 1))));
	map_for_each(slot, &diff->branches)
		compare_branch(diff, slot->value);
	compare_paths(diff, OLD);
	compare_paths(diff, NEW);
	vec_sort(&diff->changes, surest_first);
	return &diff->changes;
}

void diff_free(struct diff *diff)
{
	for (enum side side = OLD; side <= NEW; side++) {
		listing_free(&diff->listings[side]);
		tally_free(diff->paths[side]);
	}
	map_free(&diff->branches);
	arena_free(&diff->arena);
	vec_free(&diff->in_sample);
	vec_free(&diff->changes);
	free(diff);
}
