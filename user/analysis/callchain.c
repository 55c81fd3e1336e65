// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/callchain.h"

#include "symbol/catalog.h"
#include "symbol/machine.h"
#include "symbol/role.h"

void remove_tracer_frames(struct sample *sample)
{
	while (sample->stack_depth && is_tracer_code(sample->stack->site)) {
		sample->stack++;
		sample->stack_depth--;
	}

	/* An fexit trampoline stays on the stack while the body of its function runs. */
	size_t kept = 0;

	for (size_t i = 0; i < sample->stack_depth; i++) {
		struct frame *frame = &sample->stack[i];

		if (!is_tracer_code(frame->site))
			sample->stack[kept++] = *frame;
		else if (kept && i + 1 < sample->stack_depth &&
			 frame[1].site->symbol == sample->stack[kept - 1].site->symbol)
			i++;
	}
	sample->stack_depth = kept;
}

static void add_call(struct sample *sample, struct branch_buffer *buffer, uint64_t from,
		     uint64_t to)
{
	struct branch call = { .from = from, .to = to, .type = BRANCH_CALL, .entries = 1 };
	struct catalog *catalog = machine_catalog(sample->machine);
	const struct edge *edge = machine_edge(sample->machine, sample->pid, from, to);

	call.edge = catalog_edge(catalog, catalog_return_site(catalog, edge->from), edge->to);
	vec_push(buffer, call);
}

static uint64_t function_start(const struct frame *frame)
{
	return frame->addr - site_symbol_offset(frame->site);
}

void branches_from_stack(struct sample *sample, struct branch_buffer *buffer)
{
	const struct frame *stack = sample->stack;
	const struct target *target = sample->target;

	buffer->count = 0;
	for (size_t i = sample->stack_depth; i > 1; i--)
		add_call(sample, buffer, stack[i - 1].addr, function_start(&stack[i - 2]));
	/* A return probe runs when the function's own frame has gone, and a trampoline that is
	 * jumped to leaves none. */
	if (sample->stack_depth && target &&
	    (target->kind == TARGET_EXIT || target->via == VIA_FENTRY) && target->start &&
	    !is_breakpoint(target->via) && function_start(stack) != target->start)
		add_call(sample, buffer, stack->addr, target->start);
	sample->branches = buffer->at;
	sample->count = sample->delivered = buffer->count;
}
