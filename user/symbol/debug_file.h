// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finding the separate file that holds an image's DWARF and full symbol table. */
#ifndef BRANCHSNOOP_SYMBOL_DEBUG_FILE_H
#define BRANCHSNOOP_SYMBOL_DEBUG_FILE_H

#include <stdbool.h>

#include "symbol/image.h"

/* Takes @fd over if it wants the file, and then returns true. */
typedef bool debug_file_fn(void *context, int fd, const char *path);

/* Offers @take each file that may be @image's, until it takes one. @take checks the build id. */
bool debug_file_find(const struct image *image, debug_file_fn *take, void *context);

/* Says which package or option would give lines for @image. */
void debug_file_suggest(const struct image *image);

#endif
