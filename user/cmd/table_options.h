// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What `report` and `top` share. */
#ifndef BRANCHSNOOP_CMD_TABLE_OPTIONS_H
#define BRANCHSNOOP_CMD_TABLE_OPTIONS_H

#include <argp.h>
#include <stdbool.h>

#include "view/sheet.h"

struct table_options {
	bool has_by, has_limit; /* else the command chooses */
	struct sheet_query query;
};

/* --by, --sort and --limit. Its input is a zeroed struct table_options. The command checks the sort
 * key with sheet_check_sort() once it knows the table. */
extern const struct argp table_argp;

#endif
