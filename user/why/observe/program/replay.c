// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/observe/program/replay.h"

#include "arch/registers.h"
#include "base/bits.h"
#include "why/observe/program/errno_place.h"
#include "why/observe/program/exact.h"

enum {
	MOST_EVENTS = 1024, /* of one call; the older half then goes */
	DEEPEST_TREE = 32,
	MOST_OPEN_FRAMES = 1 << 16,
	MOST_ERRNO_SETTERS = 1 << 16,
	BITS_FOR_A_STEP = 8,
};

/* A call that has not returned. Its caller's call, if it has one, owns @call. */
struct running_call {
	const struct probed_function *function;
	struct call *call;
	uint64_t sp; /* at its entry; UINT64_MAX if that was not seen */
	uint64_t bias; /* from the address of its graph to that in its process */
	int error_number; /* at its entry; or -1 */
	uint64_t leaves_for; /* in its process, if it has just jumped through a pointer; or 0 */
	bool is_tail; /* its return is that of the call before, too */
	bool is_leaving, is_looping; /* it has just jumped away, or to its own start */
	bool reaches_for_errno;
};

struct thread_calls {
	VEC(struct running_call) open;
	uint64_t lost;
	uint64_t last_steps; /* a digest */
};

struct thread_turn {
	struct replay *replay;
	struct thread_calls *thread;
	const struct program_probe *probe;
	const struct step_record *step;
	const struct arch *arch;
	uint64_t sp; /* 0 where stacks move */
};

static uint64_t register_at(const struct thread_turn *turn, uint8_t reg)
{
	return turn->step->saved[saved_register_word(turn->arch, reg)];
}

static struct running_call *innermost(const struct thread_calls *thread)
{
	return thread->open.count ? &thread->open.at[thread->open.count - 1] : NULL;
}

static void drop_events(struct call *call, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		call_free(call->events.at[i].call);
		free(call->events.at[i].values);
	}
	call->events.at[count - 1] = (struct call_event){ .kind = EVENT_LOSS };
	call->events.count -= count - 1;
	memmove(call->events.at, call->events.at + count - 1,
		call->events.count * sizeof(*call->events.at));
}

static void add_event(struct call *call, struct call_event event)
{
	if (call->events.count >= MOST_EVENTS)
		drop_events(call, MOST_EVENTS / 2);
	vec_push(&call->events, event);
}

/* The innermost call will not be seen to return. */
static void abandon(struct replay *replay, struct thread_calls *thread, bool counts)
{
	const struct running_call *open = innermost(thread);

	if (!open)
		return;

	struct call *caller = open->call->caller;

	thread->open.count--;
	if (counts && open->function->is_target)
		*(open->is_leaving ? &replay->untold : &replay->unwound) += 1;
	if (caller)
		caller->events.at[caller->events.count - 1] =
			(struct call_event){ .kind = EVENT_LOSS };
	if (open->is_tail && thread->open.count)
		innermost(thread)->is_leaving = open->is_leaving;
	call_free(open->call);
}

/* Of the calls that one instruction made, only the last keeps its inside. */
static void forget_earlier_call(struct call *caller, uint64_t returns_to)
{
	for (size_t i = caller->events.count; i--;) {
		struct call *earlier = caller->events.at[i].call;

		if (earlier && earlier->returns_to == returns_to) {
			if (earlier->events.count)
				drop_events(earlier, earlier->events.count);
			return;
		}
	}
}

static struct call *new_call(const struct thread_turn *turn, bool is_tail)
{
	const struct running_call *caller = innermost(turn->thread);
	uint64_t function = turn->probe->function->graph->start;
	uint64_t link = turn->arch->link == NO_REGISTER ? turn->step->stack_top
							: register_at(turn, turn->arch->link);
	uint64_t returns_to = caller && !is_tail ? link - caller->bias : 0;

	if (caller && turn->probe->enters && turn->thread->open.count < DEEPEST_TREE &&
	    (is_tail || graph_call_before(caller->function->graph, returns_to))) {
		forget_earlier_call(caller->call, returns_to);
		return call_add_callee(caller->call, function, returns_to);
	}

	struct call *call = xcalloc(1, sizeof(*call));

	call->function = function;
	return call;
}

static void open_call(const struct thread_turn *turn, bool is_tail)
{
	const struct program_probe *probe = turn->probe;
	const struct step_record *step = turn->step;
	struct running_call open = { probe->function,
				     new_call(turn, is_tail),
				     probe->enters ? turn->sp : UINT64_MAX,
				     step->saved[turn->arch->saved.pc] - probe->vertex->addr,
				     probe->enters && step->has_error_number ? step->error_number
									     : -1,
				     .is_tail = is_tail };

	if (!probe->enters)
		add_event(open.call, (struct call_event){ .kind = EVENT_LOSS });
	vec_push(&turn->thread->open, open);
}

