// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* cycle-probe FUNCTION CYCLES: attaches a kprobe and detaches it again, over and over. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint32_t kprobe_type(void)
{
	FILE *file = fopen("/sys/bus/event_source/devices/kprobe/type", "re");
	char line[16];

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "cannot read the kprobe PMU's type");
	fclose(file);
	return (uint32_t)strtoul(line, NULL, 10);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: cycle-probe FUNCTION CYCLES");

	struct perf_event_attr attr = { .type = kprobe_type(),
					.size = sizeof(attr),
					.kprobe_func = (uintptr_t)argv[1] };
	unsigned long cycles = strtoul(argv[2], NULL, 10), done = 0;

	for (; done < cycles; done++) {
		int fd = (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

		if (fd < 0)
			err(1, "cannot probe %s", argv[1]);
		close(fd);
	}
	printf("%lu cycles\n", done);
	return 0;
}
