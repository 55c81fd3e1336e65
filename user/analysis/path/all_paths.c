// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/path/all_paths.h"

#include <errno.h>

void all_paths_make(struct all_paths *all_paths, const struct graph *graph)
{
	evidence_none(&all_paths->none);
	walk_make(&all_paths->walk, graph, &all_paths->none);
}

void all_paths_free(struct all_paths *all_paths)
{
	walk_free(&all_paths->walk);
	evidence_free(&all_paths->none);
}

bool is_conclusive(const struct graph *graph, const struct move *move, struct value result)
{
	const struct vertex *vertex = move->from->vertex;
	struct all_paths all;

	if (!vertex_is_conditional(vertex))
		return false;
	all_paths_make(&all, graph);
	const struct walk_node *node =
		all.walk.end ? map_get(&all.walk.nodes, (uintptr_t)vertex, 0) : NULL;
	bool is_settled =
		node && !walk_can_differ(graph, vertex, move->is_taken, &node->state, result);

	all_paths_free(&all);
	return is_settled;
}

static bool is_reached(const struct all_paths *all, const struct vertex *vertex)
{
	return map_get(&all->walk.nodes, (uintptr_t)vertex, 0);
}

/* A page fault leads to code that no instruction does. */
static bool may_fault(const struct graph *graph)
{
	for (size_t i = 0; i < graph->count; i++)
		if (graph->vertices[i].effect.from.kind == OPERAND_CONSTANT &&
		    (int32_t)graph->vertices[i].effect.from.number == -EFAULT)
			return true;
	return false;
}

bool has_patched_check(const struct graph *graph, struct value result)
{
	struct state unknown = state_at_entry(graph->arch);
	struct all_paths all;
	bool has_one = false;

	if (!is_kernel_address(graph->start) || may_fault(graph))
		return false;
	all_paths_make(&all, graph);
	for (const struct vertex *at = graph->vertices + 1;
	     all.walk.end && !has_one && at < graph->vertices + graph->count; at++)
		has_one = !is_reached(&all, at) && !(at->insn.flags & (INSN_TRAPS | INSN_NOP)) &&
			  (at[-1].next != at || at[-1].insn.flags & INSN_NOP) &&
			  walk_can_differ_from(graph, at, &unknown, result);
	all_paths_free(&all);
	return has_one;
}

static struct value only_result(struct machine *machine, uint64_t function)
{
	struct graph *graph = graph_read(machine, function);
	struct value result = { 0 };
	struct all_paths all;

	if (!graph)
		return result;
	all_paths_make(&all, graph);
	if (all.walk.end)
		result = state_result(&all.walk.end->state);
	for (size_t i = 0; i < graph->count; i++)
		if (graph->vertices[i].way_out > WAY_RETURN)
			result.knowledge = KNOWN_NOTHING;
	if (result.knowledge == KNOWN_CONSTANT && has_patched_check(graph, result))
		result.knowledge = KNOWN_NOTHING;
	all_paths_free(&all);
	graph_free(graph);
	return result;
}

bool learn_constant_callee(struct graph *graph, uint64_t callee)
{
	struct value result = callee ? only_result(graph->machine, callee) : (struct value){ 0 };
	bool is_news = false;

	for (size_t i = 0; result.knowledge == KNOWN_CONSTANT && i < graph->count; i++) {
		struct vertex *vertex = &graph->vertices[i];

		if (vertex->callee != callee || vertex->result_bytes ||
		    vertex_is_conditional(vertex))
			continue;
		vertex->result = result.number;
		vertex->result_bytes = result.bytes;
		is_news = true;
	}
	return is_news;
}
