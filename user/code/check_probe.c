// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "code/check_probe.h"

#include "base/bits.h"

enum {
	FLAG_STATES = FLAG_PARITY << 1
};

static bool jumps_to(const struct vertex *jump, const struct vertex *to)
{
	for (size_t i = 0; i < jump->target_count; i++)
		if (jump->targets[i] == to)
			return true;
	return false;
}

const struct vertex *only_way_into(const struct graph *graph, const struct vertex *vertex)
{
	const struct vertex *found = NULL;

	for (const struct vertex *from = graph->vertices; from < graph->vertices + graph->count;
	     from++) {
		if (from->next != vertex && !jumps_to(from, vertex))
			continue;
		if (found)
			return NULL;
		found = from;
	}
	return found;
}

const struct vertex *check_comparison(const struct graph *graph, const struct vertex *check,
				      uint32_t *changed)
{
	*changed = 0;
	if (effect_tests_itself(&check->effect))
		return NULL;
	for (const struct vertex *at = check;
	     !at->starts_block && at > graph->vertices && at[-1].next == at && !at[-1].is_call;) {
		*changed |= (--at)->effect.clobbers;
		if (at->effect.sets_flags)
			return at;
	}
	return NULL;
}

static struct operand compared_memory(const struct graph *graph, const struct vertex *check)
{
	uint32_t changed;
	const struct vertex *comparison = check_comparison(graph, check, &changed);

	if (!comparison || !effect_compares(&comparison->effect))
		return no_operand();
	for (const struct vertex *at = comparison + 1; at < check; at++)
		if (at->effect.to.kind == OPERAND_MEMORY)
			return no_operand();

	const struct operand *memory = effect_memory_input(&comparison->effect);

	return memory && !(operand_registers(memory) & changed) ? *memory : no_operand();
}

/* True if no flags send both conditionals to @landing. */
static bool are_exclusive(const struct vertex *a, const struct vertex *b,
			  const struct vertex *landing)
{
	if (!vertex_is_conditional(b) || b->effect.condition == NO_CONDITION ||
	    effect_tests_itself(&a->effect) || effect_tests_itself(&b->effect))
		return false;
	for (unsigned int flags = 0; flags < FLAG_STATES; flags++)
		if (condition_holds(a->effect.condition, (uint8_t)flags) == (a->next != landing) &&
		    condition_holds(b->effect.condition, (uint8_t)flags) == (b->next != landing))
			return false;
	return true;
}

/* A jump changes no register, so a probe where it lands sees all that one on it would. */
static bool tells_at_landing(const struct graph *graph, const struct vertex *check,
			     const struct vertex *landing)
{
	for (const struct vertex *from = graph->vertices; from < graph->vertices + graph->count;
	     from++)
		if (from != check && (from->next == landing || jumps_to(from, landing)) &&
		    !are_exclusive(check, from, landing))
			return false;
	/* The kernel rewrites static keys and calls, and refuses a probe there or gets it wrong. */
	return !(landing->insn.flags & (INSN_NOP | INSN_TRAPS)) &&
	       (landing->insn.type == BRANCH_UNKNOWN || vertex_is_conditional(landing));
}

struct check_probe check_probe_for(const struct graph *graph, const struct vertex *check,
				   bool is_taken)
{
	const struct vertex *landing = !vertex_is_conditional(check) ? NULL
				       : !is_taken		     ? check->next
				       : check->target_count	     ? check->targets[0]
								     : NULL;
	bool is_free = landing && tells_at_landing(graph, check, landing);

	return (struct check_probe){ is_free ? landing->addr : check->addr, check, is_taken,
				     is_free, compared_memory(graph, check) };
}
