// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/demangle.h"

#include <stdlib.h>
#include <string.h>

/* Or libiberty declares these again. */
#define HAVE_DECL_BASENAME 1
#define HAVE_DECL_ASPRINTF 1
#define HAVE_DECL_VASPRINTF 1
#include <libiberty/demangle.h>

#include "base/text.h"

enum {
	LONGEST_MANGLED_NAME = 4096
};

const char *demangle(struct arena *arena, const char *name)
{
	if ((!text_starts(name, "_Z") && !text_starts(name, "_R")) ||
	    strlen(name) > LONGEST_MANGLED_NAME)
		return name;

	size_t length = strcspn(name, "@"); /* "@plt" stays as it is */
	char *mangled = xstrndup(name, length);
	char *plain = rust_demangle(mangled, 0); /* first, since Rust's older names look like C++ */

	if (!plain)
		plain = cplus_demangle_v3(mangled, 0);

	if (plain) {
		char *whole = xasprintf("%s%s", plain, name + length);

		name = arena_strdup(arena, whole);
		free(whole);
	}
	free(plain);
	free(mangled);
	return name;
}
