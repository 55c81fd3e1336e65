// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds a function's indirect calls and jumps. */
#include "code/code.h"
#include "code/function.h"
#include "code/thunk.h"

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

static void add_sites(struct machine *machine, const struct function_code *function,
		      struct indirect_sites *sites)
{
	vec_for_each(listed, &function->insns) {
		const struct insn *insn = &listed->insn;

		if (insn->type == BRANCH_IND || insn->type == BRANCH_IND_CALL)
			vec_push(sites,
				 (struct indirect_site){ listed->addr, insn->type, insn->reg });
		else if (insn->flags & INSN_HAS_TARGET && !function_insn_at(function, insn->target))
			add_retpoline(machine, listed, sites);
	}
}

bool code_indirect_sites(struct machine *machine, uint64_t start, struct indirect_sites *sites)
{
	struct function_code function;
	bool is_read = function_read(&function, machine, start);

	if (is_read)
		add_sites(machine, &function, sites);
	function_free(&function);
	return is_read;
}
