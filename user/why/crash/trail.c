// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/crash/trail.h"

#include "symbol/image.h"
#include "why/crash/thread.h"

enum {
	LONGEST_RUN = 16 * 1024,
	LONGEST_BINDER = 1024,
	STUB_SIZE = 16,
};

struct trail_reader {
	struct trail_run *run;
	const struct fault *fault;
	uint64_t at; /* where the thread went on; 0 if that is not known */
	bool is_doubtful; /* the entry that says so may be a leftover */
	bool lacks_branches, lacks_insns; /* since the last that were added */
};

bool executed_read(struct executed *out, const struct fault *fault, uint64_t addr)
{
	uint8_t bytes[LONGEST_INSN];

	*out = (struct executed){ fault_place(fault, addr), .effect = no_effect() };

	const struct site *site = out->at.site;
	size_t size = site->kind == CODE_USER
			      ? machine_read_code(fault->machine, site_code(site, addr), bytes,
						  sizeof(bytes))
			      : 0;

	if (!size || !insn_decode(site->image->arch, bytes, size, addr, &out->insn))
		return false;
	effect_decode(arch_get(site->image->arch), bytes, size, addr, &out->effect);
	return true;
}

static void add_insn(struct trail_reader *reader, struct executed insn)
{
	insn.branches = reader->run->branches.count;
	insn.follows_gap = reader->lacks_insns;
	reader->lacks_insns = false;
	vec_push(&reader->run->insns, insn);
}

/* Adds the instructions that run straight on, as far as @end at most. Returns where they stop. */
static uint64_t run_on(struct trail_reader *reader, uint64_t end)
{
	uint64_t at = reader->at;
	struct executed insn;

	for (; at < end && executed_read(&insn, reader->fault, at) &&
	       (insn_falls_through(&insn.insn) || insn.insn.type == BRANCH_SYSCALL);
	     at += insn.insn.size)
		add_insn(reader, insn);
	return at;
}

/* Returns false, with a gap noted, unless the code can have run straight to @end. */
static bool run_to(struct trail_reader *reader, uint64_t end)
{
	struct trail_run *run = reader->run;
	size_t before = run->insns.count;
	bool is_near = reader->at && end - reader->at < LONGEST_RUN;
	struct executed first;

	if (is_near && run_on(reader, end) == end)
		return true;
	run->insns.count = before;
	reader->lacks_insns = true;
	if (is_near && !executed_read(&first, reader->fault, reader->at))
		return true; /* generated code, of which only the addresses are known */
	reader->lacks_branches = true;
	if (reader->is_doubtful)
		run->branches.count = run->insns.count = 0;
	return false;
}

static void add_branch(struct trail_reader *reader, struct branch branch)
{
	struct trail_run *run = reader->run;
	struct executed insn;

	branch.flags &= (uint16_t)~BRANCH_AFTER_GAP;
	if (reader->lacks_branches && run->branches.count)
		branch.flags |= BRANCH_AFTER_GAP;
	reader->lacks_branches = false;
	if (executed_read(&insn, reader->fault, branch.from) && !branch.type)
		branch.type = insn.insn.type;
	vec_push(&run->branches, branch);
	insn.is_taken = true;
	if (insn.insn.size)
		add_insn(reader, insn);
	else
		reader->lacks_insns = true;
}

/* A return from the kernel is no branch of the program, but shows where that went on. */
static void take_entry(struct trail_reader *reader, const struct branch *entry)
{
	bool resumes = is_kernel_address(entry->from);

	if (entry->flags & BRANCH_AFTER_GAP)
		reader->at = 0;
	run_to(reader, resumes ? entry->to : entry->from);
	if (!resumes)
		add_branch(reader, *entry);
	reader->at = entry->to;
	reader->is_doubtful = entry->flags & BRANCH_UNVERIFIED;
}

