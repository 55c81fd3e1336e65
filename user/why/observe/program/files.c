// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/observe/program/files.h"

#include <fcntl.h>

#include "symbol/placed.h"
#include "symbol/program.h"

#define ROOM_FOR_A_FILE (1ULL << 48)

static struct program_file *place(struct program_files *files, struct image *image)
{
	size_t index = files->placed.count;

	vec_for_each(old, &files->placed)
		if ((*old)->image == image)
			return *old;

	struct program_file *file = xcalloc(1, sizeof(*file));

	*file = (struct program_file){ image, index ? MADE_UP_ADDRESS + index * ROOM_FOR_A_FILE : 0,
				       .frames = frame_table_read(image->fd) };
	elf_read_slots(&file->slots, image->fd, &files->libraries.strings);
	machine_place_program(files->machine, image, file->bias);
	vec_push(&files->placed, file);
	return file;
}

struct program_file *program_files_place(struct program_files *files, const struct library *library)
{
	return place(files,
		     program_image(machine_catalog(files->machine), library->path,
				   fcntl(library->fd, F_DUPFD_CLOEXEC, 0), (struct build_id){ 0 }));
}

void program_files_open(struct program_files *files, const struct user_functions *target,
			uint32_t pid)
{
	*files = (struct program_files){ .machine = machine_new(target->image->catalog) };
	if (pid)
		libraries_add_mapped(&files->libraries, pid);
	if (!target->is_inside)
		libraries_add_needed(&files->libraries, NULL, target->path);
	place(files, target->image);
}

static struct callee find_exported(struct program_files *files, const char *name)
{
	struct linked_symbol symbol;
	const struct library *library = libraries_find(&files->libraries, name, &symbol);
	struct program_file *file = library ? program_files_place(files, library) : NULL;

	if (!file)
		return (struct callee){ 0 };
	return (struct callee){ file, file->bias + symbol.address,
				symbol.linkage == LINKAGE_IFUNC };
}

static struct callee read_slot(struct program_files *files, struct program_file *file,
			       uint64_t linked)
{
	const struct elf_slot *slot = map_get(&file->slots, linked, 0);

	if (slot && slot->name)
		return find_exported(files, slot->name);
	return slot && slot->is_ifunc ? (struct callee){ file, file->bias + slot->address, true }
				      : (struct callee){ 0 };
}

/* Where a stub takes several instructions to find its slot, its name has to do. */
static struct callee follow_stub(struct program_files *files, struct program_file *file,
				 const struct symbol *stub)
{
	struct effect effect;
	struct insn insn;

	for (uint64_t at = 0;
	     at < stub->size && program_insn_at(file->image, stub->start + at, &insn, &effect);
	     at += insn.size)
		if (insn.type == BRANCH_IND && operand_is_absolute(&effect.from))
			return read_slot(files, file, (uint64_t)effect.from.number);
	return find_exported(files, arena_strndup(&files->libraries.strings, stub->name,
						  strcspn(stub->name, "@")));
}

/* The word from which an indirect branch has its target, as under -fno-plt; or 0. */
static uint64_t slot_of_branch(const struct graph *graph, const struct vertex *branch)
{
	struct fixed_loads loads = { 0 };

	for (const struct vertex *at = graph_block_of(graph, branch); at < branch; at++)
		fixed_loads_step(&loads, &at->effect);
	return branch->insn.reg == NO_REGISTER ? fixed_loads_step(&loads, &branch->effect)
					       : loads.slots[branch->insn.reg];
}

struct callee program_files_callee(struct program_files *files, struct program_file *file,
				   const struct graph *graph, const struct vertex *vertex)
{
	if (!vertex->callee) {
		uint64_t slot = slot_of_branch(graph, vertex);

		return slot ? read_slot(files, file, slot - file->bias) : (struct callee){ 0 };
	}

	const struct symbol *symbol =
		program_function_at(file->image, file->frames, vertex->callee - file->bias);

	return is_library_stub(symbol) ? follow_stub(files, file, symbol)
				       : (struct callee){ file, vertex->callee, false };
}

void program_files_free(struct program_files *files)
{
	vec_for_each(file, &files->placed) {
		frame_table_free((*file)->frames);
		map_free(&(*file)->slots);
		free(*file);
	}
	vec_free(&files->placed);
	libraries_free(&files->libraries);
	machine_free(files->machine);
}
