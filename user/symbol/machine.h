// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What is known of the machine that samples came from: which code lay at which address. */
#ifndef BRANCHSNOOP_SYMBOL_MACHINE_H
#define BRANCHSNOOP_SYMBOL_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "model/arch.h"
#include "model/mapping.h"
#include "model/sample.h"
#include "symbol/search.h"
#include "symbol/site.h"

/* The images, sites and edges of a run. Several machines may share one. */
struct catalog;

struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog); /* after its machines; accepts NULL */

/* Its strings must outlive the catalog. */
void catalog_set_search(struct catalog *catalog, struct symbol_search search);

/* Has the source lines of installed software kept for the next run of this boot. */
void catalog_keep_lines(struct catalog *catalog);

/* From now on, places at one offset in functions of one name are one site, in whichever build. */
void catalog_merge_builds(struct catalog *catalog);
void catalog_separate_builds(struct catalog *catalog); /* undoes that, for places yet to come */

/* Copies that last as long as the catalog. There is one target for each name and mechanism, so that
 * the rows of several files merge; it has the addresses that were given last. */
const char *catalog_text(struct catalog *catalog, const char *text);
const struct target *catalog_target(struct catalog *catalog, const struct target *target);

/* How many distinct addresses had no symbol. */
uint64_t catalog_unresolved(const struct catalog *catalog);

/* Forgets all sites and edges once they take more than a few megabytes. For callers that keep
 * none between samples, so that a long run needs no more memory than a short one. */
void catalog_trim(struct catalog *catalog);

/* Changes each time that sites and edges are forgotten, or a site gains its name. */
uint64_t catalog_revision(const struct catalog *catalog);

struct machine *machine_new(struct catalog *catalog);
void machine_free(struct machine *machine); /* accepts NULL */

struct catalog *machine_catalog(const struct machine *machine);

/* Until it is set: that of the first program whose code is read, or else of this build. */
enum arch_id machine_arch(const struct machine *machine);
void machine_set_arch(struct machine *machine, enum arch_id arch);

/* Until it is set, an address at which none of its instructions can start makes it @other. */
void machine_guess_arch(struct machine *machine, const struct branch *branches, size_t count,
			enum arch_id other);

/* Reads the kernel's, modules' and BPF programs' symbols from a file like /proc/kallsyms. */
int machine_load_kallsyms(struct machine *machine, const char *path, struct error *error);

/* Loads the running kernel's symbols, and from then on notices code that it loads later. With
 * --kallsyms it loads that file instead. */
int machine_follow_kernel(struct machine *machine, struct error *error);

struct kernel_files {
	const char *kallsyms, *modules; /* as in /proc; the strings must outlive the machine */
	uint64_t interval_ns; /* the least time between two looks at either; 0 for no limit */
	bool is_cached; /* they are those of /proc */
};

/* machine_follow_kernel() with other files. */
int machine_follow_files(struct machine *machine, struct kernel_files files, struct error *error);

/* Names a BPF program or trampoline, as a KSYMBOL record announces it. */
void machine_add_generated_code(struct machine *machine, const char *name, uint64_t addr,
				uint64_t size);

/* Reads kallsyms again, for the modules, BPF programs and trampolines that came or went. */
void machine_refresh_kernel(struct machine *machine);

/* True if modules came or went since then. */
bool machine_modules_have_changed(const struct machine *machine);

/* Has that checked before the next address outside the kernel proper is named. */
void machine_doubt_modules(struct machine *machine);

/* True if kallsyms gave names but only zeros for addresses. */
bool machine_addresses_hidden(const struct machine *machine);

struct kernel_symbol {
	const char *name;
	const char *module; /* NULL in the kernel proper */
	uint64_t addr, size; /* 0 if hidden */
	enum code_kind kind;
};

/* Calls @visit for every function symbol of the kernel and its modules. The strings last as long
 * as the catalog. */
void machine_each_kernel_symbol(const struct machine *machine,
				void (*visit)(void *context, const struct kernel_symbol *symbol),
				void *context);

/* The address of the kernel's function or variable @name; 0 if absent or hidden. */
uint64_t machine_kernel_address(const struct machine *machine, const char *name);

/* The module that has it; NULL for the kernel proper, or if absent. */
const char *machine_module_with(const struct machine *machine, const char *name);

/* How far it is from @addr to the next variable; 0 if that is not known. */
uint64_t machine_variable_room(const struct machine *machine, uint64_t addr);

