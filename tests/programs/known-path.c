// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A short-lived program whose branches are known from its source.
 *
 *   known-path CALLS     calls visit() CALLS times; odd rounds go by way of detour()
 *   known-path jit       makes a system call from code that only a perf map file names */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))

static volatile long total;

/* What a C++ compiler calls shop::Till::ring(long). */
static KEPT void ring(long round) __asm__("_ZN4shop4Till4ringEl");

static KEPT void visit(long round)
{
	total += round;
	total += getpgid(0);
}

static inline __attribute__((always_inline)) void inlined_step(long round)
{
	visit(round); /* the line that calls visit() */
}

static void ring(long round)
{
	inlined_step(round);
	total++;
}

static KEPT void detour(long round)
{
	ring(round);
	total++;
}

static int run_generated_code(void)
{
	/* mov eax, 121 (getpgid); xor edi, edi; syscall; ret */
	static const char code[] = "\xb8\x79\x00\x00\x00\x31\xff\x0f\x05\xc3";
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

	FILE *map = fopen(path, "we");

	if (page == MAP_FAILED || !map)
		return 1;
	fprintf(map, "%lx %zx Generated.ask()\n", (unsigned long)page, sizeof(code));
	fclose(map);
	memcpy(page, code, sizeof(code));
	for (int i = 0; i < 3; i++)
		((void (*)(void))page)();
	return 0;
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "jit") == 0)
		return run_generated_code();
	for (long round = 0, rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round < rounds;
	     round++) {
		if (round % 2)
			detour(round);
		else
			ring(round);
	}
	return 0;
}
