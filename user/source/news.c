// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "source/news.h"

void news_apply(struct machine *machine, const struct news *news)
{
	if (news->kind == NEWS_SYMBOL)
		machine_add_generated_code(machine, news->name, news->mapping.start,
					   news->mapping.size);
	else if (news->kind == NEWS_MAPPING && !news->is_kernel)
		machine_map(machine, news->pid, &news->mapping);
	else if (news->kind == NEWS_NAME && news->is_exec)
		machine_exec(machine, news->pid);
	else if (news->kind == NEWS_FORK)
		machine_fork(machine, news->parent_pid, news->pid);
	else if (news->kind == NEWS_EXIT && news->pid == news->tid)
		machine_exit(machine, news->pid);
}
