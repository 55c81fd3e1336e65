// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/descent/passage.h"

#include "base/bits.h"
#include "code/thunk.h"

enum {
	MOST_STEPS_BACK = 16
};

static bool writes_memory(const struct vertex *vertex)
{
	return vertex->is_call ||
	       (vertex->effect.to.kind == OPERAND_MEMORY && !effect_compares(&vertex->effect));
}

/* The instruction whose operand in memory a breakpoint at @vertex reads: its own, or else that of
 * the comparison before it, if it is still there to be read. NULL if there is none. */
static const struct vertex *reader_for(const struct graph *graph, const struct vertex *vertex)
{
	uint32_t changed = 0;

	if (effect_memory_input(&vertex->effect))
		return vertex;
	if (vertex->effect.condition == NO_CONDITION || effect_tests_itself(&vertex->effect))
		return NULL;
	do {
		if (vertex->starts_block || vertex == graph->vertices ||
		    vertex[-1].next != vertex || writes_memory(--vertex))
			return NULL;
		changed |= vertex->effect.clobbers;
	} while (!vertex->effect.sets_flags);

	const struct operand *memory = effect_memory_input(&vertex->effect);

	return memory && !(operand_registers(memory) & changed) ? vertex : NULL;
}

struct breakpoint_request passage_request(const struct graph *graph, const struct vertex *vertex)
{
	const struct vertex *reader = reader_for(graph, vertex);

	return (struct breakpoint_request){ vertex->addr,
					    reader ? *effect_memory_input(&reader->effect)
						   : no_operand() };
}

/* A checked indirect call may enter a function past its landing pad, or in the padding before it.
 */
static uint64_t function_entered_at(struct machine *machine, uint64_t target)
{
	struct site *site = machine_site(machine, 0, target);

	if (code_thunk(machine, site, target) == THUNK_PADDING)
		return target + thunk_padding_left(site);
	return site_symbol_offset(site) == LANDING_PAD_SIZE ? target - LANDING_PAD_SIZE : target;
}

static uint64_t target_of(const struct graph *graph, const struct vertex *vertex,
			  const struct probe_values *values)
{
	uint64_t target = vertex->pointer != NO_REGISTER ? values->registers[vertex->pointer]
			  : values->has_memory		 ? values->memory
							 : 0;

	return target && vertex_calls_out(vertex) ? function_entered_at(graph->machine, target)
						  : target;
}

struct passage passage_read(const struct graph *graph, const struct vertex *vertex,
			    const struct breakpoint_hit *hit)
{
	const struct arch *arch = graph->arch;
	struct passage passage = { .is_taken = vertex->insn.type != BRANCH_UNKNOWN,
				   .values = { .has_memory = hit->has_memory,
					       .memory = hit->memory } };

	for (uint8_t reg = 0; reg < arch->register_count; reg++) {
		passage.values.registers[reg] = hit->saved[saved_register_word(arch, reg)];
		passage.values.known |= (uint32_t)BIT(reg);
	}
	if (vertex_is_conditional(vertex))
		saved_condition(arch, &vertex->effect, hit->saved, &passage.is_taken);
	if (vertex->effect.operation == OP_CHOOSE)
		passage.values.knows_choice = saved_condition(arch, &vertex->effect, hit->saved,
							      &passage.values.chose_from);
	if (passage.is_taken && vertex_is_indirect(vertex))
		passage.to = target_of(graph, vertex, &passage.values);
	return passage;
}

static void offer(struct call_event *step, const struct probe_values *values)
{
	const struct probe_values *old = step->values;

	if (old && (old->known & ~values->known || old->has_memory > values->has_memory ||
		    old->knows_choice > values->knows_choice))
		return;
	if (!old)
		step->values = xcalloc(1, sizeof(*step->values));
	*step->values = *values;
}

void passage_give_values(const struct passage *passage, const struct graph *graph,
			 struct call *call, size_t index)
{
	const struct vertex *vertex = graph_vertex_at(graph, call->events.at[index].from);
	const struct vertex *reader = reader_for(graph, vertex);
	struct probe_values values = passage->values;

	for (size_t back = 0; back < MOST_STEPS_BACK && values.known; back++) {
		values.has_memory = passage->values.has_memory && vertex == reader;
		offer(&call->events.at[index - back], &values);
		if (vertex->starts_block || back == index || (--vertex)->is_call)
			return;
		values.knows_choice = false;
		values.known &= ~vertex->effect.clobbers;
	}
}