static bool is_true_entry(const struct fault *fault, const struct branch *entry)
{
	return entry->from && entry->speculation != SPECULATION_WRONG_PATH &&
	       (!is_kernel_address(entry->to) || entry->to == fault_pc(fault));
}

/* The jump by which the dynamic linker, entered at @binding, went on to the function; or NULL. */
static const struct trail_branch *end_of_binding(const struct fault *fault,
						 const struct trail_branch *binding)
{
	struct executed insn;

	for (const struct trail_branch *entry = binding + 1;
	     entry < fault->trail + fault->trail_count && !entry->binds; entry++)
		if (entry->branch.from - binding->branch.to < LONGEST_BINDER &&
		    executed_read(&insn, fault, entry->branch.from) && insn.insn.type == BRANCH_IND)
			return entry;
	return NULL;
}

/* A stub's first call goes through the PLT's head and the dynamic linker. It becomes the one jump
 * that later calls make. */
static void gather_entries(struct branch_buffer *entries, const struct fault *fault)
{
	for (const struct trail_branch *entry = fault->trail;
	     entry < fault->trail + fault->trail_count; entry++) {
		const struct trail_branch *end = entry->binds ? end_of_binding(fault, entry) : NULL;
		struct branch *to_head =
			entries->count > 1 ? &entries->at[entries->count - 1] : NULL;

		if (end && to_head && entry->branch.from - to_head->to < STUB_SIZE &&
		    to_head->from - to_head[-1].to < STUB_SIZE) {
			entries->count--;
			to_head[-1].to = end->branch.to;
			entry = end;
		} else if (is_true_entry(fault, &entry->branch)) {
			vec_push(entries, entry->branch);
		}
	}
}

bool may_have_branched(const struct fault *fault, const struct executed *branch)
{
	const struct insn *insn = &branch->insn;
	const struct arch *arch = arch_native();
	uint64_t pc = arch_code_address(arch, fault_pc(fault)), word;

	if (insn->type == BRANCH_RET)
		return (arch->link == NO_REGISTER
				? stack_copy_word(&fault->stack, fault_sp(fault) - sizeof(word),
						  &word)
				: fault_link(fault, &word)) &&
		       word == pc;
	if (insn->reg != NO_REGISTER &&
	    arch_code_address(arch, fault_register(fault, insn->reg)) != pc)
		return false;
	if (insn->type == BRANCH_IND_CALL)
		return fault_link(fault, &word) && word == branch->at.addr + insn->size;
	return insn->type == BRANCH_IND;
}

/* Where Linux filters the entries itself, it takes one that ends at 0 for an empty slot. */
static void add_dropped_branch(struct trail_reader *reader, uint64_t end)
{
	size_t before = reader->run->insns.count;
	uint64_t from = run_on(reader, reader->at + LONGEST_RUN);
	struct executed branch;

	if (executed_read(&branch, reader->fault, from) &&
	    may_have_branched(reader->fault, &branch)) {
		add_branch(reader, (struct branch){ from, end, .entries = 1 });
		reader->at = end;
	} else {
		reader->run->insns.count = before;
	}
}

void trail_follow(struct trail_run *run, const struct fault *fault, uint64_t end, bool is_nowhere)
{
	struct trail_reader reader = { run, fault, .lacks_insns = true };
	struct branch_buffer entries = { 0 };

	*run = (struct trail_run){ 0 };
	gather_entries(&entries, fault);
	vec_for_each(entry, &entries)
		take_entry(&reader, entry);
	if (is_nowhere && entries.count && reader.at != end)
		add_dropped_branch(&reader, end);
	/* Records that end elsewhere were stopped some time ago, or are another task's. */
	if (reader.at != end && !run_to(&reader, end))
		run->branches.count = run->insns.count = 0;
	run->reaches_end = run->insns.count && !reader.lacks_insns;
	vec_for_each(branch, &run->branches)
		branch->edge = machine_edge(fault->machine, fault->pid, branch->from, branch->to);
	vec_free(&entries);
}
