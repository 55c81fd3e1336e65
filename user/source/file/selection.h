// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which of a file's samples the user wants. */
#ifndef BRANCHSNOOP_SOURCE_FILE_SELECTION_H
#define BRANCHSNOOP_SOURCE_FILE_SELECTION_H

#include "model/sample.h"
#include "source/file/request.h"

/* A sample that lacks what a filter tests does not pass it. */
bool file_request_wants(const struct file_request *request, const struct sample *sample);

#endif
