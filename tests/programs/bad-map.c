// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// bad-map [N]: asks N times for a BPF array with a key size that the kernel rejects.

#include <errno.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long create_bad_map(void)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = 5; // An array's key must have 4 bytes.
	attr.value_size = 8;
	attr.max_entries = 1;
	return syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));
}

// Returns 0 for anything but a positive number.
static long parse_count(const char *text)
{
	char *end;
	long count = strtol(text, &end, 10);

	return *end == '\0' && count > 0 ? count : 0;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? parse_count(argv[1]) : 1;

	if (argc > 2 || count == 0) {
		fputs("usage: bad-map [N], where N is a number of calls above 0\n", stderr);
		return 2;
	}
	for (long i = 0; i < count; i++) {
		if (create_bad_map() >= 0) {
			fputs("bad-map: the kernel accepted a key size of 5\n", stderr);
			return 1;
		}
	}
	fprintf(stderr, "bad-map: bpf(BPF_MAP_CREATE): %s\n", strerror(errno));
	return 0;
}
