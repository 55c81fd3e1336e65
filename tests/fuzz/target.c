// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A target's spelling, and its look-up in an invented kernel. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzzer.h"
#include "source/target/match.h"
#include "source/target/resolve.h"

static const char kallsyms[] = "ffffffff81000000 T _stext\n"
			       "ffffffff81000100 T register_kprobe\n"
			       "ffffffff81000200 T toy_read\n"
			       "ffffffff81000300 t toy_read.cold\n"
			       "ffffffff81000400 t toy_read.constprop.0\n"
			       "ffffffff81000500 t toy_split.part.0\n"
			       "ffffffff81000600 t toy_twin\n"
			       "ffffffff81000700 t toy_twin\n"
			       "ffffffff81000800 T do_exit\n"
			       "ffffffff81000900 T __x64_sys_toy\n"
			       "ffffffff81000a00 T __traceiter_toy_event\n"
			       "ffffffff81000b00 T _etext\n"
			       "ffffffff82000000 D toy_count\n"
			       "ffffffff82000010 D __tracepoint_toy_event\n"
			       "ffffffffc0000000 t toy_root\t[toy_fs]\n";

static struct machine *invent_machine(struct catalog *catalog)
{
	struct machine *machine = machine_new(catalog);
	int fd = memfd_create("kallsyms", 0);
	struct error error;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	require(dprintf(fd, "%s", kallsyms) > 0 && !machine_load_kallsyms(machine, path, &error));
	close(fd);
	return machine;
}

static void resolve(const char *text)
{
	struct catalog *catalog = catalog_new();
	struct machine *machine = invent_machine(catalog);
	struct resolver *resolver = resolver_new(machine);
	struct tracefs *tracefs = &resolver->tracefs;
	struct probe_points points = { 0 };
	struct error error = { 0 };

	/* This machine's lists know nothing of the invented kernel. */
	tracefs->has_read_events = tracefs->has_read_traceable = tracefs->has_read_blacklist = true;
	require(resolver_add(resolver, text, &points, &error) ? error.what[0] != '\0'
							      : points.count != 0);
	vec_free(&points);
	resolver_free(resolver);
	machine_free(machine);
	catalog_free(catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = input_as_text(data, size);
	struct spelling spelling;
	struct error error = { 0 };

	if (spelling_parse(&spelling, text, &error)) {
		require_usage_error(&error);
	} else {
		require(spelling_mechanisms(&spelling));
		/* A uprobe's would open whichever file the input names. */
		if (spelling.place != PLACE_USER)
			resolve(text);
	}
	free(text);
	return 0;
}
