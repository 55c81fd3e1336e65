// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// Exits with 1, naming them, if BPF programs stay loaded. bpftool would do, but it
// loads a program of its own and is slow under emulation.

#include <errno.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel frees a detached program only after an RCU grace period or two.
enum {
	POLL_MICROSECONDS = 20000,
	POLL_LIMIT = 500,
};

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

// Returns 0, with errno set, if no program comes after @id.
static uint32_t next_program(uint32_t id)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = id;
	return bpf(BPF_PROG_GET_NEXT_ID, &attr) ? 0 : attr.next_id;
}

static void print_program(uint32_t id)
{
	struct bpf_prog_info info = { 0 };
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	int fd = bpf(BPF_PROG_GET_FD_BY_ID, &attr);

	if (fd < 0)
		return; // Freed in the meantime.
	attr.info.bpf_fd = (uint32_t)fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	close(fd);
	printf("BPF program %u (%s) is still loaded\n", id, info.name);
}

int main(void)
{
	for (int poll = 0; poll < POLL_LIMIT; poll++) {
		if (next_program(0)) {
			usleep(POLL_MICROSECONDS);
			continue;
		}
		if (errno == ENOENT)
			return 0;
		perror("bpf-leftovers: cannot list BPF programs");
		return 2;
	}
	for (uint32_t id = next_program(0); id; id = next_program(id))
		print_program(id);
	return 1;
}
