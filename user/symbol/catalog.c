// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/catalog.h"

#include <string.h>

#include "symbol/demangle.h"
#include "symbol/recorded_kernel.h"

enum {
	/* With the tables that index them, these take about 6 MB. */
	MOST_PLACES_KEPT = 48 * 1024,
	/* Past this, an address that returns after a trim is counted again. */
	MOST_NAMELESS_KEPT = 32 * 1024,
};

struct catalog *catalog_new(void)
{
	return xcalloc(1, sizeof(struct catalog));
}

void catalog_set_search(struct catalog *catalog, struct symbol_search search)
{
	catalog->search = search;
}

void catalog_keep_lines(struct catalog *catalog)
{
	catalog->keeps_lines = true;
}

void catalog_merge_builds(struct catalog *catalog)
{
	catalog->merges_builds = true;
}

void catalog_separate_builds(struct catalog *catalog)
{
	catalog->merges_builds = false;
}

const char *catalog_text(struct catalog *catalog, const char *text)
{
	return arena_strdup(&catalog->lasting, text);
}

const struct target *catalog_target(struct catalog *catalog, const struct target *target)
{
	uint64_t key = hash_text(0, target->name);
	struct target *kept = map_get(&catalog->targets, key, target->via);
	const char *name = kept ? kept->name : catalog_text(catalog, target->name);

	if (!kept) {
		kept = arena_alloc(&catalog->lasting, sizeof(*kept));
		map_put(&catalog->targets, key, target->via, kept);
	}
	*kept = *target;
	kept->name = name;
	return kept;
}

static void forget_places(struct catalog *catalog)
{
	map_free(&catalog->namesakes);
	map_free(&catalog->sites);
	map_free(&catalog->edges);
	map_free(&catalog->notes);
	arena_free(&catalog->places);
	arena_free(&catalog->edge_store);
	catalog->generation++;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	forget_places(catalog);
	map_for_each(slot, &catalog->images)
		image_free(slot->value);
	map_free(&catalog->images);
	map_free(&catalog->builds);
	vec_free(&catalog->given);
	map_free(&catalog->targets);
	map_free(&catalog->named);
	arena_free(&catalog->lasting);
	map_free(&catalog->nameless);
	free(catalog);
}

void catalog_trim(struct catalog *catalog)
{
	if (catalog->sites.count + catalog->edges.count + catalog->notes.count > MOST_PLACES_KEPT)
		forget_places(catalog);
}

uint64_t catalog_revision(const struct catalog *catalog)
{
	return catalog->generation + catalog->late_names;
}

uint64_t catalog_unresolved(const struct catalog *catalog)
{
	return catalog->unresolved;
}

static uint64_t build_key(const struct build_id *id)
{
	return hash_bytes(0, id->bytes, sizeof(id->bytes));
}

struct image *catalog_find_build(const struct catalog *catalog, const struct build_id *id)
{
	struct image *image = map_get(&catalog->builds, build_key(id), 0);

	return image && build_id_equal(&image->build_id, id) ? image : NULL;
}

struct image *catalog_adopt(struct catalog *catalog, struct image *image)
{
	uint64_t fingerprint = image_fingerprint(image);
	struct image *known = map_get(&catalog->images, fingerprint, image->symbols.count);

	if (known) {
		image_free(image);
		return known;
	}
	map_put(&catalog->images, fingerprint, image->symbols.count, image);
	if (image->build_id.size && !image->has_guessed_offsets)
		map_put(&catalog->builds, build_key(&image->build_id), 0, image);
	image->catalog = catalog;
	return image;
}

static void count_nameless(struct catalog *catalog, const struct site *site)
{
	if (map_get(&catalog->nameless, (uintptr_t)site->image, site->offset))
		return;
	catalog->unresolved++;
	if (catalog->nameless.count < MOST_NAMELESS_KEPT)
		map_put(&catalog->nameless, (uintptr_t)site->image, site->offset, catalog);
}

/* Few of a program's names are ever shown, so only those are demangled. */
static const struct symbol *find_symbol(struct image *image, uint64_t offset)
{
	if (image && image->awaits_symbols)
		module_seek_symbols(image);

	struct symbol *symbol = image ? (struct symbol *)image_symbol_at(image, offset) : NULL;

	if (symbol && image->kind == CODE_USER)
		symbol->name = demangle(&image->strings, symbol->name);
	return symbol;
}

/* The same place in another build, or @site itself if it is the first. */
static struct site *find_namesake(struct catalog *catalog, struct site *site)
{
	uint64_t name = hash_text(hash_text(0, basename(site->image->name)), site->symbol->name);
	struct site *first = map_get(&catalog->namesakes, name, site_symbol_offset(site));

	if (!first)
		map_put(&catalog->namesakes, name, site_symbol_offset(site), site);
	return first && first->image != site->image ? first : site;
}

struct site *catalog_site(struct catalog *catalog, struct image *image, uint64_t base,
			  uint64_t addr)
{
	uint64_t offset = addr - base;
	struct site *site = map_get(&catalog->sites, (uintptr_t)image, offset);

	if (site) {
		/* A later file may bring the name. */
		if (!site->symbol) {
			site->symbol = find_symbol(image, offset);
			catalog->late_names += site->symbol != NULL;
		}
		return site;
	}
	site = arena_alloc(&catalog->places, sizeof(*site));
	*site = (struct site){
		.image = image,
		.offset = offset,
		.addr = addr,
		.symbol = find_symbol(image, offset),
		.kind = image ? image->kind : CODE_UNKNOWN,
	};
	if (image && site->symbol && catalog->merges_builds)
		site = find_namesake(catalog, site);
	map_put(&catalog->sites, (uintptr_t)image, offset, site);
	catalog->has_nameless |= !site->symbol && addr;
	if (!site->symbol && addr && !is_made_up_address(addr)) /* 0 is an empty slot */
		count_nameless(catalog, site);
	return site;
}

struct site *catalog_return_site(struct catalog *catalog, const struct site *site)
{
	struct site *twin = map_get(&catalog->sites, (uintptr_t)site, 0);

	if (!twin) {
		twin = arena_copy(&catalog->places, site, sizeof(*site));
		twin->source = NULL;
		twin->is_return_address = true;
		map_put(&catalog->sites, (uintptr_t)site, 0, twin);
	}
	twin->symbol = site->symbol;
	return twin;
}

struct edge *catalog_edge(struct catalog *catalog, struct site *from, struct site *to)
{
	struct edge *edge = map_get(&catalog->edges, (uintptr_t)from, (uintptr_t)to);

	if (edge)
		return edge;
	edge = arena_alloc(&catalog->edge_store, sizeof(*edge));
	*edge = (struct edge){ .from = from, .to = to, .id = (uint32_t)catalog->edges.count };
	map_put(&catalog->edges, (uintptr_t)from, (uintptr_t)to, edge);
	return edge;
}

struct location site_location(struct site *site, uint64_t addr)
{
	return (struct location){
		.addr = addr,
		.has_addr = !is_made_up_address(addr),
		.symbol = site->symbol ? site->symbol->name : NULL,
		.offset = site_symbol_offset(site),
		.module = site->image && *site->image->name ? site->image->name : NULL,
	};
}
