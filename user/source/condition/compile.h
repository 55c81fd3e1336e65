// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* From a condition to the steps that a probe runs, by one target's types. */
#ifndef BRANCHSNOOP_SOURCE_CONDITION_COMPILE_H
#define BRANCHSNOOP_SOURCE_CONDITION_COMPILE_H

#include "base/error.h"
#include "bpf/condition.h"
#include "source/condition/condition.h"
#include "source/target/signature.h"

/* Fills in the steps of @plan. Sets *@argument_words to how many words of arguments they need.
 * Fails with a usage error that points at the mistake. */
int condition_compile(const struct condition *condition, const struct signature *signature,
		      struct plan *plan, unsigned int *argument_words, struct error *error);

#endif
