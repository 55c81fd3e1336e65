// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An export's file, which appears whole or not at all. */
#ifndef BRANCHSNOOP_CMD_EXPORT_FILE_H
#define BRANCHSNOOP_CMD_EXPORT_FILE_H

#include "base/error.h"
#include "base/writer.h"

struct export_file {
	struct writer *writer;
	const char *path; /* NULL for standard output */
	bool replaces; /* false for a pipe or a device, which is written as it is */
	char *temporary; /* the name that the new file has meanwhile, if it has one */
};

/* The file is private to its owner, since exports hold kernel addresses. A link at @path is
 * replaced, never followed. */
int export_file_open(struct export_file *file, const char *path, struct error *error);

/* Puts the file in place if @result is 0 and every write worked. Returns 0 only then. */
int export_file_close(struct export_file *file, int result, struct error *error);

#endif
