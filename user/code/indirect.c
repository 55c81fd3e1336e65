// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds a function's indirect calls and jumps. */
#include "base/text.h"
#include "code/code.h"
#include "code/listing.h"
#include "code/thunk.h"
#include "symbol/image.h"

/* A function, or the part of it that the compiler moved out of the way. */
struct part {
	struct code_address start;
	uint64_t size;
	struct insn_list listing;
};

static bool read_part(struct machine *machine, struct part *part)
{
	return code_list(machine, part->start, part->size, &part->listing);
}

static bool holds(const struct part *part, uint64_t addr)
{
	return addr - part->start.addr < part->size;
}

static bool jumps_into(const struct part *from, const struct part *to)
{
	vec_for_each(listed, &from->listing)
		if (listed->insn.flags & INSN_HAS_TARGET && !insn_is_call(&listed->insn) &&
		    holds(to, listed->insn.target))
			return true;
	return false;
}

static void add_retpoline(struct machine *machine, const struct listed_insn *listed,
			  struct indirect_sites *sites)
{
	const struct insn *insn = &listed->insn;
	struct site *target = machine_site(machine, 0, insn->target);

	if (code_thunk(machine, target, insn->target) != THUNK_INDIRECT)
		return;

	struct indirect_site site = {
		.addr = listed->addr,
		.type = insn->type == BRANCH_CALL ? BRANCH_IND_CALL : BRANCH_IND,
		.reg = insn->type == BRANCH_COND ? NO_REGISTER
						 : thunk_register(machine, target, insn->target),
	};

	vec_push(sites, site);
}

static void add_sites(struct machine *machine, const struct part *part,
		      struct indirect_sites *sites)
{
	vec_for_each(listed, &part->listing) {
		const struct insn *insn = &listed->insn;

		if (insn->type == BRANCH_IND || insn->type == BRANCH_IND_CALL)
			vec_push(sites,
				 (struct indirect_site){ listed->addr, insn->type, insn->reg });
		else if (insn->flags & INSN_HAS_TARGET && !holds(part, insn->target))
			add_retpoline(machine, listed, sites);
	}
}

static bool is_cold_part(const char *name, const char *function)
{
	return name[0] == function[0] && text_starts(name, function) &&
	       text_starts(name + strlen(function), ".cold");
}

static bool has_namesake(const struct site *function)
{
	vec_for_each(symbol, &function->image->symbols)
		if (symbol->start != function->offset &&
		    text_equal(symbol->name, function->symbol->name))
			return true;
	return false;
}

/* Static functions share names, and then only a jump tells whose cold part is whose. */
static bool add_cold_sites(struct machine *machine, const struct site *function,
			   const struct part *hot, struct indirect_sites *sites)
{
	vec_for_each(symbol, &function->image->symbols) {
		if (!is_cold_part(symbol->name, function->symbol->name))
			continue;

		struct part cold = { .start = code_plus(hot->start,
							symbol->start - function->offset),
				     .size = symbol->size };
		bool is_read = read_part(machine, &cold);
		bool is_ours = jumps_into(hot, &cold) || (is_read && jumps_into(&cold, hot)) ||
			       !has_namesake(function);

		if (is_ours && is_read)
			add_sites(machine, &cold, sites);
		vec_free(&cold.listing);
		if (is_ours && !is_read)
			return false;
	}
	return true;
}

bool code_indirect_sites(struct machine *machine, uint64_t start, struct indirect_sites *sites)
{
	const struct site *function = machine_site(machine, 0, start);
	size_t count_before = sites->count;

	if (!function->symbol || site_symbol_offset(function))
		return false;

	struct part hot = { .start = site_code(function, start), .size = function->symbol->size };
	bool is_read = read_part(machine, &hot);

	if (is_read) {
		add_sites(machine, &hot, sites);
		is_read = add_cold_sites(machine, function, &hot, sites);
	}
	if (!is_read)
		sites->count = count_before;
	vec_free(&hot.listing);
	return is_read;
}
