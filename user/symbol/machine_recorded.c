// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A machine that is known only from a file. This machine's own files and symbols serve it only
 * where a build id shows that they are the same, or the user names them. */
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/safe_open.h"
#include "base/text.h"
#include "symbol/debug_file.h"
#include "symbol/elf_file.h"
#include "symbol/machine_parts.h"
#include "symbol/program.h"
#include "symbol/running.h"

static void place_image(struct machine *machine, struct image *image, uint64_t start, uint64_t end,
			uint64_t base)
{
	if (start >= end)
		return;
	space_replace(&machine->kernel_space, (struct mapping){ start, end, base, image });
	drop_caches(machine);
}

static struct image *new_kernel_image(struct catalog *catalog, enum code_kind kind,
				      const char *name, struct build_id id, const char *release)
{
	struct image *image = image_new(kind, name);

	image->catalog = catalog;
	image->build_id = id;
	image->release =
		release && !strchr(release, '/') ? arena_strdup(&image->strings, release) : NULL;
	return image;
}

static bool take_vmlinux(void *context, int fd, const char *path)
{
	struct image *image = context;
	struct build_id id = elf_build_id(fd);

	log_debug("looking for the kernel's symbols in %s", path);
	if ((image->build_id.size && !build_id_equal(&id, &image->build_id)) ||
	    !elf_read_kernel(image, fd))
		return false;
	close(fd);
	return true;
}

static void copy_symbols(struct image *image, const struct image *from)
{
	vec_for_each(symbol, &from->symbols)
		vec_push(&image->symbols,
			 (struct symbol){ arena_strdup(&image->strings, symbol->name),
					  symbol->start, symbol->size });
}

static void borrow_running_symbols(struct image *image)
{
	struct build_id running = running_build_id(NULL);
	struct catalog *scratch = catalog_new();
	struct kallsyms symbols = { 0 };
	struct error ignored;

	if (image->build_id.size && build_id_equal(&running, &image->build_id) &&
	    !kallsyms_read(&symbols, scratch, "/proc/kallsyms", KALLSYMS_ALL, &ignored) &&
	    !symbols.hidden)
		copy_symbols(image, symbols.kernel.image);
	kallsyms_free(&symbols);
	catalog_free(scratch);
}

static struct image *find_kernel(struct machine *machine, struct build_id id, const char *release)
{
	struct image *image = catalog_find_build(machine->catalog, &id);

	if (image)
		return image;
	image = new_kernel_image(machine->catalog, CODE_KERNEL, "kernel", id, release);
	if (machine->symbols.kernel.image)
		copy_symbols(image, machine->symbols.kernel.image);
	else if (!machine->brings_symbols && !debug_file_find(image, take_vmlinux, image))
		borrow_running_symbols(image);
	return catalog_adopt(machine->catalog, image);
}

void machine_expect_symbols(struct machine *machine)
{
	machine->brings_symbols = true;
}

void machine_map_kernel(struct machine *machine, const struct file_mapping *mapping,
			const char *anchor, const char *release)
{
	/* A perf that may not see addresses writes zeros. */
	uint64_t anchored_at = mapping->offset ? mapping->offset : mapping->start;

	if (!is_kernel_address(anchored_at))
		return;

	struct image *image = find_kernel(machine, mapping->build_id, release);
	const struct symbol *symbol = image_symbol_named(image, anchor);
	uint64_t base = anchored_at - (symbol ? symbol->start : 0),
		 end = mapping->start + mapping->size;

	/* Old perf says that the kernel reaches the end of memory, and maps modules over it. */
	place_image(machine, image, base, end > base ? end : UINT64_MAX, base);
}

