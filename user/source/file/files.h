// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Files of any kind, one after another, as one source. */
#ifndef BRANCHSNOOP_SOURCE_FILE_FILES_H
#define BRANCHSNOOP_SOURCE_FILE_FILES_H

#include "source/file/request.h"
#include "source/source.h"
#include "symbol/machine.h"

/* Opens the first file, so that the capture describes it. @request must outlive the source. */
int files_open(struct source **out, const struct file_request *request, struct catalog *catalog,
	       struct error *error);

/* The names that --input-format takes, then NULL. */
extern const char *const file_format_names[];

#endif
