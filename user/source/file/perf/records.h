// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The records of a perf.data in the order of the file, unpacked: file or pipe mode. */
#ifndef BRANCHSNOOP_SOURCE_FILE_PERF_RECORDS_H
#define BRANCHSNOOP_SOURCE_FILE_PERF_RECORDS_H

#include <zstd.h>

#include "decode/perf/format.h"
#include "decode/perf/session.h"
#include "source/file/input.h"

struct perf_records {
	struct perf_session session;
	struct input *input;
	uint64_t data_end;
	uint64_t payload_left; /* of the bytes that follow the last record without being part of it
				*/
	uint64_t skipped; /* records that were damaged or unknown */
	bool has_ended;
	bool returns_session_records; /* for the caller to add to the session */

	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed; /* what is left of a compressed record */
	bool may_hold_more; /* zstd filled the room that it was given */
	uint8_t *unpacked;
	size_t unpacked_at, unpacked_end;

	uint64_t aligned[(LARGEST_RECORD + 1) / sizeof(uint64_t)];
};

bool perf_records_recognise(const uint8_t *bytes, size_t size);

/* Reads the header. NULL on failure. */
struct perf_records *perf_records_open(struct input *input, struct error *error);

/* The next record, aligned, and valid until the next call; NULL at the end. Damage ends the file
 * with a warning. Records that describe the session usually go into it instead. */
const struct perf_event_header *perf_records_next(struct perf_records *records);

/* The next piece of the trace that follows an AUXTRACE record. Its size is 0 at the end. */
struct cursor perf_records_payload(struct perf_records *records);

void perf_records_close(struct perf_records *records); /* accepts NULL */

#endif
