// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which kind of crash it was. */
#include "why/crash/crash.h"

#include <signal.h>

#include "base/bits.h"
#include "base/text.h"
#include "code/listing.h"
#include "symbol/image.h"
#include "why/crash/checks.h"
#include "why/crash/provenance.h"
#include "why/crash/stack.h"
#include "why/crash/thread.h"

enum {
	NEAR = 64 *
	       1024, /* no mapping lies this close to 0, and few members further into a struct */
	HUGE_INDEX = 1 << 20,
	BELOW_THE_STACK = 4096, /* how far a push or a probe of the stack reaches */
	ADDRESS_BITS = 48,
};

struct inquest {
	struct crash *crash;
	const struct fault *fault;
	struct trail_run run;
	struct executed failed; /* its size is 0 if it is not known */
	size_t before; /* how many of the run's instructions led straight to it */
};

static void candidate(struct inquest *inquest, enum value_role role, struct operand operand,
		      uint64_t value)
{
	inquest->crash->provenance = provenance_find(&inquest->run, inquest->before,
						     (struct bad_value){ role, operand, value });
}

static void candidate_register(struct inquest *inquest, enum value_role role, uint8_t reg)
{
	candidate(inquest, role, register_operand(reg, sizeof(uint64_t)),
		  fault_register(inquest->fault, reg));
}

static void set_address(struct crash *crash, uint64_t address)
{
	crash->has_address = true;
	crash->address = address;
}

static bool is_canonical(uint64_t address)
{
	return sign_extend(address, ADDRESS_BITS) == address;
}

static void blame_branch(struct inquest *inquest, uint64_t target)
{
	const struct executed *branch = &inquest->failed;
	struct crash *crash = inquest->crash;

	set_address(crash, target);
	crash->kind = branch->insn.type == BRANCH_RET ? CRASH_BAD_RETURN
		      : insn_is_call(&branch->insn)   ? CRASH_BAD_CALL
						      : CRASH_BAD_JUMP;
	if (crash->kind == CRASH_BAD_RETURN)
		candidate(inquest, BAD_RETURN_ADDRESS, no_operand(), target);
	else if (branch->insn.size && branch->insn.reg != NO_REGISTER)
		candidate_register(inquest, BAD_POINTER, branch->insn.reg);
	else if (branch->effect.from.kind == OPERAND_MEMORY)
		candidate(inquest, BAD_POINTER, branch->effect.from, target);
}

/* Without records, a call has left its return address, and a return the word that it took. A zero
 * on the stack is too common to show that. */
static void explain_bad_pc(struct inquest *inquest)
{
	const struct fault *fault = inquest->fault;
	const struct trail_run *run = &inquest->run;
	const struct executed a_return = { .insn.type = BRANCH_RET };
	const struct executed *last =
		run->reaches_end ? &run->insns.at[run->insns.count - 1] : NULL;
	struct executed call;
	uint64_t link;
	bool has_call = fault_link(fault, &link) && call_returning_to(&call, fault, link);

	inquest->before = 0;
	if (last && last->is_taken) {
		inquest->failed = *last;
		inquest->before = last->follows_gap ? 0 : run->insns.count - 1;
	} else if (has_call && may_have_branched(fault, &call)) {
		inquest->failed = call;
		inquest->crash->is_inferred = call.insn.reg == NO_REGISTER;
	} else if ((fault_pc(fault) || arch_native()->link != NO_REGISTER) &&
		   may_have_branched(fault, &a_return)) {
		inquest->failed = a_return;
	}
	blame_branch(inquest, fault_pc(fault));
	inquest->crash->refusal = fault->signal == SIGILL ? REFUSED_LANDING : REFUSED_NOTHING;
	if (inquest->crash->kind != CRASH_BAD_RETURN)
		stack_read(inquest->crash, fault, true);
}

