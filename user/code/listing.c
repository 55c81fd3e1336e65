// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "code/listing.h"

#include <stdio.h>
#include <string.h>

#include "arch/hook.h"
#include "arch/thunk.h"
#include "symbol/image.h"
#include "symbol/role.h"

enum {
	LONGEST_PADDING = 64
};

static enum arch_id arch_at(const struct machine *machine, struct code_address at)
{
	return at.image && at.image->is_32_bit ? at.image->arch : machine_arch(machine);
}

void code_insn_text(struct machine *machine, struct code_address at, char text[INSN_TEXT_SIZE])
{
	uint8_t bytes[LONGEST_INSN];
	size_t size = machine_read_code(machine, at, bytes, sizeof(bytes));

	if (!size || !insn_text(arch_at(machine, at), bytes, size, at.addr, text))
		snprintf(text, INSN_TEXT_SIZE, "(bad)");
}

bool code_insn_at(struct machine *machine, struct code_address at, struct insn *insn)
{
	uint8_t bytes[LONGEST_INSN];
	size_t size = machine_read_code(machine, at, bytes, sizeof(bytes));

	return size && insn_decode(arch_at(machine, at), bytes, size, at.addr, insn);
}

static int compare_address(const void *addr, const void *listed)
{
	return COMPARE(*(const uint64_t *)addr, ((const struct listed_insn *)listed)->addr);
}

static bool is_real_insn(const struct insn_list *listing, uint64_t addr)
{
	const struct listed_insn *found =
		bsearch(&addr, listing->at, listing->count, sizeof(*found), compare_address);

	return found && !(found->insn.flags & INSN_BREAKPOINT);
}

/* int3 is also filler, but only where control never arrives. After a call it may be either, since
 * some calls do not return; filler then goes on to the end. */
static bool is_probe_breakpoint(const struct insn_list *listing, size_t index)
{
	if (!(listing->at[index].insn.flags & INSN_BREAKPOINT))
		return false;
	if (!index)
		return true;

	const struct listed_insn *before = &listing->at[index - 1];

	/* A retpoline that was patched into a plain jump leaves nops between two of them. */
	while (before > listing->at && before->insn.flags & INSN_NOP)
		before--;
	if (!insn_falls_through(&before->insn) && !insn_is_call(&before->insn))
		return false;
	while (index < listing->count && listing->at[index].insn.flags & INSN_BREAKPOINT)
		index++;
	return index < listing->count;
}

/* An optimised kprobe is a jump to a buffer that the kernel wrote. */
static bool is_probe_jump(struct machine *machine, const struct insn *insn)
{
	return insn->type == BRANCH_UNCOND && is_kernel_address(insn->target) &&
	       machine_code_kind(machine, insn->target) == CODE_TRAMPOLINE;
}

const struct listed_insn *code_hook(struct machine *machine, const struct insn_list *listing)
{
	size_t index;

	if (!hook_find(code_arch(machine), listing->at, listing->count, &index))
		return NULL;

	const struct insn *insn = &listing->at[index].insn;
	enum role role = insn->flags & INSN_HAS_TARGET && is_kernel_address(insn->target)
				 ? site_role(machine_site(machine, 0, insn->target))
				 : ROLE_PLAIN;

	return insn->flags & INSN_NOP || role == ROLE_TRAMPOLINE ? &listing->at[index] : NULL;
}

/* Since Linux 6.19 a function jumps to an fexit trampoline, which calls the rest of it. To the
 * function that is no different from a call that returns. */
static void take_hook_for_call(struct machine *machine, struct insn_list *listing)
{
	const struct listed_insn *hook = code_hook(machine, listing);

	if (hook && hook->insn.type == BRANCH_UNCOND)
		listing->at[hook - listing->at].insn.type = BRANCH_CALL;
}

/* A kprobe on an arm64 function covers one word. Before the tracing hook, that word is a landing
 * pad or the hook's own first half, and does nothing that the function depends on. */
