// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What `record` adds to perf.data. docs/recordings.md is the specification. */
#ifndef BRANCHSNOOP_DECODE_PERF_ADDITIONS_H
#define BRANCHSNOOP_DECODE_PERF_ADDITIONS_H

#include <stdint.h>

#include "model/sample.h"

enum {
	OWN_VERSION = 1,
	OWN_VERSION_WITH_PATHS = 2, /* only of --source probes, which version 1 cannot hold */
	NO_TARGET = UINT16_MAX,
	STEPS_PER_SAMPLE = 512 /* a record holds 64 KB, and a path is of any length */
};

/* A note is a KSYMBOL record that unregisters address 0, which perf passes over. Its name is this
 * prefix, a keyword and that keyword's values. */
#define NOTE_PREFIX "branchsnoop "

enum hit_flag {
	HIT_HAS_RETVAL = 1 << 0,
	HIT_HAS_STACK = 1 << 1, /* the user asked for it; otherwise it holds only the caller */
	HIT_IS_UNCLEANED = 1 << 2,
	HIT_NOT_RECORDING = 1 << 3,
	HIT_IS_INDIRECT_SITE = 1 << 4,
	HIT_HAS_ARGUMENTS = 1 << 5,
	HIT_IS_FROZEN = 1 << 6,
	HIT_HAS_FOREIGN_FILTER = 1 << 7,
};

/* The start of each sample's RAW field. Arguments follow it. */
struct own_hit {
	int64_t retval;
	uint64_t gaps; /* bit N: the Nth oldest branch follows a gap */
	uint16_t target, flags, delivered;
	uint8_t argument_count;
	uint8_t removed[8]; /* by enum removal */
	uint8_t unverified; /* of the oldest branches */
};

enum argument_text {
	TEXT_NONE,
	TEXT_ENUMERATOR,
	TEXT_STRING,
	TEXT_CUT_STRING
};

/* Followed by its name and its text, each with a NUL. */
struct own_argument {
	int64_t value;
	uint8_t kind, bytes; /* a struct value_type */
	uint8_t text; /* enum argument_text */
} __attribute__((packed));

/* With --source probes this follows the arguments, and is followed by its steps. */
struct own_path_part {
	uint32_t before, count, after; /* the path's steps in earlier samples, here, and in later */
};

enum step_flag {
	STEP_NOT_TAKEN = 1 << 0,
	STEP_AFTER_GAP = 1 << 1,
};

struct own_step {
	uint64_t from, to;
	uint8_t type; /* enum branch_type */
	uint8_t flags; /* enum step_flag */
} __attribute__((packed));

_Static_assert(sizeof(struct own_hit) == 32 && REMOVAL_COUNT <= 8, "the layout is fixed");

struct flag_pair {
	unsigned int in_sample, in_file;
};

#define HIT_FLAGS                                                                           \
	{                                                                                   \
		{ SAMPLE_HAS_RETVAL, HIT_HAS_RETVAL }, { SAMPLE_HAS_STACK, HIT_HAS_STACK }, \
			{ SAMPLE_NOT_RECORDING, HIT_NOT_RECORDING },                        \
			{ SAMPLE_IS_FROZEN, HIT_IS_FROZEN },                                \
			{ SAMPLE_HAS_FOREIGN_FILTER, HIT_HAS_FOREIGN_FILTER },              \
		{                                                                           \
			SAMPLE_IS_INDIRECT_SITE, HIT_IS_INDIRECT_SITE                       \
		}                                                                           \
	}

#endif
