// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/named.h"

#include "base/bits.h"
#include "base/text.h"
#include "symbol/lines.h"
#include "symbol/machine_parts.h"

enum {
	OFFSET_BITS = 24
};

static enum code_kind kind_of(const struct location *location)
{
	if (location->module && text_equal(location->module, "kernel"))
		return CODE_KERNEL;
	return is_kernel_address(location->addr) ? CODE_MODULE : CODE_USER;
}

/* Each function is an image to itself, since nothing says where in its binary it lies. */
static struct image *image_for(struct catalog *catalog, const struct location *location,
			       uint64_t name)
{
	struct image *image = map_get(&catalog->named, name, 0);

	if (image)
		return image;
	image = image_new(kind_of(location), location->module ? location->module : "");
	if (location->symbol)
		vec_push(&image->symbols,
			 (struct symbol){ arena_strdup(&image->strings, location->symbol), 0,
					  UINT64_MAX });
	image = catalog_adopt(catalog, image);
	map_put(&catalog->named, name, 0, image);
	return image;
}

struct frame machine_named_place(struct machine *machine, struct location location)
{
	struct catalog *catalog = machine->catalog;
	uint64_t name = hash_text(hash_text(0, location.module ? location.module : ""),
				  location.symbol ? location.symbol : "");
	struct image *image =
		location.symbol || location.module ? image_for(catalog, &location, name) : NULL;
	uint64_t addr = location.has_addr ? location.addr
					  : MADE_UP_ADDRESS | (name << (OFFSET_BITS + 2) >> 2) |
						    location.offset % BIT(OFFSET_BITS);
	uint64_t start = location.symbol ? addr - location.offset : 0;

	/* Tables ask for a function's start by its address. */
	validate_caches(machine);
	if (start)
		map_put(&machine->sites, start, 0, catalog_site(catalog, image, start, start));
	return (struct frame){ addr, catalog_site(catalog, image, start, addr) };
}

void site_name_source(struct site *site, const char *file, unsigned int line)
{
	if (site->source || !site->image)
		return;

	struct arena *arena = &site->image->catalog->places;
	const char *copy = arena_strdup(arena, file);
	struct source_place place = { copy, copy, hash_text(0, copy), line, 0 };

	site->source = arena_copy(arena, &place, sizeof(place));
}
