// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/call_log.h"

#include "decode/perf_entry.h"
#include "symbol/machine.h"
#include "symbol/role.h"

const struct record *call_log_hit(const struct log_header *log)
{
	return (const void *)((const char *)(log + 1) + log->record.value);
}

static const struct logged_event *event_after(const struct logged_event *event)
{
	return (const void *)((const uint64_t *)(event + 1) + (size_t)event->entries * ENTRY_WORDS);
}

/* What the cleaning has to know of the probe that took a snapshot. */
static struct target target_of(struct machine *machine, const struct logged_event *event)
{
	const struct symbol *symbol = machine_site(machine, 0, event->addr)->symbol;
	bool is_exit = event->kind == LOGGED_EXIT;

	return (struct target){ .name = symbol ? symbol->name : "",
				.kind = is_exit ? TARGET_EXIT : TARGET_ENTRY,
				.via = is_exit ? VIA_KRETPROBE_MULTI : VIA_KPROBE_MULTI,
				.start = event->addr,
				.end = event->addr + (symbol ? symbol->size : 0) };
}

static struct sample event_sample(const struct sample *hit, struct call_event event)
{
	return (struct sample){ .capture = hit->capture,
				.machine = hit->machine,
				.target = hit->target,
				.pid = hit->pid,
				.event = event };
}

static void deliver_event(const struct logged_event *event, const struct sample *hit,
			  struct sink sink)
{
	struct branch branches[MAX_ENTRIES];
	struct target target = target_of(hit->machine, event);
	struct sample sample = event_sample(
		hit, (struct call_event){ event->addr, event->value, .kind = event->kind,
					  .follows_loss = event->follows_loss });

	/* After a tail jump, the return address is that of the caller's own exit probe. */
	if (event->kind == LOGGED_ENTRY &&
	    is_tracer_code(machine_site(hit->machine, 0, event->value)))
		sample.event.value = 0;
	if (event->entries && event->is_recording) {
		perf_entries_decode(branches, event + 1, event->entries, &hit->capture->can);
		sample.branches = branches;
		sample.count = sample.delivered = event->entries;
		sample.flags = SAMPLE_IS_SNAPSHOT;
		sample.target = &target;
	}
	sink.take(sink.context, &sample);
}

void call_log_deliver(const struct log_header *log, struct sample *hit, struct sink sink)
{
	const struct record *end = call_log_hit(log);
	uint64_t function = hit->target->start;
	struct sample entry = event_sample(
		hit, (struct call_event){ function, function ? 0 : end->ip, .kind = EVENT_ENTRY });

	sink.take(sink.context, &entry);
	for (const struct logged_event *event = (const void *)(log + 1);
	     (const void *)event < (const void *)end; event = event_after(event))
		deliver_event(event, hit, sink);
	hit->event =
		(struct call_event){ function,	 end->value,	    function ? NULL : log->path,
				     EVENT_EXIT, log->ends_in_loss, true };
}
