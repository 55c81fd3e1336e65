// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads a file like /proc/kallsyms into images, and works out the sizes that it leaves unsaid. */
#ifndef BRANCHSNOOP_SYMBOL_KALLSYMS_H
#define BRANCHSNOOP_SYMBOL_KALLSYMS_H

#include "base/error.h"
#include "symbol/catalog.h"

/* An image as one machine has loaded it. */
struct loaded_image {
	struct image *image;
	uint64_t base; /* the address of offset 0 */
	symbol_list others; /* data, and code that was freed after boot; by address, not offset */
	struct arena other_names;
};

struct kallsyms {
	struct loaded_image kernel; /* its image is NULL until a file is read */
	VEC(struct loaded_image) extras; /* modules, BPF programs and trampolines */
	bool hidden;
};

enum kallsyms_part {
	KALLSYMS_ALL,
	KALLSYMS_EXTRAS, /* the kernel proper never changes */
};

/* Replaces @part of @symbols, which starts zeroed. A failure leaves it as it was. */
int kallsyms_read(struct kallsyms *symbols, struct catalog *catalog, const char *path,
		  enum kallsyms_part part, struct error *error);
void kallsyms_free(struct kallsyms *symbols);

#endif
