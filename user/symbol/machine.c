// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/machine.h"

#include <unistd.h>

#include "arch/arch.h"
#include "symbol/kernel_text.h"
#include "symbol/machine_parts.h"

struct machine *machine_new(struct catalog *catalog)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));

	machine->catalog = catalog;
	machine->arch = NATIVE_ARCH;
	return machine;
}

struct catalog *machine_catalog(const struct machine *machine)
{
	return machine->catalog;
}

enum arch_id machine_arch(const struct machine *machine)
{
	return machine->arch;
}

void machine_set_arch(struct machine *machine, enum arch_id arch)
{
	machine->arch = arch;
	machine->has_arch = true;
}

void machine_guess_arch(struct machine *machine, const struct branch *branches, size_t count,
			enum arch_id other)
{
	uint8_t insn_size = machine->has_arch ? 0 : arch_get(machine->arch)->insn_size;

	for (size_t i = 0; insn_size && i < count; i++) {
		if ((branches[i].from | branches[i].to) % insn_size)
			machine->arch = other;
	}
}

void drop_caches(struct machine *machine)
{
	map_free(&machine->sites);
	map_free(&machine->edges);
	machine->generation = machine->catalog->generation;
	machine->epoch++;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	stop_following(machine);
	drop_caches(machine);
	vec_free(&machine->kernel_space.mappings);
	kallsyms_free(&machine->symbols);
	kallsyms_free(&machine->borrowed);
	catalog_free(machine->borrowed_images);
	processes_free(&machine->processes);
	kernel_text_free(machine->core);
	live_text_free(&machine->text);
	recorded_text_free(&machine->recorded);
	free(machine);
}

void machine_follow_processes(struct machine *machine)
{
	machine->processes.are_live = true;
}

void machine_map(struct machine *machine, uint32_t pid, const struct file_mapping *mapping)
{
	processes_map(&machine->processes, pid, mapping);
}

void machine_fork(struct machine *machine, uint32_t parent, uint32_t child)
{
	processes_fork(&machine->processes, parent, child);
}

void machine_exec(struct machine *machine, uint32_t pid)
{
	processes_exec(&machine->processes, pid);
}

void machine_exit(struct machine *machine, uint32_t pid)
{
	processes_exit(&machine->processes, pid);
}

void machine_lend_mappings(struct machine *machine, uint32_t lender, uint32_t borrower)
{
	struct process *process = processes_get(&machine->processes, borrower);

	if (process->lender != lender)
		map_free(&process->edges);
	process->lender = lender;
}

uint32_t machine_lender(const struct machine *machine, uint32_t borrower)
{
	const struct process *process = map_get(&machine->processes.by_pid, borrower, 0);

	return process ? process->lender : 0;
}

void machine_forget_processes(struct machine *machine)
{
	processes_free(&machine->processes);
}

struct edge *machine_join(struct machine *machine, struct site *from, struct site *to)
{
	return catalog_edge(machine->catalog, from, to);
}

enum code_kind machine_code_kind(struct machine *machine, uint64_t addr)
{
	const struct mapping *mapping = find_kernel_mapping(machine, addr);

	return mapping ? mapping->image->kind : CODE_UNKNOWN;
}

void *machine_add_note(struct machine *machine, const struct site *a, const struct site *b,
		       size_t size)
{
	void *note = arena_alloc(&machine->catalog->places, size);

	map_put(&machine->catalog->notes, (uintptr_t)a, (uintptr_t)b, note);
	return note;
}

void *machine_note(const struct machine *machine, const struct site *a, const struct site *b)
{
	return map_get(&machine->catalog->notes, (uintptr_t)a, (uintptr_t)b);
}

void machine_set_kernel_reader(struct machine *machine, code_reader_fn *read, void *context)
{
	machine->text.read = read;
	machine->text.context = context;
}

bool machine_read_kernel(const struct machine *machine, uint64_t addr, void *bytes, size_t size)
{
	return machine->text.read && machine->text.read(machine->text.context, addr, bytes, size);
}

/* Bytes of one instruction set make sense in another too, and give branches that do not exist. */
bool machine_runs(struct machine *machine, enum arch_id arch)
{
	if (arch == ARCH_OTHER)
		return false;
	if (!machine->has_arch)
		machine_set_arch(machine, arch_get(arch)->kernel);
	return arch == machine->arch || arch_get(arch)->kernel == machine->arch;
}

/* As machine_read_code(), but never from a vmlinux. */
static size_t read_as_it_ran(struct machine *machine, struct code_address at, void *bytes,
			     size_t size)
{
	size_t recorded = recorded_text_read(&machine->recorded, at, bytes, size);

	if (recorded)
		return recorded;
	if (at.image && at.image->kind == CODE_USER) {
		ssize_t count = at.image->fd >= 0 && machine_runs(machine, at.image->arch)
					? pread(at.image->fd, bytes, size, (off_t)at.offset)
					: 0;

		return count > 0 ? (size_t)count : 0;
	}
	return machine->text.read ? live_text_read(&machine->text, at, bytes, size)
				  : kcore_read(machine, at, bytes, size);
}

size_t machine_read_code(struct machine *machine, struct code_address at, void *bytes, size_t size)
{
	size_t count = read_as_it_ran(machine, at, bytes, size);

	return count || machine->text.read ? count : vmlinux_read(machine, at, bytes, size);
}

bool machine_lacks_patches(struct machine *machine, struct code_address at)
{
	uint8_t byte;

	return at.image && at.image->kind == CODE_KERNEL && !read_as_it_ran(machine, at, &byte, 1);
}