void machine_map_module(struct machine *machine, const struct file_mapping *mapping,
			const char *name, const char *release)
{
	const struct mapping *known = space_find(&machine->kernel_space, mapping->start);
	struct image *image = catalog_find_build(machine->catalog, &mapping->build_id);

	/* --kallsyms has named it already. */
	if (known && text_equal(known->image->name, name) && known->image->symbols.count)
		return;
	if (!image)
		image = catalog_adopt(machine->catalog,
				      new_kernel_image(machine->catalog, CODE_MODULE, name,
						       mapping->build_id, release));
	place_image(machine, image, mapping->start, mapping->start + mapping->size,
		    mapping->start - (machine->brings_symbols ? mapping->offset : 0));
}

static struct code_address code_at(struct machine *machine, uint32_t pid, uint64_t addr)
{
	const struct mapping *mapping =
		is_kernel_address(addr) ? space_find(&machine->kernel_space, addr) : NULL;
	uint64_t base = mapping ? mapping->base : 0;
	struct image *image = mapping ? mapping->image : NULL;

	if (!is_kernel_address(addr))
		image = process_image_at(&machine->processes,
					 processes_get(&machine->processes, pid), machine->catalog,
					 addr, &base);
	return (struct code_address){ image, addr - base, addr };
}

void machine_add_symbol(struct machine *machine, uint32_t pid, const char *name, uint64_t addr,
			uint64_t size)
{
	struct code_address at = code_at(machine, pid, addr);
	enum code_kind kind = at.image ? at.image->kind : CODE_UNKNOWN;
	bool is_in_file = kind == CODE_USER ||
			  (machine->brings_symbols && (kind == CODE_KERNEL || kind == CODE_MODULE));

	if (!size || addr + size < addr)
		return;
	if (!is_in_file && is_kernel_address(addr))
		machine_add_generated_code(machine, name, addr, size);
	else if (is_in_file && !image_symbol_at(at.image, at.offset))
		image_add_symbol(at.image, name, at.offset, size);
}

void machine_add_code(struct machine *machine, uint32_t pid, uint64_t addr, const void *bytes,
		      size_t size)
{
	struct code_address at = code_at(machine, pid, addr);

	if (at.image)
		recorded_text_add(&machine->recorded, at, bytes, size);
}

int machine_load_named_kernel(struct machine *machine, struct error *error)
{
	const char *path = machine->catalog->search.kallsyms;

	if (path && machine_load_kallsyms(machine, path, error))
		return -1;
	if (!machine->symbols.hidden)
		return 0;
	fail(error, "%s has only zeros for addresses", path);
	return error_fix(error, "copy /proc/kallsyms as root");
}

int machine_load_binary(struct machine *machine, const char *spelling, struct error *error)
{
	const char *at = strrchr(spelling, '@');
	char *end = NULL;
	uint64_t shift = at ? strtoull(at + 1, &end, 16) : 0;
	char *path = xstrndup(spelling, at && !*end ? (size_t)(at - spelling) : strlen(spelling));
	int fd = open_regular_file(NULL, path);
	struct image *image =
		fd < 0 ? NULL : program_image(machine->catalog, path, fd, (struct build_id){ 0 });

	free(path);
	if (!image || !image->segments.count) {
		fail(error, "--binary %s is not a program that can be read", spelling);
		return error_fix(
			error,
			"give an ELF file, and @ADDRESS if it was not loaded where it was linked");
	}
	/* The address is that of the file's first byte, as /proc/PID/maps shows it. */
	shift -= shift ? image->segments.at->link_address - image->segments.at->offset : 0;
	vec_for_each(segment, &image->segments) {
		uint64_t start = segment->link_address + shift;

		place_image(machine, image, start, start + segment->size, start - segment->offset);
	}
	return 0;
}

bool machine_mapping_at(struct machine *machine, uint32_t pid, uint64_t addr,
			struct file_mapping *out)
{
	if (!is_kernel_address(addr))
		return process_mapping_at(processes_get(&machine->processes, pid), addr, out);

	const struct mapping *mapping = space_find(&machine->kernel_space, addr);

	if (!mapping)
		return false;
	*out = (struct file_mapping){ mapping->start, mapping->end - mapping->start,
				      mapping->start - mapping->base,
				      .path = mapping->image->name };
	return true;
}
