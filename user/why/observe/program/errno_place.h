// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where a thread's errno lies, and which code sets it. */
#ifndef BRANCHSNOOP_WHY_OBSERVE_PROGRAM_ERRNO_PLACE_H
#define BRANCHSNOOP_WHY_OBSERVE_PROGRAM_ERRNO_PLACE_H

#include "why/observe/program/files.h"

struct errno_place {
	struct program_file *libc; /* NULL if the rest is not known */
	const char *path; /* of that, as the program sees it */
	uint64_t slot; /* the word that holds errno's distance from the thread pointer */
	uint64_t start; /* an instruction that every program runs first; or 0 */
	/* Holds the thread pointer there, where the kernel does not know it; else NO_REGISTER. */
	uint8_t pointer_register;
};

struct errno_place errno_place_find(struct program_files *files);

/* Reads that word from the running process @pid. */
bool errno_place_read(const struct errno_place *place, uint32_t pid, uint64_t *distance);

/* True if the code from @vertex up to the next conditional reaches for errno. */
bool leads_to_errno(const struct graph *graph, const struct vertex *vertex);

#endif
