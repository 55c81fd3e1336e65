// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A function in a program or a library. */
#include <glob.h>
#include <stdio.h>

#include "base/near.h"
#include "base/safe_open.h"
#include "base/text.h"
#include "source/target/match.h"
#include "symbol/demangle.h"
#include "symbol/program.h"

/* "bash" and "libc" mean the installed ones. */
static const char *find_file(struct arena *strings, const char *name)
{
	char *pattern = xasprintf(
		"{/usr/local/bin,/usr/bin,/usr/sbin,/usr/lib64,/usr/lib/*-linux-gnu,/usr/lib}/%s{.so.[0-9],}",
		name);
	glob_t found = { 0 };
	bool is_installed = !strchr(name, '/') && glob(pattern, GLOB_BRACE, NULL, &found) == 0;
	const char *path = arena_strdup(strings, is_installed ? found.gl_pathv[0] : name);

	globfree(&found);
	free(pattern);
	return path;
}

static int explain_no_function(const struct spelling *spelling, const struct near *near,
			       struct error *error)
{
	char names[ERROR_TEXT_SIZE];

	fail(error, "%s has no function '%s'", spelling->path, spelling->name);
	if (near_format(near, "", names, sizeof(names)))
		return error_fix(error, "did you mean %s?", names);
	return error_fix(
		error,
		"it may be inlined, chosen at load time (an ifunc), or stripped: install the program's debug package");
}

int match_user_function(struct resolver *resolver, const struct spelling *spelling,
			struct matches *matches, struct error *error)
{
	const char *path = find_file(&resolver->strings, spelling->path);
	struct near near = { .wanted = spelling->name };
	int fd = open_regular_file(NULL, path);
	uint64_t last = UINT64_MAX;

	if (fd < 0) {
		fail(error, "cannot read the program '%s'", path);
		return error_fix(error, "give the path of a program or a library");
	}

	struct image *image =
		program_image(machine_catalog(resolver->machine), path, fd, (struct build_id){ 0 });

	vec_for_each(symbol, &image->symbols) {
		const char *plain = demangle(&resolver->strings, symbol->name);

		near_offer(&near, plain);
		if (symbol->start == last || strchr(plain, '@') ||
		    (!pattern_matches(spelling->name, plain) &&
		     !text_equal(spelling->name, symbol->name)))
			continue;
		last = symbol->start;

		char *name = xasprintf("uprobe:%s:%s", spelling->path, plain);

		vec_push(matches, (struct match){ .name = arena_strdup(&resolver->strings, name),
						  .symbol = plain,
						  .path = path,
						  .offset = symbol->start,
						  .mechanisms = BIT(VIA_UPROBE) });
		free(name);
	}
	return matches->count ? 0 : explain_no_function(spelling, &near, error);
}
