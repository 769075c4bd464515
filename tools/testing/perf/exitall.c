// SPDX-License-Identifier: GPL-2.0
/*
 * exitall PROCESSES THREADS PAGES: in each process in turn, every thread touches
 * PAGES on each of two CPUs. Then exit() ends them all at once, as it does a JVM's.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t ready;
static long pages;

static void touch_on(int cpu)
{
	long page_size = sysconf(_SC_PAGESIZE);
	cpu_set_t set;
	char *mem;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);

	mem = mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		   -1, 0);
	if (mem == MAP_FAILED)
		err(1, "mmap");

	madvise(mem, pages * page_size, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		mem[i * page_size] = 1;
}

static void *work(void *arg)
{
	touch_on((long)arg % 2);
	touch_on(!((long)arg % 2));
	pthread_barrier_wait(&ready);
	for (;;)
		pause();
	return NULL;
}

static void run_process(long threads)
{
	pthread_t thread;

	pthread_barrier_init(&ready, NULL, threads + 1);
	for (long i = 0; i < threads; i++) {
		errno = pthread_create(&thread, NULL, work, (void *)i);
		if (errno)
			err(1, "pthread_create");
	}
	pthread_barrier_wait(&ready);

	/* Let them fall asleep, so that both CPUs wake up to end them. */
	usleep(5000);
	exit(0);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: exitall PROCESSES THREADS PAGES");

	pages = atol(argv[3]);
	for (long i = atol(argv[1]); i > 0; i--) {
		pid_t pid = fork();
		int status;

		if (!pid)
			run_process(atol(argv[2]));
		if (pid < 0 || wait(&status) < 0 || status)
			errx(1, "a process failed");
	}
	return 0;
}
