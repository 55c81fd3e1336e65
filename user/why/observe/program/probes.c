// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/observe/program/probes.h"

#include <fnmatch.h>

#include "base/bits.h"

enum {
	DEEPEST_CALLEE = 4,
	LARGEST_CALLEE = 512, /* in blocks */
	LONGEST_WAIT_FOR_USE = 48, /* in instructions */
};

static bool takes_uprobe(const struct probed_function *function, const struct vertex *vertex)
{
	return program_takes_uprobe(function->file->image,
				    graph_place(function->graph, vertex->addr).site->offset);
}

static bool result_is_used(const struct graph *graph, const struct vertex *call)
{
	uint32_t result = (uint32_t)BIT(graph->arch->result);
	const struct vertex *vertex = call->next;

	for (int i = 0; vertex && i < LONGEST_WAIT_FOR_USE; i++) {
		const struct effect *effect = &vertex->effect;

		if (vertex->way_out == WAY_RETURN || (operand_registers(&effect->from) & result) ||
		    (effect->operation != OP_MOVE && operand_registers(&effect->left) & result))
			return true;
		if (effect->clobbers & result)
			return false;
		vertex = vertex->next		? vertex->next
			 : vertex->target_count ? vertex->targets[0]
						: NULL;
	}
	return false;
}

static bool follows_useful_call(const struct graph *graph, const struct vertex *vertex)
{
	const struct vertex *call = graph_call_before(graph, vertex->addr);

	return call && !vertex->starts_block && result_is_used(graph, call);
}

/* A jump to the start has to be told from a new call. */
static bool is_needed(const struct probed_function *function, const struct vertex *vertex,
		      const struct map *table_targets)
{
	const struct graph *graph = function->graph;

	if (vertex->way_out != WAY_STAYS ||
	    (vertex->target_count && vertex->targets[0] == graph->entry))
		return true;
	return !function->is_shallow &&
	       (vertex->effect.condition != NO_CONDITION || follows_useful_call(graph, vertex) ||
		address_set_has(table_targets, vertex->addr));
}

static const struct operand *memory_operand(const struct effect *effect)
{
	const struct operand *operand = effect_memory_input(effect);

	return operand && !operand->is_per_cpu ? operand : NULL;
}

/* Stepping over an instruction costs far more than a branch, which the kernel emulates. So the
 * probe on a branch also reads what the comparison before it read. */
static void find_compare(struct program_probe *probe, const struct call_coverage *coverage)
{
	const struct vertex *first = probe->function->graph->vertices, *at = probe->vertex;
	uint32_t written = 0;
	bool has_stored = false;

	if (!effect_compares(&at->effect) && at->effect.condition == NO_CONDITION)
		return;
	while (!effect_compares(&at->effect)) {
		if (at->starts_block || at == first || at[-1].next != at)
			return;
		at--;
		if (address_set_has(&coverage->probes, at->addr) ||
		    (at->effect.sets_flags && !effect_compares(&at->effect)))
			return;
		written |= at->effect.clobbers;
		has_stored |= !effect_compares(&at->effect) && at->effect.to.kind == OPERAND_MEMORY;
	}
	probe->compare = at;
	probe->intact = ~written;
	probe->memory = memory_operand(&at->effect);
	if (probe->memory && (has_stored || operand_registers(probe->memory) & written))
		probe->memory = NULL;
}

/* @vertex, or the first after it that can stand in for it; or NULL. */
static const struct vertex *first_probeable(const struct probed_function *function,
					    const struct vertex *vertex)
{
	while (vertex && !takes_uprobe(function, vertex))
		vertex = vertex->insn.type || !vertex->next || vertex->next->starts_block
				 ? NULL
				 : vertex->next;
	return vertex;
}

static void add_probes(struct probe_plan *plan, const struct probed_function *function,
		       const struct vertex *entry)
{
	const struct graph *graph = function->graph;
	const struct vertex *end = graph->vertices + graph->count;
	struct map table_targets = { 0 };

	for (const struct vertex *jump = graph->vertices; jump < end; jump++)
		for (size_t i = 0; jump->target_count > 1 && i < jump->target_count; i++)
			address_set_add(&table_targets, jump->targets[i]->addr);
	for (const struct vertex *vertex = graph->vertices; vertex < end; vertex++) {
		struct program_probe probe = { function, vertex, .enters = vertex == entry };

		if (!probe.enters && !(is_needed(function, vertex, &table_targets) &&
				       takes_uprobe(function, vertex)))
			continue;
		find_compare(&probe, &plan->coverage);
		if (vertex->way_out > WAY_RETURN && vertex->insn.type == BRANCH_IND)
			probe.memory = memory_operand(&vertex->effect);
		address_set_add(&plan->coverage.probes, vertex->addr);
		vec_push(&plan->probes, probe);
	}
	map_free(&table_targets);
}

