// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "analysis/detour.h"

#include <string.h>

#include "analysis/sieve.h"
#include "symbol/machine.h"
#include "symbol/role.h"

/* A function's probe is its first instruction, a call, or comes after an endbr64. */
enum {
	CALL_SIZE = 5,
	ENDBR_SIZE = 4,
	CALL_OPCODE = 0xe8
};

struct detour {
	enum target_kind kind;
	uint64_t start, end; /* the probed function; 0 where it is not known */
};

/* One branch of the source code, which thunks may have spread over several entries. */
struct step {
	size_t first, last;
	struct site *from, *to;
	uint64_t from_addr, to_addr;
};

static struct step step_ending_at(const struct sample *sample, size_t last)
{
	const struct branch *branches = sample->branches;
	size_t first = last;

	while (first > 0 && site_role(branches[first].edge->from) == ROLE_THUNK)
		first--;
	return (struct step){ first,
			      last,
			      branches[first].edge->from,
			      branches[last].edge->to,
			      branches[first].from,
			      branches[last].to };
}

static bool is_probe_offset(uint64_t offset)
{
	return offset == 0 || offset == ENDBR_SIZE;
}

static bool is_after_probe(const struct site *site)
{
	return site->symbol && is_probe_offset(site_symbol_offset(site) - CALL_SIZE);
}

static bool is_inside(const struct detour *detour, uint64_t addr)
{
	return addr >= detour->start && addr < detour->end;
}

static bool leaves_entry(const struct detour *detour, const struct step *step)
{
	return is_probe_offset(step->from_addr - detour->start) &&
	       !is_inside(detour, step->to_addr);
}

/* Where the call that @step returns from went: from the record if it reaches that far back, else
 * from the code. 0 if neither tells. */
static uint64_t callee_of_return(const struct sample *sample, const struct step *step)
{
	uint64_t call = step->to_addr - CALL_SIZE;
	uint8_t code[CALL_SIZE];
	int32_t distance;

	for (size_t i = step->first; i-- > 0;)
		if (sample->branches[i].from == call)
			return sample->branches[i].to;
	if (!machine_read_kernel(sample->machine, call, code, sizeof(code)) ||
	    code[0] != CALL_OPCODE)
		return 0;
	memcpy(&distance, code + 1, sizeof(distance));
	return step->to_addr + (uint64_t)(int64_t)distance;
}

/* An fexit trampoline calls the function's body, but its own helpers too, and all return to it. */
static bool leaves_exit(const struct detour *detour, const struct sample *sample,
			const struct step *step)
{
	if (site_role(step->to) == ROLE_RETURN_HOOK)
		return site_symbol_offset(step->to) == 0;
	if (site_role(step->to) != ROLE_TRAMPOLINE || site_role(step->from) == ROLE_TRAMPOLINE)
		return false;
	if (is_inside(detour, step->from_addr))
		return !leaves_entry(detour, step);

	uint64_t callee = callee_of_return(sample, step);

	if (detour->start)
		return is_inside(detour, callee);
	return callee && is_after_probe(machine_site(sample->machine, sample->pid, callee));
}

static bool leaves_tracepoint(const struct step *step)
{
	return site_role(step->to) == ROLE_TRACEPOINT_GLUE && site_symbol_offset(step->to) == 0 &&
	       site_role(step->from) == ROLE_PLAIN;
}

static bool leaves(const struct detour *detour, const struct sample *sample,
		   const struct step *step)
{
	if (detour->kind == TARGET_ENTRY)
		return leaves_entry(detour, step);
	return detour->kind == TARGET_EXIT ? leaves_exit(detour, sample, step)
					   : leaves_tracepoint(step);
}

/* Returns the index of the first entry of the detour that goes on until @end. */
static size_t find_start(struct detour_finder *finder, const struct sample *sample,
			 const struct detour *detour, size_t end)
{
	while (end > 0) {
		struct step step = step_ending_at(sample, end - 1);

		end = step.first;
		if (!leaves(detour, sample, &step))
			continue;
		if (detour->kind == TARGET_TRACEPOINT)
			map_put(&finder->tracepoint_returns, step.from_addr + CALL_SIZE, 0, finder);
		break;
	}
	return end;
}

static bool resumes_tracepoint(const struct detour_finder *finder, const struct step *step)
{
	return site_role(step->from) == ROLE_TRACEPOINT_GLUE ||
	       (map_get(&finder->tracepoint_returns, step->to_addr, 0) &&
		step->from->symbol != step->to->symbol);
}

/* If @step is the last of an earlier detour, says which kind in @detour. */
static bool resumes(const struct detour_finder *finder, const struct step *step,
		    struct detour *detour)
{
	enum role from = site_role(step->from);
	bool after_probe = is_after_probe(step->to);

	if (after_probe && (from == ROLE_TRAMPOLINE || from == ROLE_THUNK)) {
		uint64_t start = step->to_addr - site_symbol_offset(step->to);

		*detour = (struct detour){ TARGET_ENTRY, start, start + step->to->symbol->size };
		return true;
	}
	if (from == ROLE_TRAMPOLINE || from == ROLE_RETURN_HOOK) {
		*detour = (struct detour){ .kind = TARGET_EXIT };
		return true;
	}
	*detour = (struct detour){ .kind = TARGET_TRACEPOINT };
	return resumes_tracepoint(finder, step);
}

void mark_detours(struct detour_finder *finder, struct sample *sample)
{
	const struct target *target = sample->target;
	struct detour detour = { target->kind, target->start, target->end };
	size_t at = find_start(finder, sample, &detour, sample->count);

	sieve_mark(sample, at, sample->count, REMOVED_TRACER);
	while (at > 0) {
		struct step step = step_ending_at(sample, at - 1);

		at = step.first;
		if (!resumes(finder, &step, &detour))
			continue;
		at = find_start(finder, sample, &detour, at);
		sieve_mark(sample, at, step.last + 1, REMOVED_TRACER);
	}
}

void detour_finder_free(struct detour_finder *finder)
{
	map_free(&finder->tracepoint_returns);
}
