// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A stretch of a file, or of anonymous memory, that holds code. */
#ifndef BRANCHSNOOP_MODEL_MAPPING_H
#define BRANCHSNOOP_MODEL_MAPPING_H

#include <stdint.h>

#include "model/build_id.h"

struct file_mapping {
	uint64_t start, size;
	uint64_t offset; /* in the file */
	const char *path;
	uint64_t device, inode; /* 0 if unknown */
	struct build_id build_id;
};

#endif
