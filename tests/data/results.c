// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Functions whose results are known, for `why uprobe:`. A comment names each deciding line. With
 * LIBRARY it is the library that the rest calls. */
#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

struct order {
	int kind;
	unsigned int count;
};

int check_stock(const struct order *order);

#ifdef LIBRARY

volatile int asked;

int check_stock(const struct order *order)
{
	if (order->count > 50) { /* out of stock */
		errno = ERANGE;
		return -1;
	}
	asked++;
	return 0;
}

#else

volatile long sink;
jmp_buf way_out;

APART int check_kind(int kind)
{
	if (kind == 7) { /* bad kind */
		sink++;
		return -3;
	}
	return 0;
}

APART int place(const struct order *order)
{
	if (!order->count) /* empty */
		return -2;

	int code = check_kind(order->kind);

	if (code)
		return code;
	return check_stock(order);
}

APART const char *name_of(int kind)
{
	if (kind > 4) { /* no name */
		errno = ENOENT;
		return NULL;
	}
	return "name";
}

APART bool is_even(int number)
{
	return !(number & 1);
}

APART int by_table(int kind)
{
	switch (kind) {
	case 0:
		return (int)(sink += 3);
	case 1:
		return (int)(sink ^= 5);
	case 2:
		sink = 1;
		return -5;
	case 3:
		return (int)(sink *= 7);
	case 4:
		return (int)(sink |= 9);
	case 5:
		return (int)(sink >>= 1);
	}
	return 0;
}

APART int may_jump(int number)
{
	if (number % 5 == 0)
		longjmp(way_out, 1);
	if (number & 1) { /* odd */
		sink++;
		return -1;
	}
	return 0;
}

APART int keep(int number)
{
	return (int)(sink = number);
}

int (*volatile keeper)(int) = keep;

APART int pass_on(int number)
{
	if (number % 4 == 3) /* fourth */
		return -4;
	return keeper(number);
}

APART int weigh(int grams)
{
	if (grams < 3 || grams > 8)
		return -6;
	return (int)(sink = grams);
}

static void *place_orders(void *unused)
{
	for (int i = 0; i < 10; i++) {
		sink += place(&(struct order){ 1, 1 });
		sink += place(&(struct order){ 1, i < 2 ? 0 : 1 });
		sink += place(&(struct order){ i < 3 ? 7 : 1, 1 });
		sink += place(&(struct order){ 1, i < 4 ? 99 : 1 });
	}
	return unused;
}

static void use_libc(void)
{
	struct in6_addr address;

	sink += inet_pton(AF_INET, "10.0.0.1", &address);
	sink += inet_pton(AF_INET, "10.0.0.256", &address);
	sink += inet_pton(AF_UNIX, "10.0.0.1", &address);
	sink += !fopen("/no/such/file", "r");
	sink += !fopen("/dev/null", "?");
	sink += setenv(sink & 1 ? "A=B" : "B=A", "", 1);
	sink += setenv("A", "B", 1);
}

int main(int argc, char **argv)
{
	pthread_t other;

	/* An argument is a file to wait for. */
	while (argc > 1 && access(argv[1], F_OK))
		usleep(50000);
	pthread_create(&other, NULL, place_orders, NULL);
	place_orders(NULL);
	pthread_join(other, NULL);
	for (volatile int i = 0; i < 10; i++) {
		sink = !name_of(i) + is_even(i) + 1000;
		sink = by_table(i);
		sink = pass_on(i);
		sink = weigh(i);
		if (!setjmp(way_out))
			sink += may_jump(i);
		use_libc();
	}
	puts("all done");
	return 0;
}

#endif
