// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/file/perf/order.h"

#include "decode/perf/sample.h"

/* In words. A little more than one CPU's buffer shows whether the file needs sorting at all. */
enum {
	SMALL_STORE = (640 << 10) / 8,
	LARGE_STORE = (64 << 20) / 8
};

static size_t words_of(const struct perf_event_header *record)
{
	return (record->size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static const struct perf_event_header *record_at(const uint64_t *store, const struct queued *queued)
{
	return (const void *)(store + queued->word);
}

static void enqueue(struct perf_order *order, const struct perf_event_header *record,
		    uint64_t time_ns)
{
	vec_push(&order->queue, (struct queued){ time_ns, order->store.count });
	vec_reserve(&order->store, order->store.count + words_of(record));
	memcpy(order->store.at + order->store.count, record, record->size);
	order->store.count += words_of(record);
}

/* Starts the store afresh with the records that are not yet due. */
static void drop_delivered(struct perf_order *order)
{
	struct perf_order old = *order;

	if (!order->ready)
		return;
	order->next = order->ready = order->queue.count = order->store.count = 0;
	if (old.ready == old.queue.count)
		return;
	memset(&order->store, 0, sizeof(order->store));
	for (size_t i = old.ready; i < old.queue.count; i++)
		enqueue(order, record_at(old.store.at, &old.queue.at[i]), old.queue.at[i].time_ns);
	vec_free(&old.store);
}

static int compare_times(const void *left, const void *right)
{
	const struct queued *a = left, *b = right;

	return a->time_ns == b->time_ns ? COMPARE(a->word, b->word)
					: COMPARE(a->time_ns, b->time_ns);
}

static void release(struct perf_order *order, uint64_t until_ns, size_t most)
{
	if (order->is_unsorted)
		vec_sort(&order->queue, compare_times);
	order->is_unsorted = false;
	while (order->ready < MIN(order->queue.count, most) &&
	       order->queue.at[order->ready].time_ns <= until_ns)
		order->ready++;
}

static void add(struct perf_order *order, const struct perf_event_header *record, uint64_t time_ns)
{
	if (time_ns < order->newest_ns)
		order->is_unsorted = order->was_ever_out_of_order = true;
	order->newest_ns = MAX(order->newest_ns, time_ns);
	enqueue(order, record, time_ns);
	if (!order->was_ever_out_of_order && order->store.count > SMALL_STORE)
		release(order, UINT64_MAX, SIZE_MAX);
	else if (order->store.count > LARGE_STORE)
		release(order, UINT64_MAX, order->queue.count / 2);
}

/* Returns a record that has no time to wait for, or NULL once some in the queue are due. */
static const struct perf_event_header *read_on(struct perf_order *order,
					       struct perf_records *records)
{
	while (!order->ready) {
		const struct perf_event_header *record = perf_records_next(records);

		if (!record || record->type == RECORD_AUXTRACE) {
			order->held = record;
			order->is_at_end = !record;
			release(order, UINT64_MAX, SIZE_MAX);
			break;
		}
		if (record->type == RECORD_FINISHED_ROUND) {
			/* Every buffer has now been read past the end of the round before. */
			release(order, order->round_ns, SIZE_MAX);
			order->round_ns = order->newest_ns;
			continue;
		}

		const struct perf_event_attr *event = session_event_of(&records->session, record);
		uint64_t time_ns = event ? perf_record_time(record, event) : 0;

		if (!time_ns || time_ns == UINT64_MAX)
			return record;
		add(order, record, time_ns);
	}
	return NULL;
}

const struct perf_event_header *perf_order_next(struct perf_order *order,
						struct perf_records *records)
{
	for (;;) {
		const struct perf_event_header *record = order->held;

		if (order->next < order->ready)
			return record_at(order->store.at, &order->queue.at[order->next++]);
		order->held = NULL;
		if (record || order->is_at_end)
			return record;
		drop_delivered(order);
		if (order->is_trusted && !order->queue.count)
			return perf_records_next(records);
		record = read_on(order, records);
		if (record)
			return record;
	}
}

void perf_order_free(struct perf_order *order)
{
	vec_free(&order->store);
	vec_free(&order->queue);
}
