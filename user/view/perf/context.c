// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/perf/context.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/text.h"
#include "code/function.h"
#include "code/listing.h"
#include "decode/perf/additions.h"
#include "symbol/image.h"
#include "symbol/machine.h"
#include "symbol/recorded_text.h"

enum {
	MOST_TASKS = 4096, /* past this we forget them, and describe them again */
	LARGEST_FUNCTION = 256 * 1024,
	LONGEST_RUN = 4096,
	LONGEST_KERNEL_NAME = 255, /* what perf has room for */
	NOTE_SIZE = 2048,
};

#define KERNEL_PID UINT32_MAX

struct given_mapping {
	uint64_t start, end, base;
	const struct image *image;
};

struct given_mappings {
	struct given_mapping *at;
	size_t count, room;
};

/* Adds the trailer that sample_id_all promises. */
static void end_record(struct perf_context *context, struct bytes *record)
{
	const struct sample *sample = context->sample;

	bytes_add_u32(record, sample ? sample->pid : KERNEL_PID);
	bytes_add_u32(record, sample ? sample->tid : KERNEL_PID);
	bytes_add_u64(record, sample ? sample->time_ns : 0);
	bytes_add_u64(record, sample ? sample->cpu : 0);
	perf_file_end(context->file);
}

static void write_ksymbol(struct perf_context *context, uint64_t addr, uint64_t size,
			  uint16_t flags, const char *name)
{
	struct bytes *record = perf_file_begin(context->file, PERF_RECORD_KSYMBOL, 0);

	bytes_add_u64(record, addr);
	bytes_add_u32(record, (uint32_t)size);
	bytes_add_u32(record, (uint32_t)flags << 16 | PERF_RECORD_KSYMBOL_TYPE_UNKNOWN);
	bytes_add_text(record, name, sizeof(uint64_t));
	end_record(context, record);
}

void context_note(struct perf_context *context, const char *format, ...)
{
	char note[NOTE_SIZE] = NOTE_PREFIX;
	va_list args;

	va_start(args, format);
	vsnprintf(note + strlen(NOTE_PREFIX), sizeof(note) - strlen(NOTE_PREFIX), format, args);
	va_end(args);
	write_ksymbol(context, 0, 0, PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER, note);
}

void context_count_lost(struct perf_context *context, uint64_t lost)
{
	struct bytes *record = perf_file_begin(context->file, PERF_RECORD_LOST_SAMPLES, 0);

	bytes_add_u64(record, lost);
	end_record(context, record);
}

/* True only the first time. */
static bool is_new(struct perf_context *context, const void *thing, uint64_t part)
{
	if (map_get(&context->known, (uintptr_t)thing, part))
		return false;
	map_put(&context->known, (uintptr_t)thing, part, context);
	return true;
}

static void write_mapping(struct perf_context *context, uint32_t pid,
			  const struct file_mapping *mapping)
{
	uint16_t misc = pid == KERNEL_PID ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct bytes *record = perf_file_begin(
		context->file, PERF_RECORD_MMAP2,
		mapping->build_id.size ? misc | PERF_RECORD_MISC_MMAP_BUILD_ID : misc);

	bytes_add_u32(record, pid);
	bytes_add_u32(record, pid);
	bytes_add_u64(record, mapping->start);
	bytes_add_u64(record, mapping->size);
	bytes_add_u64(record, mapping->offset);
	bytes_add_u32(record, mapping->build_id.size);
	bytes_add(record, mapping->build_id.bytes, BUILD_ID_SIZE);
	bytes_add_u32(record, PROT_READ | PROT_EXEC);
	bytes_add_u32(record, MAP_PRIVATE);
	bytes_add_text(record, mapping->path, sizeof(uint64_t));
	end_record(context, record);
}

/* Without its build id, perf would print the names of the reading machine's kernel. */
void context_describe_kernel(struct perf_context *context, struct machine *machine)
{
	uint64_t base;
	const struct image *kernel = machine_kernel_image(machine, NULL, &base);

	if (!base || !kernel->symbols.count)
		return;

	const struct symbol *last = &kernel->symbols.at[kernel->symbols.count - 1];
	struct file_mapping mapping = { base, last->start + last->size, base,
					KERNEL_MAP_NAME "_text", .build_id = kernel->build_id };

	if (!mapping.build_id.size)
		mapping.build_id = build_id_from_bytes("unknown to recorder", BUILD_ID_SIZE);
	write_mapping(context, KERNEL_PID, &mapping);
	perf_file_list_binary(context->file, KERNEL_MAP_NAME, &mapping.build_id, true);
}

