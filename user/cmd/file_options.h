// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reading files in place of a live run. */
#ifndef BRANCHSNOOP_CMD_FILE_OPTIONS_H
#define BRANCHSNOOP_CMD_FILE_OPTIONS_H

#include <argp.h>

#include "source/file/request.h"

/* Its input is a zeroed struct file_request. */
extern const struct argp file_argp;

#endif
