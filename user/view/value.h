// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A function's result as a kernel engineer reads it. */
#ifndef BRANCHSNOOP_VIEW_VALUE_H
#define BRANCHSNOOP_VIEW_VALUE_H

#include "model/sample.h"
#include "view/color.h"
#include "view/json.h"

/* "-22 EINVAL", "4096", "true", "NULL" or "0xffff888004a1c000". */
void write_value(struct pen pen, struct value_type type, int64_t value);

/* `(fd=3, name="/etc/passwd", type=PIDTYPE_PID)` */
void write_arguments(struct pen pen, const struct argument *arguments, size_t count);
void json_arguments(struct json *json, const char *key, const struct argument *arguments,
		    size_t count);

#endif