static void write_name(struct perf_context *context, uint32_t tid, uint16_t misc)
{
	struct bytes *record = perf_file_begin(context->file, PERF_RECORD_COMM, misc);

	bytes_add_u32(record, context->sample->pid);
	bytes_add_u32(record, tid);
	bytes_add_text(record, context->sample->comm, sizeof(uint64_t));
	end_record(context, record);
	free(map_remove(&context->names, tid, 0));
	map_put(&context->names, tid, 0, xstrdup(context->sample->comm));
}

static void forget_tasks(struct perf_context *context)
{
	map_for_each(slot, &context->processes) {
		vec_free((struct given_mappings *)slot->value);
		free(slot->value);
	}
	map_free(&context->processes);
	map_for_each(slot, &context->names)
		free(slot->value);
	map_free(&context->names);
}

/* A process that is new to us gets an exec, which wipes what a reader knew under its pid. */
static struct given_mappings *mappings_of(struct perf_context *context, uint32_t pid)
{
	struct given_mappings *given = map_get(&context->processes, pid, 0);

	if (given)
		return given;
	given = xcalloc(1, sizeof(*given));
	map_put(&context->processes, pid, 0, given);
	if (pid != KERNEL_PID)
		write_name(context, pid, PERF_RECORD_MISC_COMM_EXEC);
	return given;
}

static void describe_task(struct perf_context *context)
{
	const struct sample *sample = context->sample;

	if (context->names.count > MOST_TASKS)
		forget_tasks(context);
	mappings_of(context, sample->pid);
	const char *name = map_get(&context->names, sample->tid, 0);

	if (!name || !text_equal(name, sample->comm))
		write_name(context, sample->tid, 0);
}

static bool reader_agrees(const struct given_mappings *given, const struct site *site,
			  uint64_t addr)
{
	for (size_t i = given->count; i-- > 0;)
		if (addr >= given->at[i].start && addr < given->at[i].end)
			return given->at[i].image == site->image &&
			       (!site->image || given->at[i].base == addr - site->offset);
	return !site->image;
}

static void write_image_mapping(struct perf_context *context, const struct site *site,
				struct file_mapping *mapping)
{
	const struct image *image = site->image;
	bool is_module = image && site->kind == CODE_MODULE;
	char *module = is_module ? xasprintf("[%s]", image->name) : NULL;

	if (image && (site->kind == CODE_BPF || site->kind == CODE_TRAMPOLINE)) {
		write_ksymbol(context, mapping->start, mapping->size, 0, image->symbols.at->name);
		return;
	}
	mapping->path = module ? module : image ? image->name : "//anon";
	mapping->build_id = image ? image->build_id : (struct build_id){ 0 };
	write_mapping(context,
		      is_kernel_address(mapping->start) ? KERNEL_PID : context->sample->pid,
		      mapping);
	if (mapping->build_id.size && is_new(context, image, UINT64_MAX))
		perf_file_list_binary(context->file, mapping->path, &mapping->build_id, is_module);
	free(module);
}

/* Makes sure that a reader finds the same image at @addr as we did, or none if we found none. */
static void describe_mapping(struct perf_context *context, const struct site *site, uint64_t addr)
{
	const struct sample *sample = context->sample;
	bool is_kernel = is_kernel_address(addr);
	struct given_mappings *given = mappings_of(context, is_kernel ? KERNEL_PID : sample->pid);
	struct file_mapping mapping = { .start = addr, .size = 1 };

	if (site->kind == CODE_KERNEL || (is_kernel && !site->image) ||
	    reader_agrees(given, site, addr))
		return;
	if (site->image)
		machine_mapping_at(sample->machine, sample->pid, addr, &mapping);
	mapping.offset = site->offset - (addr - mapping.start);
	vec_push(given, (struct given_mapping){ mapping.start, mapping.start + mapping.size,
						addr - site->offset, site->image });
	write_image_mapping(context, site, &mapping);
}

static void describe_block(struct perf_context *context, struct code_address at)
{
	uint8_t code[TEXT_BLOCK_SIZE];
	size_t size = machine_read_code(context->sample->machine, at, code,
					TEXT_BLOCK_SIZE - at.offset % TEXT_BLOCK_SIZE);

	if (!size)
		return;

	/* perf would patch its own copy of the kernel's file if this said that it came from there.
	 */
	struct bytes *record =
		perf_file_begin(context->file, PERF_RECORD_TEXT_POKE, PERF_RECORD_MISC_USER);

	bytes_add_u64(record, at.addr);
	bytes_add_u32(record, (uint32_t)size << 16); /* no old bytes, and then the new ones */
	bytes_add(record, code, size);
	bytes_add(record, &(uint64_t){ 0 },
		  (sizeof(uint64_t) - (size + sizeof(uint32_t)) % sizeof(uint64_t)) %
			  sizeof(uint64_t));
	end_record(context, record);
}

