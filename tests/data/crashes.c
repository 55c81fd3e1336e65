// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Programs that crash, chosen by name. A comment "NAME: at" marks the line that fails, "NAME: from"
 * the one that makes the bad value, and "NAME: check" the last check on the way. */
#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

#ifdef __aarch64__
#define BREAKPOINT "brk #0"
#else
#define BREAKPOINT "int3"
#endif

struct request {
	int kind;
	long size;
	struct request *next;
};

volatile int zero, three = 3;
volatile long sink;

APART int serve(struct request *request)
{
	return request->kind;
}

int (*handlers[4])(struct request *) = { serve, serve, serve };

APART int parse(struct request *request, int kind)
{
	if (kind > 3) { /* call: check */
		puts("no such kind");
		return -1;
	}
	request->kind = kind;
	return 0;
}

APART int dispatch(struct request *request)
{
	return handlers[request->kind](request) + 1; /* call: at */
}

APART void call(void)
{
	struct request request;

	sink = parse(&request, three);
	sink = dispatch(&request);
}

APART int pass_on(struct request *request)
{
	return handlers[request->kind](request); /* tail: at */
}

APART void tail(void)
{
	sink = pass_on(&(struct request){ .kind = three });
}

APART void smash(void)
{
	volatile long *frame = __builtin_frame_address(0);

	frame[1] = 0x414141414141;
} /* smash: at */

APART void wild(void)
{
	volatile long *frame = __builtin_frame_address(0);

	frame[1] = 0x4141414141414141;
} /* wild: at */

struct request *volatile known;

APART struct request *find(int kind)
{
	if (kind == 3) /* load: check */
		return NULL;
	puts("found");
	return known;
}

APART void load(void)
{
	sink = find(three)->size; /* load: at */
}

APART void append(struct request *last)
{
	struct request *volatile *link = &last->next;
	struct request *next = *link; /* store: from */

	next->size = 1; /* store: at */
}

APART void store(void)
{
	append(calloc(1, sizeof(struct request)));
}

APART void constant(void)
{
	volatile char *volatile text = "constant";

	text[0] = 'C'; /* constant: at */
}

APART long descend(long depth)
{
	volatile char frame[200];

	frame[zero] = (char)depth;
	return zero ? 0 : descend(depth + 1) + frame[zero];
}

APART void overflow(void)
{
	sink = descend(0);
}

APART void divide(void)
{
	int parts = zero; /* divide: from */

	sink = (three + 1000) / parts; /* divide: at */
}

APART void quotient(void)
{
	sink = (INT_MIN + zero) / (zero - 1 + zero); /* quotient: at */
}

APART void give_up(void)
{
	if (three > 2) /* give_up: check */
		abort(); /* give_up: at */
}

APART void assertion(void)
{
	assert(three == 2); /* assertion: at, assertion: check */
}

APART void trap(void)
{
	__builtin_trap(); /* trap: at */
}

APART void breakpoint(void)
{
	__asm__ volatile(BREAKPOINT); /* breakpoint: at */
	sink = 0;
}

APART void bus(void)
{
	volatile char *map = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);

	sink = map[0]; /* bus: at */
}

APART void library(void)
{
	sink = (long)strlen((char *)known); /* library: at */
}

APART void twice(void)
{
	void *volatile block = malloc(32);

	free(block);
	free(block); /* twice: at */
	sink = 0;
}

static void *run_load(void *unused)
{
	load();
	return unused;
}

APART void thread(void)
{
	pthread_t id;

	pthread_create(&id, NULL, run_load, NULL);
	pthread_join(id, NULL);
}

APART void child(void)
{
	if (!fork())
		call();
	wait(NULL);
	exit(open("/no/such/file", O_RDONLY) < 0);
}

static void report_and_die(int number)
{
	for (int i = 0; i < 100; i++)
		sink += getpid();
	signal(number, SIG_DFL);
	raise(number);
}

APART void handled(void)
{
	signal(SIGSEGV, report_and_die);
	call();
}

static void mend(int number)
{
	sink = mprotect(known, 4096, PROT_READ) + number;
}

/* No crash: it goes on, and fails for another reason. */
APART void recovered(void)
{
	known = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	signal(SIGSEGV, mend);
	sink = known->size;
	exit(open("/no/such/file", O_RDONLY) < 0);
}

static sigjmp_buf way_out;

static void leave(int number)
{
	siglongjmp(way_out, number);
}

APART void probe_memory(int flags)
{
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = leave, .sa_flags = flags }, NULL);
	if (!sigsetjmp(way_out, 0))
		sink = known->size;
}

/* As deep in the stack as a handler would be. */
APART void run_deep(void (*run)(void), size_t written)
{
	volatile char room[16384];

	for (size_t i = 0; i < written; i++)
		room[i] = 0;
	run();
	sink = room[0];
}

APART void fail(void)
{
	exit(open("/no/such/file", O_RDONLY) < 0);
}

/* No crash, though the handler's frame is still on the stack. */
APART void escaped(void)
{
	probe_memory(SA_NODEFER);
	run_deep(fail, 1);
}

/* The first fault is over, though its signal is still blocked. */
APART void later(void)
{
	probe_memory(0);
	run_deep(divide, 16384);
}

static void give_in(int number)
{
	_exit(number);
}

APART void once(void)
{
	sigaction(SIGSEGV,
		  &(struct sigaction){ .sa_handler = give_in,
				       .sa_flags = (int)(SA_NODEFER | SA_RESETHAND) },
		  NULL);
	call();
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

APART void sibling(void)
{
	pthread_t id;

	pthread_create(&id, NULL, idle, NULL);
	pthread_kill(id, SIGABRT); /* sibling: at */
	idle(NULL);
}

APART void zeroed(void)
{
	((void *volatile *)__builtin_frame_address(0))[1] = NULL;
}

int main(int argc, char **argv)
{
#define CASE(name)          \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { CASE(call),    CASE(tail),      CASE(smash),    CASE(wild),
		      CASE(load),    CASE(store),     CASE(constant), CASE(overflow),
		      CASE(divide),  CASE(quotient),  CASE(give_up),  CASE(assertion),
		      CASE(trap),    CASE(bus),	      CASE(library),  CASE(twice),
		      CASE(thread),  CASE(child),     CASE(handled),  CASE(recovered),
		      CASE(escaped), CASE(later),     CASE(once),     CASE(sibling),
		      CASE(zeroed),  CASE(breakpoint) };

	/* A second argument is a file to wait for. */
	while (argc > 2 && access(argv[2], F_OK))
		usleep(50000);
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(cases[0]); i++)
		if (!strcmp(argv[1], cases[i].name))
			cases[i].run();
	return 2;
}