static void see_through_entry_probe(struct machine *machine, struct insn_list *listing)
{
	if (!code_arch(machine)->insn_size || listing->count < 2 ||
	    !is_kernel_address(listing->at->addr) || !(listing->at->insn.flags & INSN_BREAKPOINT))
		return;

	uint8_t flags = listing->at->insn.flags;

	listing->at->insn.flags =
		listing->at[1].insn.flags & INSN_SAVES_LINK ? INSN_LANDING_PAD : INSN_SAVES_LINK;
	if (!code_hook(machine, listing))
		listing->at->insn.flags = flags;
}

static bool is_in_step(struct machine *machine, const struct insn_list *listing, uint64_t start,
		       uint64_t size)
{
	for (size_t i = 0; i < listing->count; i++) {
		const struct insn *insn = &listing->at[i].insn;

		if (is_kernel_address(start) && is_probe_breakpoint(listing, i))
			return false;
		if (!(insn->flags & INSN_HAS_TARGET))
			continue;
		if (insn->target - start < size ? !is_real_insn(listing, insn->target)
						: is_probe_jump(machine, insn))
			return false;
	}
	return true;
}

bool insn_is_cfi_check(const struct insn *insn, uint64_t addr)
{
	return insn->type == BRANCH_COND && is_kernel_address(addr) && insn_goes_to(insn, addr - 1);
}

static uint64_t without_hook_data(struct machine *machine, struct code_address start, uint64_t size)
{
	uint8_t last[LARGEST_HOOK_DATA];

	if (size > sizeof(last) && is_kernel_address(start.addr) &&
	    machine_read_code(machine, code_plus(start, size - sizeof(last)), last, sizeof(last)) ==
		    sizeof(last))
		return size - hook_data_size(code_arch(machine), last);
	return size;
}

static void see_through_veneer(struct machine *machine, struct code_address at, struct insn *insn)
{
	uint8_t bytes[LONGEST_VENEER];
	struct code_address there = code_plus(at, insn->target - at.addr);
	uint64_t target = veneer_target(code_arch(machine), bytes,
					machine_read_code(machine, there, bytes, sizeof(bytes)),
					insn->target);

	if (target)
		insn->target = target;
}

/* A module's section is filled up with zeros, which its last function then seems to hold. */
static bool is_padding(struct machine *machine, const struct insn_list *listing,
		       struct code_address at, uint64_t size)
{
	static const uint8_t zeros[LONGEST_PADDING];
	uint8_t bytes[LONGEST_PADDING];

	return size <= sizeof(bytes) && listing->count &&
	       !insn_falls_through(&listing->at[listing->count - 1].insn) &&
	       machine_read_code(machine, at, bytes, size) == size && !memcmp(bytes, zeros, size);
}

bool code_list(struct machine *machine, struct code_address start, uint64_t size,
	       struct insn_list *listing)
{
	bool has_veneers = start.image && start.image->kind == CODE_MODULE;
	uint64_t done = 0;

	size = without_hook_data(machine, start, size);
	while (done < size) {
		struct listed_insn listed = { .addr = start.addr + done };

		if (is_padding(machine, listing, code_plus(start, done), size - done)) {
			size = done;
			break;
		}
		if (!code_insn_at(machine, code_plus(start, done), &listed.insn))
			return false;
		if (insn_is_cfi_check(&listed.insn, listed.addr))
			listed.insn = (struct insn){ .size = listed.insn.size, .reg = NO_REGISTER };
		if (has_veneers && listed.insn.flags & INSN_HAS_TARGET &&
		    listed.insn.type != BRANCH_COND)
			see_through_veneer(machine, code_plus(start, done), &listed.insn);
		vec_push(listing, listed);
		done += listed.insn.size;
	}
	see_through_entry_probe(machine, listing);
	take_hook_for_call(machine, listing);
	/* Instructions of one size cannot get out of step. */
	return done == size &&
	       (code_arch(machine)->insn_size || is_in_step(machine, listing, start.addr, size));
}
