// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The file that holds a function, and the libraries that it calls, laid out once for all processes.
 * The first lies where it was linked, and the others at made-up addresses. */
#ifndef BRANCHSNOOP_WHY_OBSERVE_PROGRAM_FILES_H
#define BRANCHSNOOP_WHY_OBSERVE_PROGRAM_FILES_H

#include "code/program_code.h"
#include "source/target/user_function.h"
#include "symbol/libraries.h"

struct program_file {
	struct image *image;
	uint64_t bias; /* added to a link address */
	struct frame_table *frames;
	struct map slots;
};

struct program_files {
	struct machine *machine;
	struct libraries libraries;
	VEC(struct program_file *) placed;
};

/* With a @pid, the libraries are those that the process has mapped. */
void program_files_open(struct program_files *files, const struct user_functions *target,
			uint32_t pid);
void program_files_free(struct program_files *files);

struct program_file *program_files_place(struct program_files *files,
					 const struct library *library);

struct callee {
	struct program_file *file; /* NULL if it is not known */
	uint64_t addr;
	bool is_ifunc; /* @addr is that of its chooser */
};

/* The function that the call or jump @vertex in @file leads to, by way of the PLT or not. */
struct callee program_files_callee(struct program_files *files, struct program_file *file,
				   const struct graph *graph, const struct vertex *vertex);

#endif
