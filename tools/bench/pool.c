// SPDX-License-Identifier: GPL-2.0
/* A pool of threads that serve short jobs in batches. Each retires after a few. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#define WORKERS		8
#define BATCHES		200
#define JOBS_IN_A_LIFE	5
#define SPINS		10000

static sem_t queued, done;

static void *serve(void *unused);

static void hire(void)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, serve, NULL);
	if (errno)
		err(1, "pthread_create");
	pthread_detach(thread);
}

static void *serve(void *unused)
{
	for (int job = 0; job < JOBS_IN_A_LIFE; job++) {
		sem_wait(&queued);
		for (int i = 0; i < SPINS; i++)
			asm("");
		sem_post(&done);
	}
	hire();
	return NULL;
}

int main(void)
{
	sem_init(&queued, 0, 0);
	sem_init(&done, 0, 0);
	for (int i = 0; i < WORKERS; i++)
		hire();

	for (int batch = 0; batch < BATCHES; batch++) {
		for (int i = 0; i < WORKERS; i++)
			sem_post(&queued);
		for (int i = 0; i < WORKERS; i++)
			sem_wait(&done);
	}
	return 0;
}
