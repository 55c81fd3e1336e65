// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The catalog as machines see it. Everyone else uses symbol/machine.h. */
#ifndef BRANCHSNOOP_SYMBOL_CATALOG_H
#define BRANCHSNOOP_SYMBOL_CATALOG_H

#include "base/arena.h"
#include "base/map.h"
#include "symbol/given.h"
#include "symbol/image.h"
#include "symbol/machine.h"

struct catalog {
	struct map images; /* by fingerprint and number of symbols */
	struct map builds; /* those that have a build id, by it */
	struct symbol_search search;
	VEC(struct given_file) given;
	const char *cache_folder; /* perf's; NULL until it is asked for */
	bool lacks_debuginfod, has_suggested_package, merges_builds, keeps_lines;
	struct map namesakes; /* sites by their function's name and their offset in it */
	struct map named; /* the images of symbol/named.h */
	struct map targets;
	struct arena lasting; /* holds targets and texts */
	struct map sites; /* by image and offset */
	struct map edges; /* by their two sites */
	struct map notes; /* by the sites that they are about */
	struct arena places; /* holds the sites and notes */
	struct arena edge_store; /* apart, since every branch reads its edge and few their sites */
	uint64_t generation; /* changes when they are forgotten, so that caches can follow */
	uint64_t late_names; /* sites that had none at first */
	struct map nameless; /* the sites counted in @unresolved; outlives a trim */
	uint64_t unresolved;
	bool has_nameless; /* also for places that have no address */
};

/* Takes @image over. Returns it, or an equal one that was there before. */
struct image *catalog_adopt(struct catalog *catalog, struct image *image);

/* The image with that build id, or NULL. */
struct image *catalog_find_build(const struct catalog *catalog, const struct build_id *id);

/* The site of @addr, in an @image loaded at @base. NULL and 0 where nothing is mapped. */
struct site *catalog_site(struct catalog *catalog, struct image *image, uint64_t base,
			  uint64_t addr);
/* The twin of @site that is a return address. */
struct site *catalog_return_site(struct catalog *catalog, const struct site *site);
struct edge *catalog_edge(struct catalog *catalog, struct site *from, struct site *to);

#endif
