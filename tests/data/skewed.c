// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* skewed ROUNDS: a program to optimise. Of every ten rounds, one calls rare() and nine common(). */
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static long rare(long round)
{
	return round * 7 + 1;
}

__attribute__((noinline)) static long common(long round)
{
	return round / 3 + 2;
}

__attribute__((noinline)) static long pick(long round, long sum)
{
	if (round % 10 == 0)
		sum += rare(round);
	else
		sum ^= common(round);
	return sum + 1;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0, sum = 0;

	for (long round = 0; round < rounds; round++)
		sum = pick(round, sum);
	printf("%ld\n", sum);
	return 0;
}