static void describe_code(struct perf_context *context, struct code_address at, uint64_t size)
{
	for (uint64_t done = 0; done < size;
	     done += TEXT_BLOCK_SIZE - (at.offset + done) % TEXT_BLOCK_SIZE)
		if (is_new(context, at.image, at.offset + done))
			describe_block(context, code_plus(at, done));
}

static void describe_symbol(struct perf_context *context, const struct site *site, uint64_t start)
{
	char name[LONGEST_KERNEL_NAME + 1];

	snprintf(name, sizeof(name), "%s", site->symbol->name);
	if (site->kind == CODE_USER)
		context_note(context, "symbol %" PRIx64 " %" PRIx64 " %s", start,
			     site->symbol->size, site->symbol->name);
	else if (site->kind == CODE_KERNEL || site->kind == CODE_MODULE)
		write_ksymbol(context, start, site->symbol->size, 0, name);
}

static void describe_function(struct perf_context *context, struct site *site, uint64_t addr)
{
	struct code_address start = code_minus(site_code(site, addr), site_symbol_offset(site));

	describe_mapping(context, site, addr);
	if (!site->symbol || !is_new(context, site->symbol, 0))
		return;
	describe_symbol(context, site, start.addr);
	describe_code(context, start, MIN(site->symbol->size, LARGEST_FUNCTION));
}

/* Whether a conditional that fell through counts depends on whether it leads to a thunk. A
 * function's graph needs the names of all that it leads to, and its cold parts. */
static void describe_ways_out(struct perf_context *context, const struct site *site, uint64_t addr,
			      bool all)
{
	struct machine *machine = context->sample->machine;
	struct code_address start = code_minus(site_code(site, addr), site_symbol_offset(site));
	struct function_code code = { 0 };

	if (all)
		function_read(&code, machine, start.addr);
	else
		code_list(machine, start, MIN(site->symbol->size, LARGEST_FUNCTION), &code.insns);
	vec_for_each(listed, &code.insns)
		if ((all ? listed->insn.flags & INSN_HAS_TARGET
			 : listed->insn.type == BRANCH_COND) &&
		    listed->insn.target - start.addr >= site->symbol->size)
			describe_function(context, machine_site(machine, 0, listed->insn.target),
					  listed->insn.target);
	function_free(&code);
}

static void describe_place(struct perf_context *context, struct site *site, uint64_t addr)
{
	/* The kernel does not move, so most places need only this look-up. */
	if (site->kind == CODE_KERNEL && !is_new(context, site->symbol, 1))
		return;
	describe_function(context, site, addr);
	if (site->symbol && is_kernel_address(addr) && is_new(context, site->symbol, 2))
		describe_ways_out(context, site, addr, context->sample->flags & SAMPLE_HAS_RETVAL);
}

/* Code without a symbol has no function to take whole. */
static void describe_nameless_code(struct perf_context *context, const struct branch *older,
				   const struct branch *newer)
{
	const struct site *from = newer->edge->from;
	uint64_t run = older && newer->from - older->to < LONGEST_RUN &&
				       older->edge->to->image == from->image
			       ? newer->from - older->to
			       : 0;

	if (!from->image || from->symbol)
		return;
	run += (from->offset - run) % TEXT_BLOCK_SIZE;
	describe_code(context, code_minus(site_code(from, newer->from), run), run + LONGEST_INSN);
}

/* Most places are in the same function as the one before, at @last, and need nothing more. */
static inline void describe_next_place(struct perf_context *context, struct frame *last,
				       struct site *site, uint64_t addr)
{
	if (!last->site || !site->symbol || site->symbol != last->site->symbol ||
	    addr - site->offset != last->addr - last->site->offset)
		describe_place(context, site, addr);
	*last = (struct frame){ addr, site };
}

void context_describe(struct perf_context *context, const struct sample *sample)
{
	struct frame last = { 0 };

	context->sample = sample;
	describe_task(context);
	for (size_t i = 0; i < sample->count; i++) {
		const struct branch *branch = &sample->branches[i];

		describe_next_place(context, &last, branch->edge->from, branch->from);
		describe_next_place(context, &last, branch->edge->to, branch->to);
		describe_nameless_code(context, i ? branch - 1 : NULL, branch);
	}
	for (size_t i = 0; i < sample->stack_depth; i++)
		describe_place(context, sample->stack[i].site, sample->stack[i].addr);
	if (sample->ip)
		describe_place(context, machine_site(sample->machine, sample->pid, sample->ip),
			       sample->ip);
	context->sample = NULL;
}

void context_free(struct perf_context *context)
{
	forget_tasks(context);
	map_free(&context->known);
}
