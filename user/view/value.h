// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A function's result as a kernel engineer reads it. */
#ifndef BRANCHSNOOP_VIEW_VALUE_H
#define BRANCHSNOOP_VIEW_VALUE_H

#include "model/target.h"
#include "view/color.h"

/* "EINVAL" for -22. NULL unless @value is a negated error code, the kernel's internal ones
 * included. */
const char *error_code_name(int64_t value);

/* "-22 EINVAL", "4096", "true", "NULL" or "0xffff888004a1c000". */
void write_value(struct pen pen, struct value_type type, int64_t value);

#endif
