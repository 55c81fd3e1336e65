// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Places in binaries. Each exists once, so sites and edges compare, and key tables, by pointer. */
#ifndef BRANCHSNOOP_SYMBOL_SITE_H
#define BRANCHSNOOP_SYMBOL_SITE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/location.h"

enum code_kind {
	CODE_UNKNOWN, /* nothing is known to be mapped there */
	CODE_KERNEL,
	CODE_MODULE,
	CODE_BPF, /* a BPF program */
	CODE_TRAMPOLINE, /* written by the kernel for a probe: BPF, ftrace or kprobe trampolines */
	CODE_USER,
};

struct symbol {
	const char *name;
	uint64_t start; /* an offset in its image */
	uint64_t size;
};

struct site {
	struct image *image; /* NULL for CODE_UNKNOWN */
	uint64_t offset; /* in the image, so the same wherever that was loaded; else the address */
	uint64_t addr; /* where it was first seen */
	const struct symbol *symbol; /* or NULL */
	const struct source_place *source; /* a cache for symbol/lines.h */
	enum code_kind kind;
	bool is_return_address; /* it stands for the call before it, whose line it has */
	uint8_t role; /* a cache for symbol/role.h; 0 until asked */
	uint8_t thunk; /* the same for code/thunk.h */
};

struct edge {
	struct site *from, *to;
	uint32_t id; /* counts up from 0, so that tables can index by it */
	/* Caches for analysis/fold.h. */
	bool is_typed; /* a branch that came as @given_type is a @type */
	uint8_t given_type, type;
	bool is_plain; /* known to have no end in a thunk */
	uint32_t ordinary_kind; /* for machine_recognise(); inverted, so that 0 is none */
};

/* Where to find a byte of code: files know it by offset, a running kernel by address. */
struct code_address {
	struct image *image; /* or NULL */
	uint64_t offset, addr;
};

static inline struct code_address site_code(const struct site *site, uint64_t addr)
{
	return (struct code_address){ site->image, site->offset, addr };
}

static inline struct code_address code_plus(struct code_address at, uint64_t distance)
{
	return (struct code_address){ at.image, at.offset + distance, at.addr + distance };
}

static inline struct code_address code_minus(struct code_address at, uint64_t distance)
{
	return code_plus(at, -distance);
}

/* The function that holds @at, or NULL. */
const struct symbol *code_symbol(struct code_address at);

static inline uint64_t site_symbol_offset(const struct site *site)
{
	return site->symbol ? site->offset - site->symbol->start : 0;
}

/* Describes @site as seen at @addr. The strings last as long as the site. */
struct location site_location(struct site *site, uint64_t addr);

#endif
