// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the code of programs has, and the kernel's has not. */
#ifndef BRANCHSNOOP_CODE_PROGRAM_CODE_H
#define BRANCHSNOOP_CODE_PROGRAM_CODE_H

#include "code/graph.h"
#include "symbol/frames.h"
#include "symbol/image.h"

/* Copies the constants at @addr, from the file that has the code @near. */
bool program_read_data(struct code_address near, uint64_t addr, void *bytes, size_t size);

/* True for the C and C++ libraries, and the dynamic linker. Accepts NULL. */
bool is_runtime_library(const struct image *image);

/* True for a stub of the PLT. */
bool is_library_stub(const struct symbol *symbol);

/* Decodes the instruction at @offset in the program @image, at the address that it was linked for.
 */
bool program_insn_at(const struct image *image, uint64_t offset, struct insn *insn,
		     struct effect *effect);
bool program_takes_uprobe(const struct image *image, uint64_t offset);

/* True if @offset is where one of the instructions of @function begins. */
bool program_is_boundary(const struct image *image, const struct symbol *function, uint64_t offset);

typedef VEC(uint64_t) link_addresses;

/* Appends the functions that the chooser of an ifunc, at the link address @chooser, can return.
 * They are read from its code, which is never run. */
void ifunc_choices(link_addresses *choices, struct image *image, const struct frame_table *frames,
		   uint64_t chooser);

/* What straight code has loaded from fixed addresses. A zeroed one knows nothing. */
struct fixed_loads {
	uint64_t pages[REGISTER_COUNT]; /* arm64 makes an address of a page's and the rest */
	uint64_t slots[REGISTER_COUNT]; /* from which each register was loaded; or 0 */
};

/* Takes in the next instruction, and returns the fixed address that it reads; or 0. */
uint64_t fixed_loads_step(struct fixed_loads *loads, const struct effect *effect);

static inline bool operand_is_absolute(const struct operand *operand)
{
	return operand->kind == OPERAND_MEMORY && operand->reg == NO_REGISTER && !operand->scale &&
	       !operand->is_per_cpu;
}

#endif
