// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/target/syscalls.h"

#include "base/text.h"
#include "source/target/function_name.h"

struct system_call system_call_by_number(struct machine *machine, uint64_t table, uint64_t number)
{
	uint64_t function;

	if (!table ||
	    !machine_read_kernel(machine, table + number * sizeof(function), &function,
				 sizeof(function)) ||
	    !is_kernel_address(function))
		return (struct system_call){ 0 };
	const struct site *site = machine_site(machine, 0, function);
	/* One without arguments goes by any of several prefixes. */
	const char *name = site->symbol && !site_symbol_offset(site)
				   ? strstr(site->symbol->name, "_sys_")
				   : NULL;

	return name ? (struct system_call){ syscall_public_name(name + strlen("_sys_")), function }
		    : (struct system_call){ 0 };
}
