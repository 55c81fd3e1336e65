// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the running kernel says of its loaded code, far more cheaply than through kallsyms. */
#ifndef BRANCHSNOOP_SYMBOL_RUNNING_H
#define BRANCHSNOOP_SYMBOL_RUNNING_H

#include <stdint.h>

/* A number that changes when a module listed in @modules_path, or a BPF program, comes or goes. */
uint64_t running_code_stamp(const char *modules_path);

/* Calls @visit with the extent of each BPF function. Finds none without CAP_SYS_ADMIN. */
void running_each_bpf_function(void (*visit)(void *context, uint64_t addr, uint64_t size),
			       void *context);

#endif
