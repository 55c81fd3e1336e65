// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "source/target/function_name.h"
#include "source/target/match.h"

#define EVERY_MECHANISM (~0U)

struct function_search {
	const struct spelling *spelling;
	size_t literal_length; /* of the pattern's start, which rules out most symbols cheaply */
	struct matches found;
};

static bool is_function(const struct kernel_symbol *symbol)
{
	return symbol->kind == CODE_KERNEL || symbol->kind == CODE_MODULE;
}

static void survey_symbol(void *context, const struct kernel_symbol *symbol)
{
	struct resolver *resolver = context;

	/* x86's JIT gained this function when it learnt to save the arguments on the stack. */
	if (symbol->name[0] == 's' && resolver->trampoline_words == 6 &&
	    text_starts(symbol->name, "save_args"))
		resolver->trampoline_words = 12;
	resolver->has_hooks |= symbol->name[0] == 'f' && text_equal(symbol->name, "ftrace_caller");
	if (symbol->name[0] != 'r')
		return;
	resolver->has_direct_calls |= text_starts(symbol->name, "register_ftrace_direct");
	resolver->has_kprobes |= text_equal(symbol->name, "register_kprobe");
	resolver->has_multi |= text_equal(symbol->name, KPROBE_MULTI_SYMBOL);
}

static void survey(struct resolver *resolver)
{
	if (resolver->has_surveyed)
		return;
	resolver->has_surveyed = true;
	resolver->trampoline_words = arch_native()->argument_count;
	machine_each_kernel_symbol(resolver->machine, survey_symbol, resolver);
}

static bool names_function(const struct function_search *search, const char *symbol)
{
	const char *pattern = search->spelling->name;
	char source_name[SPELLING_SIZE];

	if (symbol[0] != pattern[0] && search->literal_length)
		return false;
	if (strncmp(symbol, pattern, search->literal_length) != 0)
		return false;
	if (symbol_form(symbol) == FORM_FRAGMENT)
		return text_equal(symbol, pattern);
	if (pattern_matches(pattern, symbol))
		return true;
	snprintf(source_name, sizeof(source_name), "%.*s", (int)symbol_source_length(symbol),
		 symbol);
	return pattern_matches(pattern, source_name);
}

static bool names_syscall(const struct function_search *search, const char *symbol)
{
	const char *in_kernel = syscall_kernel_name(symbol);
	const char *public = in_kernel ? syscall_public_name(in_kernel) : NULL;
	const char *pattern = search->spelling->name;

	return public && (pattern_matches(pattern, public) || text_equal(pattern, in_kernel));
}

static void collect(void *context, const struct kernel_symbol *symbol)
{
	struct function_search *search = context;
	bool is_named = search->spelling->place == PLACE_SYSCALL
				? names_syscall(search, symbol->name)
				: names_function(search, symbol->name);

	if (is_named && is_function(symbol))
		vec_push(&search->found, (struct match){ .name = symbol->name,
							 .symbol = symbol->name,
							 .module = symbol->module,
							 .addr = symbol->addr,
							 .size = symbol->size });
}

static int by_name(const void *left, const void *right)
{
	const struct match *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : COMPARE(a->addr, b->addr);
}

static const char *module_of(const struct match *match)
{
	return match->module ? match->module : "kernel";
}

/* A part is entered from its function, so probing both would show one call twice. The dot sorts
 * before every letter, which puts a function just before its clones. */
static bool follows_its_function(const struct matches *found, const struct match *part)
{
	size_t length = symbol_source_length(part->symbol);

	for (const struct match *at = part; at-- > found->at;) {
		if (strncmp(at->symbol, part->symbol, length) != 0)
			break;
		if (!at->symbol[length] && text_equal(module_of(at), module_of(part)))
			return true;
	}
	return false;
}

/* A system call without arguments is an alias of its body, and BTF knows only the body. */
static struct prototype prototype_of(struct resolver *resolver, const struct match *match)
{
	struct prototype prototype = types_function(&resolver->types, match->module, match->symbol);
	const char *call = syscall_kernel_name(match->symbol);
	char body[SPELLING_SIZE];

	if (prototype.btf_id || !call || !match->addr)
		return prototype;
	snprintf(body, sizeof(body), "__do_sys_%s", call);
	if (machine_kernel_address(resolver->machine, body) != match->addr)
		return prototype;
	return types_function(&resolver->types, NULL, body);
}

