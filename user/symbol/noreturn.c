// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/noreturn.h"

#include "base/macros.h"
#include "base/text.h"

static const char *const names[] = {
	"do_exit",
	"do_group_exit",
	"do_task_dead",
	"make_task_dead",
	"kthread_exit",
	"kthread_complete_and_exit",
	"__module_put_and_kthread_exit",
	"panic",
	"nmi_panic_self_stop",
	"__stack_chk_fail",
	"fortify_panic",
	"__fortify_panic",
	"usercopy_abort",
	"cpu_startup_entry",
	"arch_cpu_idle_dead",
	"play_dead",
	"hlt_play_dead",
	"stop_this_cpu",
	"machine_real_restart",
	"rewind_stack_and_make_dead",
};

bool symbol_never_returns(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (text_equal(name, names[i]))
			return true;
	return false;
}
