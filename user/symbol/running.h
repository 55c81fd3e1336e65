// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the running kernel says of its loaded code, far more cheaply than through kallsyms. */
#ifndef BRANCHSNOOP_SYMBOL_RUNNING_H
#define BRANCHSNOOP_SYMBOL_RUNNING_H

#include <stdint.h>

#include "model/build_id.h"

/* A number that changes when a module listed in @path comes or goes. */
uint64_t running_modules_stamp(const char *path);

/* Of @module, or of the kernel if that is NULL. */
struct build_id running_build_id(const char *module);

/* Calls @visit with the extent of each BPF function. Finds none without CAP_SYS_ADMIN. */
void running_each_bpf_function(void (*visit)(void *context, uint64_t addr, uint64_t size),
			       void *context);

#endif