static bool overflows_stack(const struct fault *fault, const struct operand *operand)
{
	const struct arch *arch = arch_native();
	uint64_t sp = fault_sp(fault);
	bool is_local = operand && (operand->reg == arch->stack_pointer ||
				    operand->reg == arch->frame_pointer);

	if (fault->signal != SIGSEGV || fault->code == SI_KERNEL || sp < NEAR)
		return false;
	if (fault->address < sp)
		return sp - fault->address <= BELOW_THE_STACK;
	return !stack_copy_has(&fault->stack, sp) &&
	       fault->address - sp < (is_local ? (uint64_t)INT32_MAX : NEAR);
}

/* The operand of the failed instruction that the fault is about, or NULL. */
static const struct operand *faulting_operand(const struct inquest *inquest, uint64_t *address)
{
	const struct effect *effect = &inquest->failed.effect;
	const struct operand *const operands[] = { &effect->to, &effect->from, &effect->left };
	const struct fault *fault = inquest->fault;

	for (size_t i = 0; effect->operation != OP_ADDRESS && i < ARRAY_SIZE(operands); i++)
		if (saved_address(arch_native(), operands[i], fault->saved, address) &&
		    (fault->code == SI_KERNEL
			     ? !is_canonical(*address)
			     : fault->address - *address < 2U * MAX(operands[i]->bytes, 8)))
			return operands[i];
	return NULL;
}

static void candidate_address(struct inquest *inquest, const struct operand *operand)
{
	const struct fault *fault = inquest->fault;
	uint64_t base = operand->reg == NO_REGISTER ? NEAR : fault_register(fault, operand->reg);
	int64_t index = operand->scale ? (int64_t)fault_register(fault, operand->index) : 0;

	/* With a scale of 1, either register may be the pointer. */
	if (operand->scale > 1 && base >= NEAR && (index > HUGE_INDEX || index < -HUGE_INDEX))
		candidate_register(inquest, BAD_INDEX, operand->index);
	else if (operand->reg != NO_REGISTER &&
		 (!operand->scale || (operand->scale > 1 && base < NEAR)))
		candidate_register(inquest, BAD_POINTER, operand->reg);
}

static enum crash_kind kind_of_access(const struct inquest *inquest, const struct operand *operand)
{
	const struct effect *effect = &inquest->failed.effect;
	enum memory_access access =
		inquest->fault->code == SI_KERNEL ? ACCESS_UNKNOWN : inquest->fault->access;

	if (access)
		return access == ACCESS_WRITE ? CRASH_BAD_STORE : CRASH_BAD_LOAD;
	if (!operand)
		return inquest->crash->has_address ? CRASH_BAD_ACCESS : CRASH_UNKNOWN;
	return operand == &effect->to && !effect_compares(effect) ? CRASH_BAD_STORE
								  : CRASH_BAD_LOAD;
}

/* Some CPUs refuse to branch to an address that cannot exist, and do not say which it was. */
static bool explain_refused_branch(struct inquest *inquest)
{
	const struct insn *insn = &inquest->failed.insn;
	uint64_t target = 0;

	if (insn->type == BRANCH_RET)
		fault_link(inquest->fault, &target);
	else if (insn->type != BRANCH_IND && insn->type != BRANCH_IND_CALL)
		return false;
	else if (insn->reg != NO_REGISTER)
		target = fault_register(inquest->fault, insn->reg);
	blame_branch(inquest, target);
	inquest->crash->has_address = target;
	return true;
}

static void explain_access(struct inquest *inquest)
{
	const struct fault *fault = inquest->fault;
	struct crash *crash = inquest->crash;
	uint64_t address;
	const struct operand *operand = faulting_operand(inquest, &address);

	if (fault->code != SI_KERNEL)
		set_address(crash, fault->address);
	else if (operand)
		set_address(crash, address);
	else if (explain_refused_branch(inquest))
		return;
	crash->kind = overflows_stack(fault, operand) ? CRASH_STACK_OVERFLOW
						      : kind_of_access(inquest, operand);
	if (operand && crash->kind != CRASH_STACK_OVERFLOW)
		candidate_address(inquest, operand);
}

