// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* `decode`: explains what the hardware wrote, register by register or packet by packet. */
#include <stdio.h>

#include "base/text.h"
#include "cmd/commands.h"

static const struct command kinds[] = {
	{ "lbr", decode_lbr_main, "A dump of the last branch record registers" },
	{ "pt", decode_pt_main, "Intel Processor Trace, raw or in perf.data" },
	{ "spe", decode_spe_main, "Arm's Statistical Profiling Extension, raw or in perf.data" },
};

static void print_help(void)
{
	puts("Usage: branchsnoop decode KIND [OPTION...] FILE\n"
	     "Explain raw registers or packets. `decode KIND --help` has a kind's options.\n\nKinds:");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		printf("  %-4s %s\n", kinds[i].name, kinds[i].summary);
	puts("\nExamples:\n  branchsnoop decode lbr --cpuid 0x906e0 msrs.txt\n  branchsnoop decode pt --summary perf.data");
}

int decode_main(int argc, char **argv, struct error *error)
{
	const char *kind = argc > 1 ? argv[1] : "";
	char name[64];

	if (text_equal(kind, "--help") || text_equal(kind, "-?")) {
		print_help();
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (text_equal(kind, kinds[i].name)) {
			snprintf(name, sizeof(name), "%s %s", argv[0], kind);
			argv[1] = name;
			return kinds[i].main(argc - 1, argv + 1, error);
		}
	}
	fail_usage(error, "decode needs to know what kind of file it is");
	return error_fix(error, "write decode lbr, decode pt or decode spe, and then the file");
}
