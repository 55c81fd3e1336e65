// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lines VMLINUX KALLSYMS: reads addresses, and prints their lines as `addr2line -fi` would. */
#include <err.h>
#include <stdio.h>

#include "symbol/lines.h"
#include "symbol/machine.h"

static void print_place(struct site *site)
{
	const struct source_place *place = site_source(site);

	printf("%s:%u", place ? basename(place->file) : "??", place ? place->line : 0);
	for (size_t i = 0; place && i < place->inlined_count; i++)
		printf(" %s %s:%u", place->inlined[i].function, basename(place->inlined[i].file),
		       place->inlined[i].line);
	putchar('\n');
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: lines VMLINUX KALLSYMS <ADDRESSES");

	struct catalog *catalog = catalog_new();
	struct machine *machine = machine_new(catalog);
	struct error error;
	char line[32];

	catalog_set_search(catalog, (struct symbol_search){ .vmlinux = argv[1] });
	if (machine_load_kallsyms(machine, argv[2], &error))
		errx(1, "%s", error.what);
	while (fgets(line, sizeof(line), stdin))
		print_place(machine_site(machine, 0, strtoull(line, NULL, 16)));
	return 0;
}
