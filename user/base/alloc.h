// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Allocation that cannot fail: without memory we exit, and the kernel detaches every probe. */
#ifndef BRANCHSNOOP_BASE_ALLOC_H
#define BRANCHSNOOP_BASE_ALLOC_H

#include <stddef.h>

#include "base/macros.h"

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *old, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;

#endif
