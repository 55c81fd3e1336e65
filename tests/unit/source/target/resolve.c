// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An invented kernel, whose names no real BTF or kprobe blacklist has. */
#include "source/target/resolve.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bits.h"
#include "source/target/match.h"

#ifdef __aarch64__
#define SYS "__arm64_sys_"
#else
#define SYS "__x64_sys_"
#endif

static const char *const symbols[] = {
	"_stext",	   "register_kprobe",  "toy_read",
	"toy_read.cold",   "toy_read.part.0",  "toy_read.constprop.0",
	"__pfx_toy_read",  "toy_split.part.0", "toy_lean.isra.0",
	"toy_twin",	   "toy_twin",	       "do_exit",
	"migrate_disable", "migrate_toy",      (SYS "uname"),
	(SYS "newuname"),  "_etext",
};

struct toy {
	struct catalog *catalog;
	struct machine *machine;
	struct resolver *resolver;
	struct probe_points points;
	struct error error;
};

static struct toy toy_open(bool hidden)
{
	struct toy toy = { .catalog = catalog_new() };
	int fd = memfd_create("kallsyms", MFD_CLOEXEC);
	char path[64];

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
		dprintf(fd, "%016lx t %s\n", hidden ? 0 : 0xffffffff81000000 + i * 0x100,
			symbols[i]);
	for (size_t i = 0; i <= MAX_TARGETS; i++)
		dprintf(fd, "%016lx t many_%zu\t[toy_fs]\n",
			hidden ? 0 : 0xffffffffc0000000 + i * 0x10, i);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	toy.machine = machine_new(toy.catalog);
	cr_assert_eq(machine_load_kallsyms(toy.machine, path, &toy.error), 0, "%s", toy.error.what);
	close(fd);
	toy.resolver = resolver_new(toy.machine);
	/* This machine's ftrace knows nothing of the invented functions. */
	toy.resolver->tracefs.has_read_traceable = true;
	return toy;
}

static void toy_close(struct toy *toy)
{
	vec_free(&toy->points);
	resolver_free(toy->resolver);
	machine_free(toy->machine);
	catalog_free(toy->catalog);
}

static void expect_symbols(const char *spelling, const char *wanted)
{
	struct toy toy = toy_open(false);
	char got[512] = "", *end = got;

	cr_assert_eq(resolver_add(toy.resolver, spelling, &toy.points, &toy.error), 0, "%s",
		     toy.error.what);
	vec_for_each(point, &toy.points)
		end = stpcpy(stpcpy(end, end == got ? "" : " "), point->symbol);
	cr_expect_str_eq(got, wanted, "%s gave %s", spelling, got);
	toy_close(&toy);
}

static void expect_refusal(const char *spelling, const char *words)
{
	struct toy toy = toy_open(false);
	const struct error *error = &toy.error;

	cr_assert_eq(resolver_add(toy.resolver, spelling, &toy.points, &toy.error), -1, "%s",
		     spelling);
	cr_expect(strstr(error->what, words) || strstr(error->cause, words) ||
			  strstr(error->fix, words),
		  "%s / %s / %s", error->what, error->cause, error->fix);
	cr_expect_eq(toy.points.count, 0);
	toy_close(&toy);
}

Test(resolve, a_name_gives_its_clones_but_no_fragments)
{
	expect_symbols("toy_read", "toy_read toy_read.constprop.0");
	expect_symbols("*toy_read", "toy_read toy_read.constprop.0");
	expect_symbols("toy_lean", "toy_lean.isra.0");
	expect_symbols("toy_split", "toy_split.part.0");
	expect_symbols("toy_read.part.0", "toy_read.part.0");
	expect_refusal("toy_read.cold", "not the start of a function");
	expect_refusal("fentry:toy_lean", "clone");
}

Test(resolve, globs_keep_to_their_module_and_leave_out_the_unsafe)
{
	expect_symbols("many_99[89] [toy_fs]", "many_998 many_999");
	expect_symbols("migrate_*", "migrate_toy");
	expect_symbols("migrate_disable", "migrate_disable");
}

Test(resolve, a_system_call_goes_by_the_name_that_programs_use)
{
	expect_symbols("syscall:uname", SYS "newuname");
	expect_symbols("syscall:*name%return", SYS "newuname");
}

Test(resolve, each_function_of_a_shared_name_is_a_point_once)
{
	struct toy toy = toy_open(false);

	cr_assert_eq(resolver_add(toy.resolver, "toy_tw*", &toy.points, &toy.error), 0);
	cr_assert_eq(resolver_add(toy.resolver, "toy_twin", &toy.points, &toy.error), 0);
	cr_assert_eq(toy.points.count, 2);
	cr_expect_eq(toy.points.at[0].target.start, 0xffffffff81000900);
	cr_expect_eq(toy.points.at[0].target.end, 0xffffffff81000a00);
	cr_expect_eq(toy.points.at[1].target.start, 0xffffffff81000a00);
	vec_for_each(point, &toy.points) {
		cr_expect(point->symbol_is_shared && !point->from_glob);
		cr_expect_eq(point->mechanisms & ~BY_BREAKPOINT, BIT(VIA_KPROBE));
	}
	toy_close(&toy);
}

Test(resolve, hidden_addresses_leave_only_unique_names)
{
	struct toy toy = toy_open(true);

	cr_assert_eq(resolver_add(toy.resolver, "toy_read%return", &toy.points, &toy.error), 0);
	cr_assert_eq(toy.points.count, 2);
	cr_expect_str_eq(toy.points.at[0].target.name, "toy_read%return");
	cr_expect_eq(toy.points.at[0].target.end, 0);
	cr_expect_eq(resolver_add(toy.resolver, "toy_twin", &toy.points, &toy.error), -1);
	cr_expect(strstr(toy.error.cause, "hidden"));
	toy_close(&toy);
}

Test(resolve, each_mistake_has_its_own_message)
{
	expect_refusal("toy_raed", "did you mean toy_read?");
	expect_refusal("nothing_like_it", "may be inlined");
	expect_refusal("syscall:unmae", "did you mean syscall:uname?");
	expect_refusal("x_* [other]", "modprobe other");
	expect_refusal("many_1 [kernel]", "'many_1 [toy_fs]'");
	expect_refusal("many_*", "matches 1001 targets, and the limit is 1000");
	expect_refusal("do_exit%return", "never returns");
	expect_refusal("kprobe.multi:toy_read", "CONFIG_FPROBE");
}
