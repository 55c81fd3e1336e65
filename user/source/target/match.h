// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Finds what a spelling names, and what stands in the way of probing it. For this folder only. */
#ifndef BRANCHSNOOP_SOURCE_TARGET_MATCH_H
#define BRANCHSNOOP_SOURCE_TARGET_MATCH_H

#include <stdbool.h>
#include <stdint.h>

#include "arch/arch.h"
#include "base/arena.h"
#include "base/bits.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "source/target/spelling.h"
#include "source/target/tracefs.h"
#include "symbol/machine.h"
#include "symbol/type/btf.h"

#define BY_TRAMPOLINE (BIT(VIA_FENTRY) | BIT(VIA_FEXIT))
#define BY_MULTI (BIT(VIA_KPROBE_MULTI) | BIT(VIA_KRETPROBE_MULTI))
#define BY_KPROBE (BIT(VIA_KPROBE) | BIT(VIA_KRETPROBE))
#define AT_EXIT                                                                   \
	(BIT(VIA_RETURN_BREAKPOINT) | BIT(VIA_FEXIT) | BIT(VIA_KRETPROBE_MULTI) | \
	 BIT(VIA_KRETPROBE))
#define BY_BTF (BY_TRAMPOLINE | BIT(VIA_TP_BTF))

struct resolver {
	struct machine *machine;
	struct arena strings;
	struct kernel_types types;
	struct tracefs tracefs;
	struct map traceable_addresses;
	struct map probe_path;
	bool knows_probe_path;
	bool prefers_exits;
	bool has_surveyed, has_kprobes, has_multi;
	bool has_hooks, has_direct_calls; /* ftrace's, by which a hook reaches a trampoline */
	unsigned int trampoline_words; /* how many words of arguments a trampoline saves */
};

struct match {
	const char *name; /* as a target, without %return */
	const char *symbol;
	const char *module; /* NULL in the kernel proper */
	const char *category; /* a tracepoint's, if tracefs lists it */
	uint64_t addr, size;
	uint64_t offset; /* an instruction's from @addr, or a user function's in the file @path */
	const char *path;
	bool is_shared;
	uint32_t btf_id;
	uint64_t syscall_metadata; /* for an event of syscalls:, where the kernel describes the call
				    */
	struct value_type result;
	unsigned int mechanisms; /* those that may work */
	const char *obstacle; /* what ruled out the last of the wanted ones */
};

struct matches {
	struct match *at;
	size_t count, room;
};

/* Takes @mechanisms from @match, because of @obstacle. */
static inline void match_rule_out(struct match *match, unsigned int mechanisms,
				  const char *obstacle)
{
	if (match->mechanisms & mechanisms)
		match->obstacle = obstacle;
	match->mechanisms &= ~mechanisms;
}

/* Each appends matches in order of name, and leaves them those of @wanted that may work. */
void match_functions(struct resolver *resolver, const struct spelling *spelling,
		     unsigned int wanted, struct matches *matches);
void match_tracepoints(struct resolver *resolver, const struct spelling *spelling,
		       unsigned int wanted, struct matches *matches);

/* Each appends matches too, but fails rather than find none. match_offset() leaves it to the caller
 * to explain a function that does not exist. */
int match_offset(struct resolver *resolver, const struct spelling *spelling,
		 struct matches *matches, struct error *error);
int match_line(struct resolver *resolver, const struct spelling *spelling, struct matches *matches,
	       struct error *error);
int match_variable(struct resolver *resolver, const struct spelling *spelling,
		   struct matches *matches, struct error *error);
int match_user_function(struct resolver *resolver, const struct spelling *spelling,
			struct matches *matches, struct error *error);

/* Appends the copies of a line, or of an inlined function. False if there is no DWARF. */
bool match_by_dwarf(struct resolver *resolver, const struct spelling *spelling,
		    struct matches *matches);

/* Checks a function against the kernel's slow lists, which match_functions() reads only for globs.
 */
void match_check_lists(struct resolver *resolver, struct match *match);

/* Takes away the breakpoints where this architecture's do not suit us. */
static inline void match_check_breakpoints(struct match *match)
{
	if (!PROBES_BY_BREAKPOINT)
		match_rule_out(match, BY_BREAKPOINT, "a target takes a breakpoint only on x86-64");
}

/* Says why @spelling matches nothing, and what is near. Returns -1. */
int explain_no_match(struct resolver *resolver, const struct spelling *spelling,
		     struct error *error);

#endif
