// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/observe/program/errno_place.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

#define LOCATOR "__errno_location"

enum {
	LONGEST_LOCATOR = 32,
	LONGEST_LEAD = 64,
};

/* What one of the C library's short functions does with thread-local storage. */
struct tls_use {
	uint64_t slot; /* the first word that it loads from a fixed address; or 0 */
	uint64_t has_pointer_at; /* just after it has read the thread pointer into @reg; or 0 */
	uint8_t reg;
};

static struct tls_use find_tls_use(const struct image *image, uint64_t function)
{
	struct tls_use use = { .reg = NO_REGISTER };
	struct fixed_loads loads = { 0 };
	uint64_t start;
	struct effect effect;
	struct insn insn;

	if (!function || !image_offset_of(image, function, &start))
		return use;
	for (uint64_t at = start;
	     at < start + LONGEST_LOCATOR && program_insn_at(image, at, &insn, &effect) &&
	     insn_falls_through(&insn);
	     at += insn.size) {
		use.slot = use.slot ? use.slot : fixed_loads_step(&loads, &effect);
		if (!use.has_pointer_at && effect.from.kind == OPERAND_THREAD_POINTER) {
			use.has_pointer_at = function + (at - start) + insn.size;
			use.reg = effect.to.reg;
		}
	}
	return use;
}

/* A thread pointer that is read into a register is also set without the kernel. glibc reads it in
 * __ctype_init(), as each program and each thread starts. */
struct errno_place errno_place_find(struct program_files *files)
{
	const struct errno_place unknown = { .pointer_register = NO_REGISTER };
	struct linked_symbol locator;
	const struct library *library = libraries_find(&files->libraries, LOCATOR, &locator);
	struct program_file *libc = library ? program_files_place(files, library) : NULL;

	if (!libc)
		return unknown;

	struct tls_use use = find_tls_use(libc->image, locator.address);
	const char *first = use.has_pointer_at ? "__ctype_init" : "__libc_start_main";
	uint64_t start = elf_find_function(library->fd, SHT_DYNSYM, first).address;
	struct tls_use at_start = use.has_pointer_at ? find_tls_use(libc->image, start)
						     : (struct tls_use){ 0, start, NO_REGISTER };

	if (!use.slot || (use.has_pointer_at && !at_start.has_pointer_at))
		return unknown;
	return (struct errno_place){ libc, library->path, libc->bias + use.slot,
				     start ? libc->bias + at_start.has_pointer_at : 0,
				     at_start.reg };
}

static uint64_t first_mapping_of(uint32_t pid, const char *path)
{
	char *name = xasprintf("/proc/%" PRIu32 "/maps", pid), *line = NULL;
	FILE *maps = fopen(name, "re");
	uint64_t start = 0;

	for (size_t room = 0; maps && !start && getline(&line, &room, maps) > 0;) {
		line[strcspn(line, "\n")] = '\0';
		if (strchr(line, '/') && text_equal(strchr(line, '/'), path))
			start = strtoull(line, NULL, 16);
	}
	if (maps)
		fclose(maps);
	free(line);
	free(name);
	return start;
}

bool errno_place_read(const struct errno_place *place, uint32_t pid, uint64_t *distance)
{
	uint64_t start = place->libc ? first_mapping_of(pid, place->path) : 0;
	char *name = xasprintf("/proc/%" PRIu32 "/mem", pid);
	int memory = start ? open(name, O_RDONLY | O_CLOEXEC) : -1;

	free(name);
	if (memory < 0)
		return false;

	uint64_t addr = start + place->slot - place->libc->bias - place->libc->image->first_address;
	bool is_read = pread(memory, distance, sizeof(*distance), (off_t)addr) == sizeof(*distance);

	close(memory);
	return is_read;
}

static bool is_among(uint32_t registers, uint8_t reg)
{
	return reg < REGISTER_COUNT && registers >> reg & 1;
}

/* The C library itself writes it through the thread's segment, or through one of the registers that
 * hold @thread_pointers. */
static bool reaches_for_errno(const struct graph *graph, const struct vertex *vertex,
			      uint32_t thread_pointers)
{
	const struct operand *to = &vertex->effect.to;
	const struct site *site =
		graph_place(graph, vertex->callee ? vertex->callee : vertex->addr).site;
	bool is_threads = to->is_per_cpu ? to->reg != NO_REGISTER
					 : to->scale && (is_among(thread_pointers, to->reg) ||
							 is_among(thread_pointers, to->index));

	if (vertex->callee)
		return site->symbol && text_starts(site->symbol->name, LOCATOR);
	return vertex->effect.operation == OP_MOVE && to->kind == OPERAND_MEMORY && is_threads &&
	       to->bytes == sizeof(int) && text_starts(basename(site->image->name), "libc.");
}

bool leads_to_errno(const struct graph *graph, const struct vertex *vertex)
{
	uint32_t thread_pointers = 0;

	for (int i = 0; vertex && i < LONGEST_LEAD && !vertex_is_conditional(vertex); i++) {
		const struct effect *effect = &vertex->effect;

		if (reaches_for_errno(graph, vertex, thread_pointers))
			return true;
		thread_pointers &=
			~(vertex->is_call ? graph->arch->caller_saved : effect->clobbers);
		if (effect->from.kind == OPERAND_THREAD_POINTER)
			thread_pointers |= effect->clobbers;
		vertex = vertex->target_count == 1 ? vertex->targets[0] : vertex->next;
	}
	return false;
}
