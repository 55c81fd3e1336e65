// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/live/event_name.h"

#include <sys/stat.h>

#include "base/support.h"

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

Test(event_name, plain_names_and_modifiers)
{
	struct perf_event_attr attr = { 0 };
	struct error error;

	cr_assert_eq(event_name_parse("branch-misses:u", "", &attr, &error), 0);
	cr_expect(attr.type == PERF_TYPE_HARDWARE && attr.config == PERF_COUNT_HW_BRANCH_MISSES);
	cr_expect(attr.exclude_kernel && !attr.exclude_user);
	cr_assert_eq(event_name_parse("r20c4", "", &attr, &error), 0);
	cr_expect(attr.type == PERF_TYPE_RAW && attr.config == 0x20c4);
	cr_expect_neq(event_name_parse("retired", "", &attr, &error), 0);
	cr_expect_neq(event_name_parse("cycles:x", "", &attr, &error), 0);
}

/* AMD splits the event's number over two ranges of bits. */
Test(event_name, terms_follow_the_pmus_format)
{
	char folder[] = "/tmp/pmu-XXXXXX";
	struct perf_event_attr attr = { 0 };
	struct error error;

	cr_assert(mkdtemp(folder) && !chdir(folder) && !mkdir("cpu", 0700) &&
		  !mkdir("cpu/format", 0700));
	write_file("cpu/type", "4\n");
	write_file("cpu/format/event", "config:0-7,32-35\n");
	cr_expect_eq(event_name_parse("cpu/event=0x1c2,config=0x2000/k", ".", &attr, &error), 0);
	cr_expect(attr.type == 4 && attr.config == 0x1000020c2 && attr.exclude_user);
	cr_expect_neq(event_name_parse("cpu/event=0x1000/", ".", &attr, &error), 0);
	cr_expect_neq(event_name_parse("cpu/umask=1/", ".", &attr, &error), 0);
	cr_expect(!remove("cpu/format/event") && !remove("cpu/format") && !remove("cpu/type") &&
		  !remove("cpu") && !remove(folder));
}
