// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/elf_file.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"

enum {
	LARGEST_STUB_SECTION = 1 << 24
};

static Elf *begin(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ, NULL);
}

struct build_id elf_build_id(int fd)
{
	Elf *elf = begin(fd);
	const void *bytes;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	struct build_id id =
		size > 0 ? build_id_from_bytes(bytes, (size_t)size) : (struct build_id){ 0 };

	elf_end(elf);
	return id;
}

bool elf_read_layout(struct image *image, int fd)
{
	Elf *elf = begin(fd);
	GElf_Ehdr header;
	GElf_Phdr segment;
	bool is_elf = elf && gelf_getehdr(elf, &header);

	for (int i = 0; is_elf && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			vec_push(&image->segments,
				 (struct segment){ segment.p_offset, segment.p_vaddr,
						   segment.p_memsz });
	image->is_32_bit = is_elf && header.e_machine == EM_386;
	elf_end(elf);
	return is_elf;
}

static void add_function(struct image *image, const char *name, uint64_t link_address,
			 uint64_t size)
{
	uint64_t offset;

	/* A version, as in "memcpy@@GLIBC_2.14", is no part of the name. */
	if (name && *name && image_offset_of(image, link_address, &offset))
		vec_push(&image->symbols,
			 (struct symbol){ arena_strndup(&image->strings, name, strcspn(name, "@")),
					  offset, size });
}

static Elf_Scn *next_of_type(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

bool elf_read_functions(struct image *image, int fd, uint32_t type)
{
	Elf *elf = begin(fd);
	GElf_Shdr header;
	Elf_Scn *section = next_of_type(elf, NULL, type, &header);
	Elf_Data *table = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 0; table && gelf_getsym(table, i, &symbol); i++)
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
		    symbol.st_size)
			add_function(image, elf_strptr(elf, header.sh_link, symbol.st_name),
				     symbol.st_value, symbol.st_size);
	elf_end(elf);
	return table != NULL;
}

/* Labels count too, since much of the entry code has nothing else. As in kallsyms, each reaches to
 * the next. */
bool elf_read_kernel(struct image *image, int fd)
{
	Elf *elf = begin(fd);
	GElf_Shdr header;
	Elf_Scn *section = next_of_type(elf, NULL, SHT_SYMTAB, &header);
	Elf_Data *table = section ? elf_getdata(section, NULL) : NULL;
	uint64_t start = 0, end = 0;
	GElf_Sym symbol;

	for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		start = name && text_equal(name, "_text") ? symbol.st_value : start;
		end = name && text_equal(name, "_etext") ? symbol.st_value : end;
	}
	for (int i = 0; start < end && gelf_getsym(table, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (name && *name && *name != '$' && symbol.st_value >= start &&
		    symbol.st_value < end)
			vec_push(&image->symbols,
				 (struct symbol){ arena_strdup(&image->strings, name),
						  symbol.st_value - start, 0 });
	}
	elf_end(elf);
	image_sort_symbols(image);
	for (size_t i = image->symbols.count, next = end - start; i-- > 0;) {
		struct symbol *function = &image->symbols.at[i];

		if (i + 1 < image->symbols.count && function[1].start != function->start)
			next = function[1].start;
		function->size = next - function->start;
	}
	return image->symbols.count != 0;
}

/* From the address of each slot that the dynamic linker fills, to the name that it looks up. */
static void find_slots(Elf *elf, struct map *names)
{
	GElf_Shdr header, table_header;
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = next_of_type(elf, section, SHT_RELA, &header));) {
		Elf_Scn *table = elf_getscn(elf, header.sh_link);

		for (int i = 0; gelf_getshdr(table, &table_header) &&
				gelf_getrela(elf_getdata(section, NULL), i, &relocation);
		     i++) {
			int index = (int)GELF_R_SYM(relocation.r_info);
			char *name = index && gelf_getsym(elf_getdata(table, NULL), index, &symbol)
					     ? elf_strptr(elf, table_header.sh_link, symbol.st_name)
					     : NULL;

			if (name)
				map_put(names, relocation.r_offset, 0, name);
		}
	}
}

/* A stub is known by the slot that its `jmp [rip + distance]` reads, not by its place in line. */
static void name_stubs(struct image *image, const GElf_Shdr *header, const Elf_Data *code,
		       const struct map *names)
{
	enum {
		JUMP_SIZE = 6
	};
	size_t size = header->sh_entsize == 8 ? 8 : 16;

	for (size_t at = 0; at + size <= code->d_size; at += size) {
		const char *stub = (const char *)code->d_buf + at;
		const char *jump = memmem(stub, size - sizeof(int32_t), "\xff\x25", 2);
		int32_t distance;
		uint64_t offset;

		if (!jump)
			continue;
		memcpy(&distance, jump + 2, sizeof(distance));

		const char *name = map_get(
			names,
			header->sh_addr + at + (uint64_t)(jump - stub + JUMP_SIZE + distance), 0);

		if (name && image_offset_of(image, header->sh_addr + at, &offset)) {
			char *full = xasprintf("%s@plt", name);

			vec_push(&image->symbols,
				 (struct symbol){ arena_strdup(&image->strings, full), offset,
						  size });
			free(full);
		}
	}
}

void elf_read_stubs(struct image *image, int fd)
{
	Elf *elf = begin(fd);
	struct map names = { 0 };
	GElf_Ehdr file;
	GElf_Shdr header;

	if (elf && gelf_getehdr(elf, &file) && file.e_machine == EM_X86_64)
		find_slots(elf, &names);
	for (Elf_Scn *section = NULL;
	     names.count && (section = next_of_type(elf, section, SHT_PROGBITS, &header));) {
		const char *name = elf_strptr(elf, file.e_shstrndx, header.sh_name);

		if (name && text_starts(name, ".plt") && header.sh_size < LARGEST_STUB_SECTION &&
		    elf_getdata(section, NULL))
			name_stubs(image, &header, elf_getdata(section, NULL), &names);
	}
	map_free(&names);
	elf_end(elf);
}