static bool add_function(struct probe_plan *plan, uint64_t addr, struct probed_function wanted)
{
	wanted.graph = graphs_get(plan->graphs, plan->files->machine, addr);
	vec_for_each(old, &plan->functions)
		if ((*old)->graph == wanted.graph)
			return true;

	const struct vertex *entry =
		wanted.graph ? first_probeable(&wanted, wanted.graph->entry) : NULL;

	if (!entry)
		return false;

	struct probed_function *function = xcalloc(1, sizeof(*function));

	*function = wanted;
	vec_push(&plan->functions, function);
	add_probes(plan, function, entry);
	return true;
}

bool probe_plan_add_target(struct probe_plan *plan, uint64_t addr)
{
	return add_function(plan, addr,
			    (struct probed_function){ .file = plan->files->placed.at[0],
						      .is_target = true,
						      .is_everywhere = true });
}

/* Every program runs these all the time, and their insides say nothing of a caller's result. */
static bool is_busy(const struct program_files *files, struct callee callee)
{
	static const char *const patterns[] = { "malloc",
						"calloc",
						"realloc",
						"free",
						"cfree",
						"__libc_*alloc",
						"__libc_free",
						"operator new*",
						"operator delete*",
						"*strdup",
						"*printf*",
						"pthread_*",
						"__errno_location",
						"__ctype_*",
						"__tls_get_addr",
						"runtime.*",
						"__rust_*" };
	const struct symbol *symbol = machine_site(files->machine, 0, callee.addr)->symbol;

	for (size_t i = 0; symbol && i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], symbol->name, 0))
			return true;
	return callee.is_ifunc;
}

/* A probe on what the C library exports would slow processes that never call the target. */
static bool is_targets_own(const struct program_files *files, struct callee callee)
{
	const struct image *image = callee.file->image;

	return callee.file == files->placed.at[0] &&
	       !(is_runtime_library(image) && elf_exports(image->fd, callee.addr));
}

static bool has_room_for(struct probe_plan *plan, struct callee callee)
{
	const struct graph *graph = graphs_get(plan->graphs, plan->files->machine, callee.addr);
	size_t blocks = graph ? graph_block_count(graph) : SIZE_MAX;

	return blocks <= LARGEST_CALLEE && plan->probes.count + blocks <= plan->budget;
}

static void add_versions(struct probe_plan *plan, struct callee callee,
			 struct probed_function wanted)
{
	link_addresses choices = { 0 };

	ifunc_choices(&choices, callee.file->image, callee.file->frames,
		      callee.addr - callee.file->bias);
	vec_for_each(choice, &choices)
		add_function(plan, callee.file->bias + *choice, wanted);
	vec_free(&choices);
}

/* Where the target jumps away, its result is seen only at that function's returns. */
static void consider_callee(struct probe_plan *plan, const struct probed_function *caller,
			    const struct vertex *vertex, struct callee callee)
{
	bool is_tail = !vertex->is_call, busy = is_busy(plan->files, callee);
	bool holds_result = is_tail && !caller->depth;
	struct probed_function wanted = {
		.file = callee.file,
		.depth = caller->depth + !is_tail,
		.is_everywhere = caller->is_everywhere && !busy &&
				 (holds_result || is_targets_own(plan->files, callee)),
	};

	if (wanted.depth > DEEPEST_CALLEE || (!is_tail && !result_is_used(caller->graph, vertex)) ||
	    (!wanted.is_everywhere && !plan->names_processes))
		return;
	wanted.is_shallow = caller->is_shallow || busy || !has_room_for(plan, callee);
	if (wanted.is_shallow && !holds_result)
		return;
	if (callee.is_ifunc)
		add_versions(plan, callee, wanted);
	else
		add_function(plan, callee.addr, wanted);
}

void probe_plan_add_callees(struct probe_plan *plan)
{
	for (size_t i = 0; i < plan->functions.count; i++) {
		const struct probed_function *caller = plan->functions.at[i];
		struct graph *graph = caller->graph;

		for (struct vertex *vertex = graph->vertices;
		     vertex < graph->vertices + graph->count; vertex++) {
			struct callee callee =
				vertex_calls_out(vertex)
					? program_files_callee(plan->files, caller->file, graph,
							       vertex)
					: (struct callee){ 0 };

			if (!callee.file)
				continue;
			if (!callee.is_ifunc)
				vertex->callee = callee.addr;
			consider_callee(plan, caller, vertex, callee);
		}
	}
}

void probe_plan_free(struct probe_plan *plan)
{
	vec_for_each(function, &plan->functions)
		free(*function);
	vec_free(&plan->functions);
	vec_free(&plan->probes);
	call_coverage_free(&plan->coverage);
}