/* A jump to a function without probes may be followed by a new call, on the same stack. */
static bool continues(const struct thread_turn *turn, const struct running_call *last)
{
	const struct program_probe *probe = turn->probe;
	uint64_t start = turn->step->saved[turn->arch->saved.pc] -
			 (probe->vertex->addr - probe->function->graph->start);

	return last && last->is_leaving && (last->sp == turn->sp || last->sp == UINT64_MAX) &&
	       (!last->leaves_for || last->leaves_for == start);
}

static void enter(const struct thread_turn *turn)
{
	struct thread_calls *thread = turn->thread;
	struct running_call *last = innermost(thread);
	bool is_tail = continues(turn, last);

	if (last && last->is_looping && last->function == turn->probe->function)
		return;
	while (!is_tail && thread->open.count &&
	       ((turn->sp && innermost(thread)->sp <= turn->sp) ||
		thread->open.count >= MOST_OPEN_FRAMES))
		abandon(turn->replay, thread, true);
	open_call(turn, is_tail);
}

/* Makes the call that the step is in the innermost. False if it is of no interest. */
static bool resume(const struct thread_turn *turn)
{
	const struct probed_function *function = turn->probe->function;
	struct thread_calls *thread = turn->thread;

	while (thread->open.count && innermost(thread)->sp < turn->sp)
		abandon(turn->replay, thread, true);

	size_t depth = thread->open.count;

	while (depth && thread->open.at[depth - 1].function != function)
		depth--;
	while (depth && thread->open.count > depth)
		abandon(turn->replay, thread, true);
	if (!depth && function->is_target)
		open_call(turn, false);
	return depth || function->is_target;
}

static struct probe_values *values_at(const struct thread_turn *turn, const struct vertex *vertex)
{
	const struct program_probe *probe = turn->probe;
	struct probe_values *values = xcalloc(1, sizeof(*values));

	for (uint8_t reg = 0; reg < turn->arch->register_count; reg++) {
		values->registers[reg] = register_at(turn, reg);
		values->known |= (uint32_t)BIT(reg);
	}
	if (vertex == probe->compare) {
		values->known &= probe->intact;
		values->has_memory = probe->memory && turn->step->has_memory;
		values->memory = turn->step->memory;
	}
	return values;
}

/* The result of a callee without probes is seen just after its call. */
static void note_result(const struct thread_turn *turn, struct call *call)
{
	const struct vertex *vertex = turn->probe->vertex;
	const struct vertex *made = graph_call_before(turn->probe->function->graph, vertex->addr);
	const struct call *last =
		call->events.count ? call->events.at[call->events.count - 1].call : NULL;

	if (!made || vertex->starts_block || (last && last->returns_to == vertex->addr))
		return;

	struct call *callee = call_add_callee(call, made->callee, vertex->addr);

	callee->result = register_at(turn, made->result_register);
	add_event(callee, (struct call_event){ .kind = EVENT_LOSS });
}

static void note_jump(struct running_call *open, const struct vertex *vertex)
{
	const struct vertex *to = vertex->way_out == WAY_STAYS ? vertex->targets[0] : NULL;

	add_event(
		open->call,
		(struct call_event){ EVENT_BRANCH,
				     vertex->way_out == WAY_RETURN ? BRANCH_RET : vertex->insn.type,
				     vertex->addr, .to = to ? to->addr : 0 });
	add_event(open->call, (struct call_event){ .kind = EVENT_GAP });
	open->is_leaving = vertex->way_out > WAY_RETURN;
	open->is_looping = to == open->function->graph->entry;
}

/* Where a jump through a pointer goes, unless its callee is known anyway; or 0. */
static uint64_t pointer_at(const struct thread_turn *turn)
{
	const struct vertex *vertex = turn->probe->vertex;

	if (vertex->insn.type != BRANCH_IND || vertex->callee)
		return 0;
	if (vertex->insn.reg != NO_REGISTER)
		return arch_code_address(turn->arch, register_at(turn, vertex->insn.reg));
	return turn->step->has_memory ? turn->step->memory : 0;
}

