// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The last branch record registers of Intel and AMD processors. */
#ifndef BRANCHSNOOP_DECODE_LBR_H
#define BRANCHSNOOP_DECODE_LBR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "decode/packet.h"
#include "model/branch.h"

/* 0 to 7 are Intel's model-specific formats, as PERF_CAPABILITIES numbers them. */
enum lbr_format {
	LBR_FORMAT_INFO = 5,
	LBR_FORMAT_ARCH = 8,
	LBR_FORMAT_AMD,
	LBR_FORMAT_BRS,
	LBR_FORMAT_UNKNOWN
};

enum lbr_register {
	LBR_FROM,
	LBR_TO,
	LBR_INFO,
	LBR_REGISTER_COUNT
};

enum lbr_control {
	LBR_TOS,
	LBR_SELECT,
	LBR_DEBUGCTL,
	LBR_CAPABILITIES,
	LBR_ARCH_CTL,
	LBR_ARCH_DEPTH,
	LBR_AMD_CONFIG,
	LBR_CPUID,
	LBR_CONTROL_COUNT
};

enum {
	LBR_MAX_DEPTH = 64
};

/* A field that @format lacks is absent in the branch. */
struct branch lbr_decode_record(enum lbr_format format,
				const uint64_t registers[LBR_REGISTER_COUNT]);

/* "arch", "amd" or "brs"; NULL for the numbered ones. */
const char *lbr_format_name(enum lbr_format format);

struct lbr_model {
	const char *name;
	unsigned int depth; /* 0 where only CPUID tells */
	uint32_t from_base, to_base;
	enum lbr_format format; /* LBR_FORMAT_UNKNOWN where only PERF_CAPABILITIES tells */
	bool has_filter, has_call_stack;
};

/* By the family and model as Linux shows them, or by CPUID.1:EAX. NULL if it is not known to have
 * branch records. Intel's and AMD's families do not overlap among those that do. */
const struct lbr_model *lbr_model_of(unsigned int family, unsigned int model);
const struct lbr_model *lbr_model_of_signature(uint32_t signature);

/* The values that select the PERF_SAMPLE_BRANCH_* mask @filter. */
uint64_t lbr_select_for(uint64_t filter);
uint64_t lbr_arch_control_for(uint64_t filter);

void lbr_explain_control(enum lbr_control control, uint64_t value, struct explanation *out);

/* What a dump says. A zeroed one is empty. */
struct lbr_dump {
	enum {
		BANK_NONE,
		BANK_MODEL_SPECIFIC,
		BANK_ARCH,
		BANK_AMD
	} bank;
	uint64_t slots[LBR_MAX_DEPTH][LBR_REGISTER_COUNT];
	uint8_t slot_has[LBR_MAX_DEPTH]; /* BIT() of each register */
	uint64_t controls[LBR_CONTROL_COUNT];
	unsigned int has_controls; /* BIT() of each */
	unsigned int lines, other_registers;
};

/* Hexadecimal, with or without 0x. */
bool lbr_parse_hex(const char *text, uint64_t *value);

/* Takes one line, which it may change. Comments and titles are passed over. */
int lbr_dump_add_line(struct lbr_dump *dump, char *line, struct error *error);

struct lbr_stack {
	const struct lbr_model *model; /* or NULL */
	enum lbr_format format;
	unsigned int depth;
	size_t count; /* the rest of the slots are empty, bad or incomplete */
	struct branch branches[LBR_MAX_DEPTH]; /* oldest first */
	uint8_t event_counts[LBR_MAX_DEPTH]; /* Architectural LBR's: four of two bits each */
};

/* @cpuid and @format are the user's words, or NULL. @format_option names the second in messages. */
int lbr_dump_decode(const struct lbr_dump *dump, const char *cpuid, const char *format,
		    const char *format_option, struct lbr_stack *stack, struct error *error);

#endif
