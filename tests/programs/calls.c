// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Calls getpgid() a known number of times, from a known place.
 *
 *   calls [-n CALLS] [-t THREADS] [-f CHILDREN] [-N NAME] [-s MICROSECONDS] [-w FILE]
 *
 * The main thread, each further thread and each child make CALLS calls (1; 0 for no end), pausing
 * -s after each. With -w they start once FILE exists. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MOST_THREADS = 16,
	LOOK_EVERY_US = 20000
};

struct plan {
	unsigned long calls, threads, children, pause_us;
	const char *wait_for;
};

static void *make_calls(void *context)
{
	const struct plan *plan = context;

	while (plan->wait_for && access(plan->wait_for, F_OK))
		usleep(LOOK_EVERY_US);
	for (unsigned long i = 0; !plan->calls || i < plan->calls; i++) {
		getpgid(0);
		if (plan->pause_us)
			usleep((useconds_t)plan->pause_us);
	}
	return NULL;
}

static struct plan read_plan(int argc, char **argv)
{
	struct plan plan = { .calls = 1 };

	for (int option; (option = getopt(argc, argv, "n:t:f:N:s:w:")) != -1;) {
		if (option == 'n')
			plan.calls = strtoul(optarg, NULL, 10);
		else if (option == 't')
			plan.threads = strtoul(optarg, NULL, 10) % MOST_THREADS;
		else if (option == 'f')
			plan.children = strtoul(optarg, NULL, 10);
		else if (option == 's')
			plan.pause_us = strtoul(optarg, NULL, 10);
		else if (option == 'w')
			plan.wait_for = optarg;
		else if (option == 'N')
			prctl(PR_SET_NAME, optarg);
		else
			exit(2);
	}
	return plan;
}

int main(int argc, char **argv)
{
	struct plan plan = read_plan(argc, argv);
	pthread_t threads[MOST_THREADS] = { 0 };

	for (unsigned long i = 0; i < plan.children; i++) {
		if (fork() == 0) {
			make_calls(&plan);
			return 0;
		}
	}
	for (unsigned long i = 0; i < plan.threads; i++)
		pthread_create(&threads[i], NULL, make_calls, &plan);
	make_calls(&plan);
	for (unsigned long i = 0; i < plan.threads; i++)
		pthread_join(threads[i], NULL);
	while (wait(NULL) > 0)
		;
	return 0;
}