/* Returns true if the instruction jumps. */
static bool note_instruction(const struct thread_turn *turn, struct running_call *open)
{
	const struct vertex *vertex = turn->probe->vertex, *compare = turn->probe->compare;
	bool is_taken = vertex->target_count == 1 || vertex->way_out != WAY_STAYS;
	bool is_known = !vertex_is_conditional(vertex) ||
			saved_condition(turn->arch, &vertex->effect,
					(const uint64_t *)turn->step->saved, &is_taken);

	open->is_leaving = open->is_looping = false;
	open->leaves_for = pointer_at(turn);
	note_result(turn, open->call);
	if (compare && compare != vertex)
		add_event(open->call, (struct call_event){ EVENT_PROBE, .from = compare->addr,
							   .values = values_at(turn, compare) });
	is_taken &= is_known;
	if (is_taken)
		note_jump(open, vertex);
	else
		add_event(open->call,
			  (struct call_event){ EVENT_PROBE, .from = vertex->addr,
					       .to = is_known && vertex_is_conditional(vertex)
							     ? vertex_end(vertex)
							     : 0,
					       .values = values_at(turn, vertex) });
	turn->thread->last_steps = turn->thread->last_steps << BITS_FOR_A_STEP ^
				   (uint8_t)hash_pair(vertex->addr, is_taken);
	open->reaches_for_errno |= leads_to_errno(
		open->function->graph, is_taken ? (vertex->target_count ? vertex->targets[0] : NULL)
				       : vertex_is_conditional(vertex) ? vertex->next
								       : vertex);
	return is_taken;
}

/* A call may set errno to what it was. That shows in its code, or from a call that ended alike. */
static int errno_set_by(const struct thread_turn *turn, const struct running_call *open)
{
	struct map *setters = &turn->replay->errno_setters;
	int now = turn->step->has_error_number ? turn->step->error_number : 0;
	uint64_t ending = hash_pair((uint64_t)now, open->call->result);

	if (now <= 0 || open->error_number < 0)
		return 0;
	if (now == open->error_number)
		return open->reaches_for_errno || map_get(setters, turn->thread->last_steps, ending)
			       ? now
			       : 0;
	if (setters->count < MOST_ERRNO_SETTERS)
		map_put(setters, turn->thread->last_steps, ending, setters);
	return now;
}

static void leave(const struct thread_turn *turn)
{
	struct thread_calls *thread = turn->thread;
	struct replay *replay = turn->replay;

	for (bool goes_on = true; goes_on;) {
		struct running_call open = thread->open.at[--thread->open.count];

		open.call->result = register_at(turn, turn->arch->result);
		call_make_exact(open.call, open.function->graph);
		if (open.function->is_target) {
			replay->partial += open.sp == UINT64_MAX;
			open.call->error_number = errno_set_by(turn, &open);
			replay->take(replay->context, open.call, turn->step);
		}
		if (open.call->caller)
			innermost(thread)->reaches_for_errno |= open.reaches_for_errno;
		else
			call_free(open.call);
		goes_on = open.is_tail;
	}
}

static void take_turn(const struct thread_turn *turn)
{
	struct thread_calls *thread = turn->thread;

	/* Any of the lost steps may have been this thread's. */
	while (thread->lost != turn->step->lost && thread->open.count)
		abandon(turn->replay, thread, false);
	if (!thread->open.count)
		thread->last_steps = 0;
	thread->lost = turn->step->lost;
	if (turn->probe->enters && (thread->open.count || turn->probe->function->is_target))
		enter(turn);
	else if (!resume(turn))
		return;
	if (note_instruction(turn, innermost(thread)) && turn->probe->vertex->way_out == WAY_RETURN)
		leave(turn);
}

void replay_step(struct replay *replay, const struct step_record *step)
{
	struct thread_turn turn = { replay, .probe = &replay->plan->probes.at[step->point], step,
				    arch_native() };
	bool is_go = replay->goroutine != NO_REGISTER;
	uint64_t key = is_go ? register_at(&turn, replay->goroutine) : step->tid;

	turn.sp = is_go ? 0 : register_at(&turn, turn.arch->stack_pointer);
	turn.thread = map_get(&replay->threads, step->pid, key);
	if (!turn.thread)
		map_put(&replay->threads, step->pid, key,
			turn.thread = xcalloc(1, sizeof(*turn.thread)));
	take_turn(&turn);
	if (turn.thread->open.count)
		return;
	vec_free(&turn.thread->open);
	free(map_remove(&replay->threads, step->pid, key));
}

void replay_finish(struct replay *replay)
{
	map_for_each(slot, &replay->threads) {
		struct thread_calls *thread = slot->value;

		while (thread->open.count)
			abandon(replay, thread, true);
		vec_free(&thread->open);
		free(thread);
	}
	map_free(&replay->threads);
	map_free(&replay->errno_setters);
}