static void check_prototype(struct resolver *resolver, struct match *match)
{
	if (match->is_shared) {
		match_rule_out(match, BY_TRAMPOLINE,
			       "several functions have this name, and BTF cannot tell them apart");
		return;
	}
	if (symbol_form(match->symbol) != FORM_PLAIN) {
		match_rule_out(
			match, BY_TRAMPOLINE,
			"it is a clone made by the compiler, whose arguments BTF does not describe");
		return;
	}

	struct prototype prototype = prototype_of(resolver, match);

	match->btf_id = prototype.btf_id;
	match->result = prototype.result;
	if (!prototype.btf_id)
		match_rule_out(match, BY_TRAMPOLINE, "the kernel has no BTF for it");
	else if (!prototype.suits_trampoline ||
		 prototype.argument_words > resolver->trampoline_words)
		match_rule_out(match, BY_TRAMPOLINE,
			       "a BPF trampoline cannot pass on its arguments or its result");
}

static void note_traceable(void *context, const struct kernel_symbol *symbol)
{
	struct resolver *resolver = context;

	if (symbol->addr && names_get(&resolver->tracefs.traceable, symbol->name))
		map_put(&resolver->traceable_addresses, symbol->addr, 0, resolver);
}

static bool is_notrace(struct resolver *resolver, const struct match *match)
{
	const struct names *traceable = tracefs_traceable(&resolver->tracefs);

	if (!traceable || names_get(traceable, match->symbol))
		return false;
	/* ftrace lists a function under only one of its names. */
	if (!match->addr)
		return !syscall_kernel_name(match->symbol);
	if (!resolver->traceable_addresses.count)
		machine_each_kernel_symbol(resolver->machine, note_traceable, resolver);
	return !map_get(&resolver->traceable_addresses, match->addr, 0);
}

static void check_blacklist(struct resolver *resolver, struct match *match)
{
	if (tracefs_is_blacklisted(&resolver->tracefs, match->symbol))
		match_rule_out(match, BY_KPROBE | BY_MULTI | BY_BREAKPOINT,
			       "it is on the kernel's kprobe blacklist");
}

void match_check_lists(struct resolver *resolver, struct match *match)
{
	check_blacklist(resolver, match);
	if (is_notrace(resolver, match))
		match_rule_out(
			match, ~BY_BREAKPOINT,
			"the kernel was built with no tracing hook in it (notrace), or freed it after boot");
}

static void check(struct resolver *resolver, struct match *match, bool is_glob)
{
	if (symbol_form(match->symbol) == FORM_FRAGMENT)
		match_rule_out(match, EVERY_MECHANISM,
			       "it is a piece of code, not the start of a function");
	if (function_never_returns(match->symbol))
		match_rule_out(match, AT_EXIT, "it never returns");
	if (resolver->has_hooks && !resolver->has_direct_calls)
		match_rule_out(
			match, BY_TRAMPOLINE,
			"this kernel was built without CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS, which came to arm64 in Linux 6.4");
	if (!resolver->has_multi)
		match_rule_out(match, BY_MULTI, "this kernel was built without CONFIG_FPROBE");
	if (!resolver->has_kprobes)
		match_rule_out(match, BY_KPROBE | BY_BREAKPOINT,
			       "this kernel was built without CONFIG_KPROBES");
	if (!match->addr)
		match_rule_out(match, BY_BREAKPOINT, "its address is hidden");
	match_check_breakpoints(match);
	check_prototype(resolver, match);
	if (match->is_shared && !match->addr)
		match_rule_out(match, EVERY_MECHANISM,
			       "several functions have this name, and their addresses are hidden");
	if (is_glob)
		match_check_lists(resolver, match);
	else if (match->mechanisms && !(match->mechanisms & BY_TRAMPOLINE))
		check_blacklist(resolver, match);
}

static const char *syscall_target(struct resolver *resolver, const char *symbol)
{
	char name[SPELLING_SIZE];

	snprintf(name, sizeof(name), "syscall:%s",
		 syscall_public_name(syscall_kernel_name(symbol)));
	return arena_strdup(&resolver->strings, name);
}

void match_functions(struct resolver *resolver, const struct spelling *spelling,
		     unsigned int wanted, struct matches *matches)
{
	struct function_search search = { spelling, strcspn(spelling->name, "*?["), { 0 } };
	struct matches *found = &search.found;

	survey(resolver);
	machine_each_kernel_symbol(resolver->machine, collect, &search);
	if (spelling->place == PLACE_SYSCALL) {
		vec_for_each(match, found)
			match->name = syscall_target(resolver, match->symbol);
	}
	vec_sort(found, by_name);
	for (size_t i = 1; i < found->count; i++)
		if (text_equal(found->at[i - 1].symbol, found->at[i].symbol))
			found->at[i - 1].is_shared = found->at[i].is_shared = true;
	vec_for_each(match, found) {
		if (!pattern_matches(spelling->module, module_of(match)) ||
		    (symbol_form(match->symbol) == FORM_PART && follows_its_function(found, match)))
			continue;
		match->mechanisms = wanted;
		check(resolver, match, spelling->is_glob);
		vec_push(matches, *match);
	}
	vec_free(found);
}
