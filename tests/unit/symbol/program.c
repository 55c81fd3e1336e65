// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* This very process is the traced program, so the compiler knows the right answers. */
#include <dlfcn.h>
#include <fcntl.h>

#include "base/support.h"
#include "symbol/demangle.h"
#include "symbol/elf_file.h"
#include "symbol/lines.h"
#include "symbol/machine.h"

static struct machine *machine;

static void set_up(void)
{
	machine = machine_new(catalog_new());
}

TestSuite(program, .init = set_up);

static __attribute__((noinline)) uint64_t in_the_call(void)
{
	return (uintptr_t)__builtin_return_address(0) - 1;
}

static inline __attribute__((always_inline)) void inlined(volatile uint64_t *addr,
							  unsigned int *line)
{
	*addr = in_the_call(), *line = __LINE__;
}

static __attribute__((noinline, used)) void outer(volatile uint64_t *addr, unsigned int *lines)
{
	inlined(addr, &lines[0]), lines[1] = __LINE__;
}

static struct site *own_site(uint64_t addr)
{
	machine_follow_processes(machine);
	return machine_site(machine, (uint32_t)getpid(), addr);
}

Test(program, a_running_process_has_names_lines_and_inlined_functions)
{
	unsigned int lines[2];
	uint64_t addr;

	outer(&addr, lines);

	struct site *site = own_site(addr);
	const struct source_place *place = site_source(site);

	cr_assert(site->symbol && place);
	cr_expect_str_eq(site->symbol->name, "outer");
	cr_expect(strstr(place->file, __FILE__), "%s", place->file); /* clang's is absolute */
	cr_expect_eq(place->line, lines[0]);
	cr_assert_eq(place->inlined_count, 1);
	cr_expect_str_eq(place->inlined[0].function, "inlined");
	cr_expect_eq(place->inlined[0].line, lines[1]);
}

Test(program, a_library_is_named_by_its_dynamic_symbols)
{
	struct site *site = own_site((uintptr_t)dlsym(RTLD_DEFAULT, "qsort"));

	cr_assert(site->symbol);
	cr_expect_str_eq(site->symbol->name, "qsort");
}

static struct file_mapping recorded_mapping(uint64_t start)
{
	static char path[4096];

	cr_assert_gt(readlink("/proc/self/exe", path, sizeof(path) - 1), 0);
	return (struct file_mapping){ start, 1 << 30, 0, path,
				      .build_id = elf_build_id(open(path, O_RDONLY)) };
}

Test(program, a_recording_gets_our_files_names_only_for_the_same_build)
{
	uint64_t offset = own_site((uintptr_t)outer)->offset;
	struct file_mapping same = recorded_mapping(0x10000000),
			    moved = recorded_mapping(0x70000000), other = same, unknown = same;

	set_up();
	other.build_id.bytes[0] ^= 1;
	unknown.build_id = (struct build_id){ 0 };
	machine_map(machine, 1, &same);
	machine_map(machine, 2, &moved);
	machine_map(machine, 3, &other);
	machine_map(machine, 4, &unknown);
	cr_expect_str_eq(machine_site(machine, 1, same.start + offset)->symbol->name, "outer");
	cr_expect_eq(machine_site(machine, 2, moved.start + offset),
		     machine_site(machine, 1, same.start + offset));
	cr_expect_null(machine_site(machine, 3, same.start + offset)->symbol);
	cr_expect_null(machine_site(machine, 4, same.start + offset)->symbol);
}

Test(program, a_child_inherits_mappings_until_it_execs)
{
	struct file_mapping mapping = recorded_mapping(0x10000000);

	machine_map(machine, 1, &mapping);
	machine_fork(machine, 1, 2);
	cr_expect_eq(machine_edge(machine, 2, mapping.start, mapping.start)->from->kind, CODE_USER);
	machine_exec(machine, 2);
	cr_expect_eq(machine_edge(machine, 2, mapping.start, mapping.start)->from->kind,
		     CODE_UNKNOWN);
	cr_expect_eq(machine_site(machine, 1, mapping.start)->kind, CODE_USER);
}

/* The first is from the Itanium ABI's examples, the others from Rust's RFC 2603 and its older
 * scheme. */
Test(program, names_are_demangled)
{
	struct arena arena = { 0 };

	cr_expect_str_eq(demangle(&arena, "_ZN1N1fE"), "N::f");
	cr_expect_str_eq(demangle(&arena, "_RNvNtCs1234_7mycrate3foo3bar"), "mycrate::foo::bar");
	cr_expect_str_eq(demangle(&arena, "_ZN4core3fmt5write17h0123456789abcdefE"),
			 "core::fmt::write");
	cr_expect_str_eq(demangle(&arena, "_ZdlPv@plt"), "operator delete@plt");
	cr_expect_str_eq(demangle(&arena, "_Zq"), "_Zq");
	arena_free(&arena);
}
