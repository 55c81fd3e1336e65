// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "decode/perf/session.h"

#include "base/text.h"
#include "decode/perf/format.h"
#include "decode/perf/sample.h"

void session_add_event(struct perf_session *session, struct cursor attr, struct cursor ids)
{
	if (attr.left < PERF_ATTR_SIZE_VER0 || session->events.count == MAX_EVENTS)
		return;

	struct perf_event_attr *event = arena_alloc(&session->arena, sizeof(*event));

	memcpy(event, attr.at, MIN(attr.left, sizeof(*event)));
	vec_push(&session->events, event);
	while (ids.left >= sizeof(uint64_t) && session->events_by_id.count < MAX_EVENT_IDS)
		map_put(&session->events_by_id, cursor_u64(&ids), 0, event);
}

static const char *read_string(struct perf_session *session, struct cursor *data)
{
	uint32_t size = cursor_u32(data);
	const char *text = cursor_take(data, size);

	return text ? arena_strndup(&session->arena, text, strnlen(text, size)) : NULL;
}

/* Steps over one record: a header, a pid, 24 bytes for the id, and a path. */
static void read_build_id(struct perf_session *session, struct cursor *data)
{
	cursor_u32(data);

	uint16_t misc = cursor_u16(data);
	size_t size = cursor_u16(data) - sizeof(struct perf_event_header);
	const void *body = cursor_take(data, size);
	struct cursor in = cursor_over(body, body ? size : 0);

	cursor_u32(&in);

	const uint8_t *bytes = cursor_take(&in, BUILD_ID_SIZE + 4);
	const char *path = cursor_string(&in);

	if (in.has_overrun || !bytes)
		return;

	struct build_id id = build_id_from_bytes(
		bytes, misc & MISC_BUILD_ID_SIZE ? bytes[BUILD_ID_SIZE] : BUILD_ID_SIZE);

	map_put(&session->build_ids, hash_text(0, path), 0,
		arena_copy(&session->arena, &id, sizeof(id)));
}

static void read_pmu_caps(struct perf_session *session, struct cursor *data)
{
	for (uint32_t left = cursor_u32(data); left && !data->has_overrun; left--) {
		const char *name = read_string(session, data), *value = read_string(session, data);

		if (name && value && text_equal(name, "branches"))
			session->depth = (unsigned int)strtoul(value, NULL, 10);
	}
}

void session_add_feature(struct perf_session *session, uint64_t feature, struct cursor data)
{
	if (feature == FEATURE_HOSTNAME) {
		session->host = read_string(session, &data);
	} else if (feature == FEATURE_RELEASE) {
		session->release = read_string(session, &data);
	} else if (feature == FEATURE_ARCH) {
		session->arch = read_string(session, &data);
	} else if (feature == FEATURE_PMU_CAPS) {
		read_pmu_caps(session, &data);
	} else if (feature == FEATURE_CLOCK_DATA) {
		cursor_u64(&data); /* a version, and the clock's id */

		uint64_t wall = cursor_u64(&data), ours = cursor_u64(&data);

		session->wall_clock_offset_ns = data.has_overrun ? 0 : (int64_t)(wall - ours);
	}
	while (feature == FEATURE_BUILD_ID && data.left)
		read_build_id(session, &data);
}

static void read_attr_record(struct perf_session *session, struct cursor in)
{
	struct cursor peek = in;

	cursor_u32(&peek);

	uint32_t stated = cursor_u32(&peek), size = stated ? stated : PERF_ATTR_SIZE_VER0;
	const void *attr = cursor_take(&in, size);

	if (attr)
		session_add_event(session, cursor_over(attr, size), in);
}

bool session_add_record(struct perf_session *session, const struct perf_event_header *record)
{
	struct cursor in = cursor_over(record + 1, record->size - sizeof(*record));

	if (record->type == RECORD_ATTR) {
		read_attr_record(session, in);
	} else if (record->type == RECORD_FEATURE) {
		uint64_t feature = cursor_u64(&in);

		session_add_feature(session, feature, in);
	} else if (record->type == RECORD_BUILD_ID) {
		session_add_feature(session, FEATURE_BUILD_ID, cursor_over(record, record->size));
	} else {
		return false;
	}
	return true;
}

const struct perf_event_attr *session_event_of(const struct perf_session *session,
					       const struct perf_event_header *record)
{
	if (session->events.count <= 1)
		return session->events.count ? session->events.at[0] : NULL;

	const struct perf_event_attr *first = session->events.at[0];
	uint64_t id = perf_record_id(record, first);
	const struct perf_event_attr *event = id ? map_get(&session->events_by_id, id, 0) : first;

	/* Records that perf made up have no id, or a stray one. */
	return event || record->type == PERF_RECORD_SAMPLE ? event : first;
}

struct build_id session_build_id(const struct perf_session *session, const char *path)
{
	const struct build_id *id = map_get(&session->build_ids, hash_text(0, path), 0);

	return id ? *id : (struct build_id){ 0 };
}

void session_free(struct perf_session *session)
{
	vec_free(&session->events);
	map_free(&session->events_by_id);
	map_free(&session->build_ids);
	arena_free(&session->arena);
}
