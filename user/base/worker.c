// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/worker.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/alloc.h"

struct worker {
	void (*job)(void *context); /* NULL ends the thread */
	void *context;
	pthread_t thread;
	sem_t started, done;
	bool is_busy;
};

/* Only a signal makes sem_wait() fail. */
static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void *serve(void *context)
{
	struct worker *worker = context;

	for (await(&worker->started); worker->job; await(&worker->started)) {
		worker->job(worker->context);
		sem_post(&worker->done);
	}
	return NULL;
}

/* Signals must go on interrupting the thread that acts on them. */
static bool create_deaf_thread(struct worker *worker)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int failure = pthread_create(&worker->thread, NULL, serve, worker);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return !failure;
}

struct worker *worker_new(void (*job)(void *context), void *context)
{
	cpu_set_t cpus;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) == 1)
		return NULL;

	struct worker *worker = xcalloc(1, sizeof(*worker));

	worker->job = job;
	worker->context = context;
	sem_init(&worker->started, 0, 0);
	sem_init(&worker->done, 0, 0);
	if (create_deaf_thread(worker))
		return worker;
	free(worker);
	return NULL;
}

void worker_start(struct worker *worker)
{
	worker->is_busy = true;
	sem_post(&worker->started);
}

void worker_wait(struct worker *worker)
{
	if (!worker || !worker->is_busy)
		return;
	await(&worker->done);
	worker->is_busy = false;
}

void worker_free(struct worker *worker)
{
	if (!worker)
		return;
	worker_wait(worker);
	worker->job = NULL;
	sem_post(&worker->started);
	pthread_join(worker->thread, NULL);
	sem_destroy(&worker->started);
	sem_destroy(&worker->done);
	free(worker);
}
