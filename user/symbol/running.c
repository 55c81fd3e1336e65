// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "symbol/running.h"

#include <bpf/bpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/map.h"

enum {
	MOST_BPF_FUNCTIONS = 256 /* the verifier's limit for one program */
};

/* Of "name size users used-by state address", the users change all the time and are left out. */
uint64_t running_modules_stamp(const char *path)
{
	FILE *file = fopen(path, "re");
	uint64_t stamp = 0;
	unsigned int field = 0;

	if (!file)
		return 0;
	for (int c; (c = getc_unlocked(file)) != EOF;) {
		if (field != 2 && field != 3)
			stamp = hash_pair(stamp, (uint64_t)c);
		field = c == '\n' ? 0 : field + (c == ' ');
	}
	fclose(file);
	return stamp;
}

struct build_id running_build_id(const char *module)
{
	char *path = module ? xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module)
			    : xstrdup("/sys/kernel/notes");
	FILE *file = fopen(path, "re");
	char notes[4096];
	size_t size = file ? fread(notes, 1, sizeof(notes), file) : 0;

	if (file)
		fclose(file);
	free(path);
	return build_id_from_notes(notes, size);
}

void running_each_bpf_function(void (*visit)(void *context, uint64_t addr, uint64_t size),
			       void *context)
{
	for (uint32_t id = 0; bpf_prog_get_next_id(id, &id) == 0;) {
		uint64_t addrs[MOST_BPF_FUNCTIONS] = { 0 };
		uint32_t sizes[MOST_BPF_FUNCTIONS] = { 0 };
		struct bpf_prog_info info = {
			.nr_jited_ksyms = MOST_BPF_FUNCTIONS,
			.jited_ksyms = (uintptr_t)addrs,
			.nr_jited_func_lens = MOST_BPF_FUNCTIONS,
			.jited_func_lens = (uintptr_t)sizes,
		};
		uint32_t info_size = sizeof(info);
		int fd = bpf_prog_get_fd_by_id(id);

		if (fd < 0)
			continue;
		if (bpf_obj_get_info_by_fd(fd, &info, &info_size) == 0)
			for (size_t i = 0; i < ARRAY_SIZE(addrs) && addrs[i] && sizes[i]; i++)
				visit(context, addrs[i], sizes[i]);
		close(fd);
	}
}
