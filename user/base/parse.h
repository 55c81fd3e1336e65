// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Numbers as people type them. Each returns false unless the whole of @text is valid. */
#ifndef BRANCHSNOOP_BASE_PARSE_H
#define BRANCHSNOOP_BASE_PARSE_H

#include <stdbool.h>
#include <stdint.h>

enum {
	MAX_CPUS = 8192
};

struct cpu_set {
	uint64_t words[MAX_CPUS / 64];
};

static inline bool cpu_set_has(const struct cpu_set *set, unsigned int cpu)
{
	return cpu < MAX_CPUS && set->words[cpu / 64] >> cpu % 64 & 1;
}

/* Decimal. */
bool parse_unsigned(const char *text, uint64_t *value);

/* "2", "1.5s", "200ms", "10us", "5m" or "1h"; seconds if there is no unit. */
bool parse_duration(const char *text, uint64_t *ns);

/* "4096", "64K", "8M" or "1G". */
bool parse_size(const char *text, uint64_t *bytes);

/* "0,2-5". Adds to @set. */
bool parse_cpu_list(const char *text, struct cpu_set *set);

#endif
