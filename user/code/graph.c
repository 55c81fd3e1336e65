// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "code/graph.h"

#include "code/exclusive.h"
#include "code/jump_table.h"
#include "code/thunk.h"
#include "symbol/noreturn.h"

static int compare_address(const void *addr, const void *vertex)
{
	return COMPARE(*(const uint64_t *)addr, ((const struct vertex *)vertex)->addr);
}

struct vertex *graph_vertex_at(const struct graph *graph, uint64_t addr)
{
	return bsearch(&addr, graph->vertices, graph->count, sizeof(*graph->vertices),
		       compare_address);
}

const struct vertex *graph_call_before(const struct graph *graph, uint64_t addr)
{
	const struct vertex *after = graph_vertex_at(graph, addr);

	return after && after > graph->vertices && after[-1].next == after && after[-1].is_call
		       ? after - 1
		       : NULL;
}

static void set_targets(struct graph *graph, struct vertex *jump, struct vertex **targets,
			size_t count)
{
	jump->targets = arena_copy(&graph->memory, targets, count * sizeof(struct vertex *));
	jump->target_count = count;
	jump->way_out = WAY_STAYS;
	for (size_t i = 0; i < count; i++)
		targets[i]->starts_block = true;
}

/* Returns whether it found any. All are read before any is connected, since the stray paths of
 * one that has no known end could hide where another lies. */
static bool follow_tables(struct graph *graph)
{
	struct vertex *targets[LARGEST_JUMP_TABLE];
	VEC(struct vertex) found = { 0 };

	for (size_t i = 0; i < graph->count; i++) {
		struct vertex jump = graph->vertices[i];

		jump.target_count = jump.way_out == WAY_INDIRECT
					    ? jump_table_read(graph, &graph->vertices[i], targets)
					    : 0;
		if (!jump.target_count)
			continue;
		jump.targets = arena_copy(&graph->memory, targets,
					  jump.target_count * sizeof(struct vertex *));
		vec_push(&found, jump);
	}
	vec_for_each(jump, &found)
		set_targets(graph, graph_vertex_at(graph, jump->addr), jump->targets,
			    jump->target_count);

	bool has_found = found.count;

	vec_free(&found);
	return has_found;
}

/* A direct call may skip the landing pad with which its callee starts. */
static uint64_t with_landing_pad(const struct site *site, uint64_t target)
{
	return site->kind != CODE_USER && site_symbol_offset(site) == LANDING_PAD_SIZE
		       ? target - LANDING_PAD_SIZE
		       : target;
}

/* Returns false if the callee never returns. */
static bool name_callee(const struct graph *graph, struct vertex *vertex)
{
	uint64_t target = vertex->insn.target;
	struct site *site = machine_site(graph->machine, 0, target);
	enum thunk thunk = code_thunk(graph->machine, site, target);

	if (thunk == THUNK_INDIRECT)
		vertex->pointer = thunk_register(graph->machine, site, target);
	else if (thunk == THUNK_PADDING)
		vertex->callee = target + thunk_padding_left(site);
	else if (thunk == THUNK_NONE)
		vertex->callee = with_landing_pad(site, target);
	if (site->symbol)
		vertex->result_register = arch_result_register(graph->arch, site->symbol->name);
	return !site->symbol ||
	       !(site->kind == CODE_USER ? program_symbol_never_returns
					 : symbol_never_returns)(site->symbol->name);
}

static void connect(struct graph *graph, const struct function_code *code, struct vertex *vertex)
{
	const struct insn *insn = &vertex->insn;
	bool goes_on = insn_falls_through(insn) || insn_is_call(insn) ||
		       (insn->flags & INSN_TRAPS && !(insn->flags & INSN_BREAKPOINT));

	vertex->way_out = (uint8_t)function_way_out(code, graph->machine, insn);
	vertex->pointer = insn->reg;
	vertex->result_register = graph->arch->result;
	vertex->is_call = insn_is_call(insn);
	if (vertex->addr == code->hook) {
		graph->has_hook = true;
		graph->body = vertex_end(vertex);
		vertex->is_call = false;
		vertex->effect = no_effect();
		vertex->effect.clobbers = graph->arch->hook_clobbers;
	} else if (insn->flags & INSN_HAS_TARGET && vertex_calls_out(vertex)) {
		if (!name_callee(graph, vertex) && vertex->is_call)
			goes_on = vertex->is_call = false;
	} else if (insn->flags & INSN_HAS_TARGET && vertex->way_out == WAY_STAYS) {
		set_targets(graph, vertex,
			    &(struct vertex *){ graph_vertex_at(graph, insn->target) }, 1);
	}
	vertex->next = goes_on ? graph_vertex_at(graph, vertex_end(vertex)) : NULL;
	if (vertex->next && vertex_is_conditional(vertex))
		vertex->next->starts_block = true;
}

static void fill(struct graph *graph, const struct function_code *code)
{
	graph->name = code->entry->symbol->name;
	graph->count = code->insns.count;
	graph->vertices = xcalloc(graph->count, sizeof(*graph->vertices));
	for (size_t i = 0; i < graph->count; i++) {
		struct vertex *vertex = &graph->vertices[i];
		uint8_t bytes[LONGEST_INSN];

		vertex->addr = code->insns.at[i].addr;
		vertex->insn = code->insns.at[i].insn;
		effect_decode(graph->arch, bytes,
			      machine_read_code(graph->machine,
						function_code_at(code, vertex->addr), bytes,
						sizeof(bytes)),
			      vertex->addr, &vertex->effect);
	}
	straighten_exclusive_loops(graph);
	for (size_t i = 0; i < graph->count; i++)
		connect(graph, code, &graph->vertices[i]);
	graph->entry = graph_vertex_at(graph, graph->start);
	graph->entry->starts_block = true;
	while (follow_tables(graph))
		continue;
	for (size_t i = 0; i < graph->count; i++)
		graph->has_calls |= vertex_calls_out(&graph->vertices[i]);
}

/* Where instructions have one size, a listing goes on past a probe. But that may hide a branch. */
static bool has_probe(const struct function_code *code, const struct arch *arch)
{
	vec_for_each(listed, &code->insns)
		if (arch->insn_size && listed->insn.flags & INSN_BREAKPOINT)
			return true;
	return false;
}

struct graph *graph_read(struct machine *machine, uint64_t start)
{
	struct function_code code;
	struct graph *graph = NULL;

	if (function_read(&code, machine, start) && code.insns.count &&
	    code.insns.count <= MOST_GRAPH_INSNS && arch_has_effects(code_arch(machine)) &&
	    !has_probe(&code, code_arch(machine))) {
		graph = xcalloc(1, sizeof(*graph));
		graph->machine = machine;
		graph->arch = code_arch(machine);
		graph->start = graph->body = start;
		fill(graph, &code);
	}
	function_free(&code);
	return graph;
}

void graph_free(struct graph *graph)
{
	if (graph) {
		free(graph->vertices);
		arena_free(&graph->memory);
	}
	free(graph);
}

const struct vertex *graph_block_of(const struct graph *graph, const struct vertex *vertex)
{
	while (!vertex->starts_block && vertex > graph->vertices && vertex[-1].next == vertex &&
	       !vertex[-1].is_call)
		vertex--;
	return vertex;
}

size_t graph_block_count(const struct graph *graph)
{
	size_t count = 0;

	for (size_t i = 0; i < graph->count; i++)
		count += graph->vertices[i].starts_block;
	return count;
}