static void explain_division(struct inquest *inquest)
{
	const struct operand *operand = &inquest->failed.effect.from;
	const struct fault *fault = inquest->fault;
	uint64_t divisor, address;

	inquest->crash->kind = CRASH_DIVISION;
	if (!saved_operand(arch_native(), operand, fault->saved, &divisor) &&
	    !(saved_address(arch_native(), operand, fault->saved, &address) &&
	      stack_copy_word(&fault->stack, address, &divisor)))
		return;
	divisor = bit_field(divisor, 0, operand->bytes * 8U);
	inquest->crash->kind = divisor ? CRASH_DIVISION_OVERFLOW : CRASH_DIVISION_BY_ZERO;
	candidate(inquest, BAD_DIVISOR, *operand, divisor);
}

/* An arm64 CPU that checks a pointer's signature at once does so in a branch, or before a return.
 */
static void explain_wrong_signature(struct inquest *inquest)
{
	struct crash *crash = inquest->crash;

	if (!explain_refused_branch(inquest)) {
		crash->kind = CRASH_BAD_RETURN;
		fault_link(inquest->fault, &crash->address);
	}
	crash->has_address = true;
	crash->address = arch_code_address(arch_native(), crash->address);
	crash->refusal = REFUSED_SIGNATURE;
}

static void explain_illegal_instruction(struct inquest *inquest)
{
	const struct fault *fault = inquest->fault;
	struct crash *crash = inquest->crash;
	bool traps = inquest->failed.insn.flags & INSN_TRAPS;

	if (!traps && fault->code == ILL_ILLOPN && arch_signs_pointers(arch_native())) {
		explain_wrong_signature(inquest);
		return;
	}
	crash->kind = traps ? CRASH_TRAP : CRASH_ILLEGAL_INSTRUCTION;
	set_address(crash, fault->address);
}

static void explain_instruction(struct inquest *inquest)
{
	const struct fault *fault = inquest->fault;
	struct crash *crash = inquest->crash;

	if (fault->signal == SIGILL)
		explain_illegal_instruction(inquest);
	else if (fault->signal == SIGTRAP)
		crash->kind = inquest->failed.insn.flags & INSN_TRAPS ? CRASH_TRAP : CRASH_UNKNOWN;
	else if (fault->signal != SIGFPE)
		explain_access(inquest);
	else if (fault->code == FPE_INTDIV)
		explain_division(inquest);
	else
		crash->kind = CRASH_FLOATING_POINT;
	if (fault->signal == SIGTRAP || fault->signal == SIGFPE)
		set_address(crash, crash->pc);
}

/* glibc's debug files prefer the aliases by which it calls itself. */
static const char *function_at(const struct site *site)
{
	const char *name = site->symbol ? site->symbol->name : NULL;

	return name && text_starts(name, "__GI_") ? name + strlen("__GI_") : name;
}

static enum crash_kind way_of_giving_up(const struct site *site)
{
	static const struct {
		const char *function;
		enum crash_kind kind;
	} ways[] = { { "raise", CRASH_RAISED },
		     { "gsignal", CRASH_RAISED },
		     { "abort", CRASH_ABORT },
		     { "__assert_fail", CRASH_ASSERTION },
		     { "__stack_chk_fail", CRASH_STACK_SMASHED },
		     { "__stack_chk_fail_local", CRASH_STACK_SMASHED },
		     { "__chk_fail", CRASH_BUFFER_OVERFLOW },
		     { "__cxa_throw", CRASH_EXCEPTION } };

	for (size_t i = 0; site->symbol && i < ARRAY_SIZE(ways); i++)
		if (text_equal(function_at(site), ways[i].function))
			return ways[i].kind;
	return CRASH_UNKNOWN;
}

/* The first frame from @first on that is the program's own, or NULL. */
static const struct crash_frame *note_own_frame(struct crash *crash, size_t first)
{
	while (first < crash->stack.count && is_runtime_code(crash->stack.at[first].at.site))
		first++;
	if (!first || first == crash->stack.count)
		return NULL;
	crash->library_function = function_at(crash->stack.at[first - 1].at.site);
	return &crash->stack.at[first];
}

