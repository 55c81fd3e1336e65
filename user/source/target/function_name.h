// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a kernel function's name alone tells. Pure. */
#ifndef BRANCHSNOOP_SOURCE_TARGET_FUNCTION_NAME_H
#define BRANCHSNOOP_SOURCE_TARGET_FUNCTION_NAME_H

#include <stdbool.h>
#include <stddef.h>

enum symbol_form {
	FORM_PLAIN,
	FORM_CLONE, /* f.isra.0, f.constprop.0, f.llvm.123: called instead of f */
	FORM_PART, /* f.part.0: the rest of f, after a head that may be inlined */
	FORM_FRAGMENT, /* f.cold, padding, labels: not entered by a call */
};

enum symbol_form symbol_form(const char *symbol);

/* How much of @symbol is the name in the source. */
size_t symbol_source_length(const char *symbol);

/* True for what runs inside every probe, or where RCU does not protect one. */
bool function_is_unsafe(const char *symbol);

bool function_never_returns(const char *symbol);

/* If @symbol is where a system call enters, the part after the architecture's prefix; or NULL. */
const char *syscall_kernel_name(const char *symbol);

/* What programs call the system call that the kernel calls @kernel_name. NULL for an obsolete one
 * whose name has passed to another. */
const char *syscall_public_name(const char *kernel_name);

#endif
