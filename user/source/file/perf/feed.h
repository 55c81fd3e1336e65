// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A perf.data's records in the order of time, with the samples decoded. They come in batches, and
 * while one batch is used a second thread fills the next.
 *
 * That thread owns the input and the records' state, but leaves the session as it is. So the
 * session can always be read; the rest only after perf_feed_pause(), or after one of perf's own
 * records, each of which ends its batch and is not read past. */
#ifndef BRANCHSNOOP_SOURCE_FILE_PERF_FEED_H
#define BRANCHSNOOP_SOURCE_FILE_PERF_FEED_H

#include "decode/perf/sample.h"
#include "model/capture.h"
#include "source/file/perf/own.h"
#include "source/file/perf/records.h"

struct perf_item {
	const struct perf_event_header *record; /* NULL for a sample, which has the rest */
	const struct perf_event_attr *event; /* NULL if the file describes no such event */
	bool is_intact;
	struct perf_sample fields; /* its entries are in @branches */
	struct branch *branches;
};

struct perf_feed;

/* @can and @own may change as the records are taken in. */
struct perf_feed *perf_feed_new(struct perf_records *records, const struct capabilities *can,
				const struct own_file *own);
void perf_feed_free(struct perf_feed *feed);

/* Until this is called, a batch is one record and nothing is read before it is asked for. */
void perf_feed_read_ahead(struct perf_feed *feed);

/* Valid until the next call; NULL at the end. */
const struct perf_item *perf_feed_next(struct perf_feed *feed);

/* Between batches a pause costs no time. */
bool perf_feed_is_between_batches(const struct perf_feed *feed);
void perf_feed_pause(struct perf_feed *feed);

#endif
