// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/program.h"

#include <elf.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "symbol/debug_file.h"
#include "symbol/elf_file.h"

enum {
	MOST_JIT_SYMBOLS = 1 << 20,
	JIT_LINE_SIZE = 4096
};

static bool take_full_symbols(void *context, int fd, const char *path)
{
	struct image *image = context;
	struct build_id id = elf_build_id(fd);

	if (!build_id_equal(&id, &image->build_id) || !elf_read_functions(image, fd, SHT_SYMTAB))
		return false;
	log_debug("%s has the symbols of %s", path, image->name);
	close(fd);
	return true;
}

static void read_symbols(struct image *image)
{
	if (!elf_read_layout(image, image->fd))
		return;
	if (!elf_read_functions(image, image->fd, SHT_SYMTAB) &&
	    !debug_file_find(image, take_full_symbols, image))
		elf_read_functions(image, image->fd, SHT_DYNSYM);
	elf_read_stubs(image, image->fd);
	image_sort_symbols(image);
}

struct image *program_image(struct catalog *catalog, const char *path, int fd, struct build_id id)
{
	struct image *image = image_new(CODE_USER, path);

	image->catalog = catalog;
	image->fd = fd;
	image->build_id = fd < 0 ? id : elf_build_id(fd);

	struct image *known = catalog_find_build(catalog, &image->build_id);

	if (!known) {
		if (fd >= 0)
			read_symbols(image);
		return catalog_adopt(catalog, image);
	}
	image_free(image);
	return known;
}

int program_open_vdso(void)
{
	const Elf64_Ehdr *vdso = (const Elf64_Ehdr *)getauxval(
		AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
	int fd = vdso ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0 &&
	    write(fd, vdso, vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

/* "START SIZE name", both in hexadecimal. */
static void add_jit_line(struct image *image, char *line)
{
	char *rest;
	uint64_t start = strtoull(line, &rest, 16), size = strtoull(rest, &rest, 16);

	rest += strspn(rest, " \t");
	rest[strcspn(rest, "\r\n")] = '\0';
	if (size && *rest && image->added.count < MOST_JIT_SYMBOLS)
		image_add_symbol(image, rest, start, size);
}

void program_read_jit_map(struct image *image, int fd)
{
	FILE *map = fdopen(fd, "r");
	char line[JIT_LINE_SIZE];

	if (!map)
		return;
	fseek(map, image->bytes_read, SEEK_SET);
	/* A last line without its end is still being written. */
	while (fgets(line, sizeof(line), map) && !feof(map)) {
		add_jit_line(image, line);
		image->bytes_read = ftell(map);
	}
	fclose(map);
}
