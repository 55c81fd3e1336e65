// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/target/spelling.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

#define ENTRIES (BIT(VIA_BREAKPOINT) | BIT(VIA_FENTRY) | BIT(VIA_KPROBE_MULTI) | BIT(VIA_KPROBE))
#define EXITS                                                                     \
	(BIT(VIA_RETURN_BREAKPOINT) | BIT(VIA_FEXIT) | BIT(VIA_KRETPROBE_MULTI) | \
	 BIT(VIA_KRETPROBE))
#define TRACEPOINTS (BIT(VIA_TP_BTF) | BIT(VIA_RAW_TRACEPOINT) | BIT(VIA_TRACEPOINT))

Test(spelling, good_ones_are_taken_apart)
{
	static const struct {
		const char *text, *category, *name, *module;
		enum place_kind place;
		unsigned int mechanisms;
	} cases[] = {
		{ "vfs_read", "", "vfs_read", "", PLACE_FUNCTION, ENTRIES },
		{ " vfs_read%return\r\n", "", "vfs_read", "", PLACE_FUNCTION, EXITS },
		{ "f.isra.0", "", "f.isra.0", "", PLACE_FUNCTION, ENTRIES },
		{ "tcp_v[46]", "", "tcp_v[46]", "", PLACE_FUNCTION, ENTRIES },
		{ "nft_* [nf-tables]", "", "nft_*", "nf_tables", PLACE_FUNCTION, ENTRIES },
		{ "nft_* [nf_tables]%return", "", "nft_*", "nf_tables", PLACE_FUNCTION, EXITS },
		{ "nft_*%return  [vmlinux]", "", "nft_*", "kernel", PLACE_FUNCTION, EXITS },
		{ "syscall:mount%return", "", "mount", "", PLACE_SYSCALL, EXITS },
		{ "kprobe:syscall:mount", "", "mount", "", PLACE_SYSCALL, BIT(VIA_KPROBE) },
		{ "kprobe.multi:f", "", "f", "", PLACE_FUNCTION, BIT(VIA_KPROBE_MULTI) },
		{ "breakpoint:f%return", "", "f", "", PLACE_FUNCTION, BIT(VIA_RETURN_BREAKPOINT) },
		{ "breakpoint:f+4", "", "f", "", PLACE_FUNCTION, BIT(VIA_BREAKPOINT) },
		{ "watch:v+0x10/4", "", "v", "", PLACE_VARIABLE, BIT(VIA_WATCH) },
		{ "watch:0xffff8880001000", "", "", "", PLACE_VARIABLE, BIT(VIA_WATCH) },
		{ "fexit:f%return", "", "f", "", PLACE_FUNCTION, BIT(VIA_FEXIT) },
		{ "syscalls:sys_enter_*", "syscalls", "sys_enter_*", "", PLACE_TRACEPOINT,
		  TRACEPOINTS },
		{ "tracepoint:a:b", "a", "b", "", PLACE_TRACEPOINT, TRACEPOINTS },
		{ "classic:a:b", "a", "b", "", PLACE_TRACEPOINT, BIT(VIA_TRACEPOINT) },
		{ "tp_btf:b", "", "b", "", PLACE_TRACEPOINT, BIT(VIA_TP_BTF) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct spelling got;
		struct error error;

		cr_assert_eq(spelling_parse(&got, cases[i].text, &error), 0, "%s", error.what);
		cr_expect_str_eq(got.category, cases[i].category);
		cr_expect_str_eq(got.name, cases[i].name);
		cr_expect_str_eq(got.module, cases[i].module);
		cr_expect_eq(got.place, cases[i].place, "%s", cases[i].text);
		cr_expect_eq(spelling_mechanisms(&got), cases[i].mechanisms, "%s", cases[i].text);
	}
}

Test(spelling, bad_ones_say_why)
{
	static const struct {
		const char *text, *words;
	} cases[] = {
		{ "", "name is missing" },
		{ "fentry:", "name is missing" },
		{ ":x", "category" },
		{ "f%ret", "only suffix" },
		{ "a:b:c", "unknown prefix" },
		{ "f g", "character" },
		{ "f []", "character" },
		{ "../x:y", "character" },
		{ "a:b%return", "does not return" },
		{ "a:b [m]", "not a module" },
		{ "fentry:a:b", "not tracepoints" },
		{ "kprobe:f%return", "asks for the exit" },
		{ "watch:v/3", "1, 2, 4 or 8" },
		{ "watch:v*", "exact name" },
		{ "watch:0xzz", "hexadecimal" },
		{ "uprobe:/bin/sh", "a program and a function" },
		{ "uprobe:/bin/sh:main%return", "not supported" },
		{ "fentry:f+0x2b", "only a kprobe" },
		{ "f*+4", "exact name" },
		{ "f+zz", "character" },
		{ "fs/read_write.c:470%return", "only a kprobe" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct spelling got;
		struct error error;

		cr_assert_eq(spelling_parse(&got, cases[i].text, &error), -1, "%s", cases[i].text);
		cr_expect(error.is_usage);
		cr_expect(strstr(error.what, cases[i].words) || strstr(error.cause, cases[i].words),
			  "%s: %s", error.what, error.cause);
	}
}

Test(spelling, a_long_one_is_refused_rather_than_cut)
{
	char text[SPELLING_SIZE + 1] = "";
	struct spelling got;
	struct error error;

	memset(text, 'a', SPELLING_SIZE);
	cr_expect_eq(spelling_parse(&got, text, &error), -1);
}

/* Names become paths under tracefs. */
Test(spelling, no_jumble_yields_an_empty_name_or_a_path)
{
	static const char *const pieces[] = {
		"f", ":", "*", " [", "]", "%return", "/", "kprobe:", "syscall:", "tracepoint:", " "
	};
	unsigned int seed = 1, accepted = 0;

	for (int round = 0; round < 20000; round++) {
		char text[128] = "", *end = text;
		struct spelling got;
		struct error error;

		for (int left = rand_r(&seed) % 7; left; left--)
			end = stpcpy(end, pieces[(size_t)rand_r(&seed) % ARRAY_SIZE(pieces)]);
		if (spelling_parse(&got, text, &error))
			continue;
		accepted++;
		cr_assert(got.name[0] && !strpbrk(got.name, "/:% ") && !strchr(got.category, '/'),
			  "%s", text);
	}
	cr_expect_gt(accepted, 100);
}
