// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Reads 300 times from /dev/zero and 100 times from /dev/null with read(), then 50 times from
 * /dev/null with pread(). */
#include <fcntl.h>
#include <unistd.h>

int main(void)
{
	int zero = open("/dev/zero", O_RDONLY), null = open("/dev/null", O_RDONLY);
	int wrong = 0;
	char byte;

	if (zero < 0 || null < 0)
		return 1;
	for (int i = 0; i < 300; i++)
		wrong |= read(zero, &byte, 1) != 1;
	for (int i = 0; i < 100; i++)
		wrong |= read(null, &byte, 1) != 0;
	for (int i = 0; i < 50; i++)
		wrong |= pread(null, &byte, 1, 0) != 0;
	return wrong;
}
