// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/lines.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbol/catalog.h"
#include "symbol/demangle.h"
#include "symbol/dwarf.h"
#include "symbol/line_cache.h"

static const struct source_place nowhere;

/* Build folders differ, but a kernel's tree always starts with one of these. */
static const char *from_top_of_kernel(const char *path)
{
	static const char *const folders[] = { "arch/",	    "block/", "certs/",	  "crypto/",
					       "drivers/",  "fs/",    "include/", "init/",
					       "io_uring/", "ipc/",   "kernel/",  "lib/",
					       "mm/",	    "net/",   "rust/",	  "security/",
					       "sound/",    "virt/" };

	for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL)
		for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
			if (text_starts(rest, folders[i]))
				return rest;
	return path;
}

static const char *shown_file(const struct image *image, const char *path)
{
	return path && image->kind != CODE_USER ? from_top_of_kernel(path) : path;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static struct inlined_call describe_call(const struct image *image, Dwarf_Die *unit,
					 Dwarf_Die *call)
{
	const char *linkage_name = text_of(call, DW_AT_linkage_name);
	struct inlined_call described = { .line = (unsigned int)number_of(call, DW_AT_call_line) };
	Dwarf_Files *files;

	described.function = linkage_name ? demangle(&image->catalog->places, linkage_name)
					  : text_of(call, DW_AT_name);
	if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
		described.file = shown_file(
			image, dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL));
	return described;
}

const char *debug_full_path(struct arena *arena, Dwarf_Die *unit, const char *path)
{
	const char *folder = text_of(unit, DW_AT_comp_dir);

	if (path[0] == '/' || !folder || folder[0] != '/')
		return path;

	char *joined = xasprintf("%s/%s", folder, path);

	path = arena_strdup(arena, joined);
	free(joined);
	return path;
}

static const struct source_place *read_place(struct image *image, struct debug_info *debug,
					     uint64_t offset)
{
	Dwarf_Die unit, calls[DEEPEST_INLINING];
	Dwarf_Addr address;
	int number;

	if (!debug_address_of(image, offset, &address) || !debug_unit_at(debug, address, &unit))
		return &nowhere;

	Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
	const char *path = dwarf_linesrc(line, NULL, NULL);

	if (!path || dwarf_lineno(line, &number) || number <= 0)
		return &nowhere;

	struct arena *arena = &image->catalog->places;
	size_t count = debug_inlined_calls(debug, &unit, address, calls);
	struct source_place *place =
		arena_alloc(arena, sizeof(*place) + count * sizeof(place->inlined[0]));

	*place =
		(struct source_place){ shown_file(image, path), debug_full_path(arena, &unit, path),
				       hash_text(0, shown_file(image, path)), (unsigned int)number,
				       count };
	for (size_t i = 0; i < count; i++)
		place->inlined[i] = describe_call(image, &unit, &calls[count - 1 - i]);
	return place;
}

static const struct source_place *look_up(struct image *image, uint64_t offset)
{
	if (!image || image->catalog->search.no_lines)
		return &nowhere;

	const struct source_place *place = line_cache_get(image, offset);

	if (place)
		return place;

	struct debug_info *debug = debug_info_of(image);

	if (!debug)
		return &nowhere;
	place = read_place(image, debug, offset);
	if (debug->is_separate)
		line_cache_add(image, offset, place);
	return place;
}

const struct source_place *site_source(struct site *site)
{
	if (!site->source)
		site->source = look_up(site->image, site->offset - site->is_return_address);
	return site->source->line ? site->source : NULL;
}