/* The kernel's variable at or just below @addr, by address, with the room up to the next. */
bool machine_variable_at(const struct machine *machine, uint64_t addr, struct symbol *variable);

/* The kernel's image if @module is NULL, else that module's; NULL if there is none. */
struct image *machine_kernel_image(const struct machine *machine, const char *module,
				   uint64_t *base);

/* From now on, what was not told of a process is looked up in /proc. */
void machine_follow_processes(struct machine *machine);

/* What processes do, in the order in which they did it. */
void machine_map(struct machine *machine, uint32_t pid, const struct file_mapping *mapping);
void machine_fork(struct machine *machine, uint32_t parent, uint32_t child);
void machine_exec(struct machine *machine, uint32_t pid);
void machine_exit(struct machine *machine, uint32_t pid);

/* For a thread or child that a file does not introduce: @lender's mappings fill in for its own. */
void machine_lend_mappings(struct machine *machine, uint32_t lender, uint32_t borrower);
uint32_t machine_lender(const struct machine *machine, uint32_t borrower); /* 0 if it has none */

/* What a recording says. @anchor is the symbol whose address is @mapping's offset; @release may be
 * NULL. After machine_expect_symbols(), the recording brings the kernel's symbols itself. */
void machine_expect_symbols(struct machine *machine);
void machine_map_kernel(struct machine *machine, const struct file_mapping *mapping,
			const char *anchor, const char *release);
void machine_map_module(struct machine *machine, const struct file_mapping *mapping,
			const char *name, const char *release);
void machine_add_symbol(struct machine *machine, uint32_t pid, const char *name, uint64_t addr,
			uint64_t size);
void machine_add_code(struct machine *machine, uint32_t pid, uint64_t addr, const void *bytes,
		      size_t size);

/* What the user says: --kallsyms and --vmlinux, and then each --binary, which are the same for all
 * machines of a catalog. @kallsyms, which may be NULL, is a copy that came with the recording. */
int machine_load_named_kernel(struct machine *machine, const char *kallsyms, struct error *error);
int machine_load_binaries(struct machine *machine, const char *const *spellings, size_t count,
			  struct error *error);

/* The site of @addr if it is in a build whose id starts with @prefix, or NULL. */
struct site *machine_site_in_build(struct machine *machine, uint32_t pid,
				   const struct build_id *prefix, uint64_t addr);

/* The extent and offset of the mapping that holds @addr. False if there is none. */
bool machine_mapping_at(struct machine *machine, uint32_t pid, uint64_t addr,
			struct file_mapping *out);

/* For when some of that news was lost. */
void machine_forget_processes(struct machine *machine);

/* Never NULL. @pid matters only for user addresses. */
struct site *machine_site(struct machine *machine, uint32_t pid, uint64_t addr);
struct edge *machine_edge(struct machine *machine, uint32_t pid, uint64_t from, uint64_t to);

struct edge *machine_join(struct machine *machine, struct site *from, struct site *to);

/* What lies at the kernel address @addr, without making a site of it. */
enum code_kind machine_code_kind(struct machine *machine, uint64_t addr);

/* Room for what was worked out about two sites, or about @a if @b is NULL. It starts zeroed and
 * lasts as long as they do. machine_note() returns NULL until it is added. */
void *machine_add_note(struct machine *machine, const struct site *a, const struct site *b,
		       size_t size);
void *machine_note(const struct machine *machine, const struct site *a, const struct site *b);

/* Sets the edge of each of @sample's branches, and the site of each frame. */
void machine_locate(struct sample *sample);

/* Sets the edges and the types, if every branch of @sample is one ordinary entry that was
 * classified before and has no end in a thunk. Otherwise it returns false, with the types as they
 * were. */
bool machine_recognise(struct sample *sample);

/* Copies @size bytes of code at @addr, or returns false. */
typedef bool code_reader_fn(void *context, uint64_t addr, void *bytes, size_t size);

/* Says how to read the kernel's text as it runs, with all its patches. NULL: there is no way. */
void machine_set_kernel_reader(struct machine *machine, code_reader_fn *read, void *context);
bool machine_read_kernel(const struct machine *machine, uint64_t addr, void *bytes, size_t size);

/* Copies up to @size bytes of the code at @at, and returns how many there were. A running kernel's
 * stay as they were first read, so a probe that is placed later does not show. */
size_t machine_read_code(struct machine *machine, struct code_address at, void *bytes, size_t size);

/* True if that code comes from a vmlinux, and so is not as the kernel patched it when it ran. */
bool machine_lacks_patches(struct machine *machine, struct code_address at);

#endif
