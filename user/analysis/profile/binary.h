// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The binaries that a run touched. Text gives places by name, with an image for each function, so
 * a binary may be many images. */
#ifndef BRANCHSNOOP_ANALYSIS_PROFILE_BINARY_H
#define BRANCHSNOOP_ANALYSIS_PROFILE_BINARY_H

#include "base/map.h"
#include "base/vec.h"
#include "model/sample.h"
#include "symbol/image.h"

struct binary {
	const char *name; /* NULL for addresses at which nothing is known to be mapped */
	struct image *image; /* NULL then too, and if its places came by name */
	bool is_kernel; /* proper */
	uint64_t base; /* where offset 0 of @image lay, when it was first seen */
	uint64_t start, end; /* its code, at that time; or as much of it as was seen */
	uint64_t branches;
	size_t index;
};

/* A zeroed one is ready. */
struct binaries {
	VEC(struct binary *) all;
	struct map by_image, by_name;
};

/* Adds @site's binary if it is new. @sample, which may be NULL, tells where that was mapped. */
struct binary *binaries_find(struct binaries *binaries, const struct site *site,
			     const struct sample *sample);
void binaries_free(struct binaries *binaries);

/* @site's address in the one mapping that stands for all of @binary's. */
static inline uint64_t binary_address(const struct binary *binary, const struct site *site)
{
	return binary->image ? binary->base + site->offset : site->addr;
}

#endif
