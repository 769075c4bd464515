// SPDX-License-Identifier: GPL-2.0
/* A process whose threads stay alive, and only move when they are told to. */
#include <err.h>
#include <errno.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "workload.h"

#define MAX_THREADS	30000
#define STACK_SIZE	(128 * 1024)

static sem_t turns[MAX_THREADS], done;
static void (*turn_work)(long amount);
static long nr_threads;

static void *take_turns(void *arg)
{
	long i = (long)arg;

	for (;;) {
		turn_work(1 + i % 3);
		sem_post(&done);
		sem_wait(&turns[i]);
	}
	return NULL;
}

static void add_thread(void)
{
	pthread_attr_t attr;
	pthread_t thread;

	if (nr_threads == MAX_THREADS)
		errx(2, "at most %d threads", MAX_THREADS);

	sem_init(&turns[nr_threads], 0, 0);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	errno = pthread_create(&thread, &attr, take_turns, (void *)nr_threads++);
	if (errno)
		err(1, "pthread_create");
	sem_wait(&done);
}

/*
 * Start @births threads, which each call @work and wait. For each number in the
 * input, all call it again and that many more are born. Print a line after each step.
 */
void crowd_until_eof(long births, void (*work)(long amount))
{
	turn_work = work;
	sem_init(&done, 0, 0);

	do {
		for (long i = 0; i < nr_threads; i++) {
			sem_post(&turns[i]);
			sem_wait(&done);
		}
		while (births-- > 0)
			add_thread();
		printf("%ld\n", nr_threads);
		fflush(stdout);
	} while (scanf("%ld", &births) == 1);
}
