// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What branchsnoop needs of a program's ELF file. The file is read, never mapped, since its owner
 * could cut it short under us. */
#ifndef BRANCHSNOOP_SYMBOL_ELF_FILE_H
#define BRANCHSNOOP_SYMBOL_ELF_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "symbol/image.h"

struct build_id elf_build_id(int fd);

/* Sets @image's segments and architecture. False unless @fd is an ELF file. */
bool elf_read_layout(struct image *image, int fd);

/* Adds the functions of the symbol table of @type, SHT_SYMTAB or SHT_DYNSYM, to @image. @fd may be
 * a separate debug file. False if it has no such table. */
bool elf_read_functions(struct image *image, int fd, uint32_t type);

/* Reads a vmlinux's functions into the empty @image, by their offset from _text. */
bool elf_read_kernel(struct image *image, int fd);

/* Names the stubs through which the program calls libraries "name@plt". */
void elf_read_stubs(struct image *image, int fd);

#endif
