// SPDX-License-Identifier: GPL-2.0
/* A process that never stops starting threads, to attach to. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

#define NSEC_PER_SEC	1000000000L
#define LIFE_STEP_NS	2000000LL
#define LIFE_STEPS	31
#define LONG_EVERY	8
#define LONG_FACTOR	50
#define STAY_EVERY	32
#define MAX_STAYERS	1000

static struct worker *stayers[MAX_STAYERS];
static atomic_int nr_stayers, nr_brief;
static void (*last_work)(long amount);
static sem_t released;

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (long long)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static int input_before(long long deadline)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	long long left = deadline - now_ns();
	struct timespec timeout = {};

	if (left > 0)
		timeout = (struct timespec) { left / NSEC_PER_SEC, left % NSEC_PER_SEC };
	return ppoll(&input, 1, &timeout, NULL) > 0;
}

static void stay(long amount)
{
	while (sem_wait(&released))
		;
	last_work(amount);
}

static void start_stayer(void)
{
	int i = nr_stayers++;

	if (i >= MAX_STAYERS)
		return;
	stayers[i] = new_worker("stay", stay, CHURN_PAGES);
	start_thread(stayers[i]);
}

/* Lives differ, so that threads from any one list of them keep exiting for a while. */
static void *live_briefly(void *arg)
{
	char *page = fresh_pages(1);
	long i = (long)arg;

	if (i % STAY_EVERY == STAY_EVERY / 2)
		start_stayer();
	input_before(now_ns() + i % LIFE_STEPS * LIFE_STEP_NS * (i % LONG_EVERY ? 1 : LONG_FACTOR));
	*page = 1;
	munmap(page, page_size);
	nr_brief--;
	return NULL;
}

static void start_brief(long i)
{
	pthread_t thread;

	nr_brief++;
	errno = pthread_create(&thread, NULL, live_briefly, (void *)i);
	if (errno)
		err(1, "pthread_create");
	pthread_detach(thread);
}

/*
 * Start @rate brief threads a second until there is input. Now and then the first
 * thread, or a brief one, starts a worker that stays until then and calls @work.
 */
void churn_until_input(long rate, void (*work)(long amount))
{
	long long next;
	long i = 0;

	last_work = work;
	sem_init(&released, 0, 0);

	do {
		next = now_ns() + NSEC_PER_SEC / rate;
		start_brief(i);
		if (i++ % STAY_EVERY == 0)
			start_stayer();
	} while (!input_before(next));

	while (nr_brief)
		usleep(1000);

	for (i = 0; i < nr_stayers && i < MAX_STAYERS; i++)
		sem_post(&released);
	for (i = 0; i < nr_stayers && i < MAX_STAYERS; i++) {
		join_thread(stayers[i]);
		print_worker(stayers[i]);
	}
}
