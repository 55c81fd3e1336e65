// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Programs and libraries as images. A site's offset in one is its offset in the file. */
#ifndef BRANCHSNOOP_SYMBOL_PROGRAM_H
#define BRANCHSNOOP_SYMBOL_PROGRAM_H

#include <stdint.h>

#include "symbol/catalog.h"

/* The image of the ELF file @fd, which it takes over; the same image for every copy of one build.
 * With -1, an image without symbols, known by @id or else by @path. */
struct image *program_image(struct catalog *catalog, const char *path, int fd, struct build_id id);

/* A copy of the vDSO that the kernel gave us, and gives every 64-bit process; or -1. */
int program_open_vdso(void);

/* Adds what is new in the perf map file @fd, which JIT compilers write, to @image. */
void program_read_jit_map(struct image *image, int fd);

#endif
