// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// fail CASE [N]: makes a system call that the kernel refuses in a known place, N times.

#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

static long create_map(unsigned int type, unsigned int key_size, unsigned int value_size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = key_size;
	attr.value_size = value_size;
	attr.max_entries = 1;
	long fd = syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));

	return fd < 0 ? fd : close((int)fd);
}

// Two good arrays, and one whose key does not have 4 bytes.
static long key_size(void)
{
	create_map(BPF_MAP_TYPE_ARRAY, 4, 8);
	create_map(BPF_MAP_TYPE_ARRAY, 4, 16);
	return create_map(BPF_MAP_TYPE_ARRAY, 5, 8);
}

static long value_size(void)
{
	/* PCPU_MIN_UNIT_SIZE is 32 KB, in whole pages. */
	unsigned int largest = getpagesize() > 32768 ? (unsigned int)getpagesize() : 32768;

	create_map(BPF_MAP_TYPE_PERCPU_ARRAY, 4, largest);
	return create_map(BPF_MAP_TYPE_PERCPU_ARRAY, 4, largest + 8);
}

static long max_segment(void)
{
	return setsockopt(socket(AF_INET, SOCK_STREAM, 0), IPPROTO_TCP, TCP_MAXSEG, &(int){ 5 },
			  sizeof(int));
}

// Neither shared nor private.
static long map_flags(void)
{
	return syscall(SYS_mmap, 0, 4096, PROT_READ, MAP_ANONYMOUS, -1, 0);
}

static long sample_freq(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.freq = 1,
					.sample_freq = 100000000 };

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static long socket_family(void)
{
	return socket(200, SOCK_STREAM, 0);
}

static long listen_on_datagrams(void)
{
	return listen(socket(AF_UNIX, SOCK_DGRAM, 0), 1);
}

static long soft_limit(void)
{
	return setrlimit(RLIMIT_CORE, &(struct rlimit){ .rlim_cur = 2, .rlim_max = 1 });
}

static long priority(void)
{
	return sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 100 });
}

static long signal_stack(void)
{
	char stack[16];

	return sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
}

static long poll_itself(void)
{
	int fd = epoll_create1(0);

	return epoll_ctl(fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ 0 });
}

// Three epoll descriptors that watch one another in a ring, which the kernel finds by recursion.
static long poll_in_a_ring(void)
{
	int fds[] = { epoll_create1(0), epoll_create1(0), epoll_create1(0) };
	struct epoll_event event = { EPOLLIN, { 0 } };

	epoll_ctl(fds[0], EPOLL_CTL_ADD, fds[1], &event);
	epoll_ctl(fds[1], EPOLL_CTL_ADD, fds[2], &event);
	return epoll_ctl(fds[2], EPOLL_CTL_ADD, fds[0], &event);
}

static long semaphores(void)
{
	return semget(IPC_PRIVATE, 0, 0600);
}

// The look-up is handed the error in place of a name, and returns it.
static long empty_name(void)
{
	return chdir("");
}

static long write_to_folder(void)
{
	return open("/", O_WRONLY);
}

static const struct {
	const char *name;
	long (*call)(void);
} cases[] = {
	{ "key-size", key_size },	   { "value-size", value_size },
	{ "max-segment", max_segment },	   { "map-flags", map_flags },
	{ "sample-freq", sample_freq },	   { "socket-family", socket_family },
	{ "listen", listen_on_datagrams }, { "soft-limit", soft_limit },
	{ "priority", priority },	   { "signal-stack", signal_stack },
	{ "poll-itself", poll_itself },	   { "poll-ring", poll_in_a_ring },
	{ "semaphores", semaphores },	   { "write-to-folder", write_to_folder },
	{ "empty-name", empty_name },
};

int main(int argc, char **argv)
{
	long count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;

	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) != 0)
			continue;
		for (; count > 0 && cases[i].call() < 0; count--)
			;
		fprintf(stderr, "fail: %s: %s\n", argv[1], count ? "it worked" : strerror(errno));
		return 1;
	}
	fputs("usage: fail CASE [N]\n", stderr);
	return 2;
}