/* The outermost of those functions says most. A static program has them among its own. */
static void explain_own_signal(struct inquest *inquest)
{
	struct crash *crash = inquest->crash;
	size_t past = 0;

	crash->kind = CRASH_RAISED;
	for (size_t i = 0; i < crash->stack.count; i++) {
		enum crash_kind kind = way_of_giving_up(crash->stack.at[i].at.site);

		crash->kind = kind ? kind : crash->kind;
		past = kind ? i + 1 : past;
	}

	const struct crash_frame *own = note_own_frame(crash, past);

	if (own)
		executed_read(&inquest->failed, inquest->fault, own->at.addr);
}

/* With BTI, a sound instruction is illegal if an indirect branch lands on it. */
static bool missed_landing_pad(const struct fault *fault)
{
	const struct arch *arch = arch_native();
	struct executed landed;

	return fault->signal == SIGILL && fault->code == ILL_ILLOPC &&
	       fault->saved[arch->saved.flags] & arch->saved.awaits_pad &&
	       executed_read(&landed, fault, fault_pc(fault)) &&
	       !(landed.insn.flags & INSN_TRAPS) && landed.effect.clobbers != UINT32_MAX;
}

/* arm64 gives SIGBUS for code at an address that is no multiple of 4. */
static bool is_nowhere(const struct fault *fault)
{
	uint64_t pc = fault_pc(fault);

	if (fault->signal == SIGBUS)
		return fault->code == BUS_ADRALN && fault->address == pc;
	if (fault->signal != SIGSEGV || fault->code <= 0)
		return missed_landing_pad(fault);
	return fault->code == SI_KERNEL ? !is_canonical(pc)
					: arch_code_address(arch_native(), fault->address) ==
						  arch_code_address(arch_native(), pc);
}

/* x86 reports a breakpoint instruction, which is one byte, at the next. */
static uint64_t failed_pc(const struct fault *fault)
{
	return fault_pc(fault) - (fault->signal == SIGTRAP && fault->code == SI_KERNEL);
}

static void explain_at_pc(struct inquest *inquest)
{
	const struct fault *fault = inquest->fault;
	struct crash *crash = inquest->crash;

	inquest->before = inquest->run.reaches_end ? inquest->run.insns.count : 0;
	executed_read(&inquest->failed, fault, crash->pc);
	stack_read(crash, fault, false);
	if (fault->code <= 0 && fault->is_own) {
		explain_own_signal(inquest);
		return;
	}

	const struct crash_frame *own = note_own_frame(crash, 0);

	if (own)
		crash->caller = own->at;
	if (fault->code <= 0)
		crash->kind = CRASH_SENT;
	else if (inquest->failed.at.site->image && inquest->failed.at.site->image->is_32_bit)
		set_address(crash, fault->address);
	else
		explain_instruction(inquest);
}

struct crash *crash_explain(const struct fault *fault)
{
	struct crash *crash = xcalloc(1, sizeof(*crash));
	struct inquest inquest = { crash, fault, .failed.effect = no_effect() };

	*crash = (struct crash){ fault->time_ns,
				 fault->pid,
				 fault->tid,
				 fault->sender,
				 .signal = fault->signal,
				 .code = fault->code,
				 .was_handled = fault->was_handled,
				 .exit_status = fault->exit_status,
				 .pc = failed_pc(fault),
				 .has_records = fault->has_records };
	memcpy(crash->comm, fault->comm, sizeof(crash->comm));
	trail_follow(&inquest.run, fault, fault->gave_up_at ? fault->gave_up_at : crash->pc,
		     is_nowhere(fault));
	if (is_nowhere(fault))
		explain_bad_pc(&inquest);
	else
		explain_at_pc(&inquest);
	crash->at = inquest.failed.at;
	if (inquest.failed.insn.size)
		code_insn_text(fault->machine, site_code(crash->at.site, crash->at.addr),
			       crash->instruction);
	checks_read(crash, fault, &inquest.run);
	crash->branches = inquest.run.branches;
	vec_free(&inquest.run.insns);
	return crash;
}

void crash_free(struct crash *crash)
{
	if (!crash)
		return;
	vec_for_each(place, &crash->checks)
		decision_site_free(place);
	vec_free(&crash->checks);
	vec_free(&crash->branches);
	vec_free(&crash->stack);
	free(crash);
}
