// SPDX-License-Identifier: GPL-2.0
/* Threads and processes that know how many page faults they took. */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

long page_size;

char *fresh_pages(long pages)
{
	char *mem = mmap(NULL, pages * page_size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (mem == MAP_FAILED)
		err(1, "mmap");

	/* Fails only where there are no huge pages to turn off. */
	madvise(mem, pages * page_size, MADV_NOHUGEPAGE);
	return mem;
}

/* Shared, so that a child process can leave its result there. */
struct worker *new_worker(const char *name, void (*run)(long amount), long amount)
{
	struct worker *w = mmap(NULL, sizeof(*w), PROT_READ | PROT_WRITE,
				MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (w == MAP_FAILED)
		err(1, "mmap");

	*w = (struct worker) { .name = name, .run = run, .amount = amount };
	return w;
}

/*
 * No fault may follow the last reading. So the first round takes those of
 * reading and storing, and the exit bypasses the C library's cleanup. For a
 * thread that holds only if no fork write-protects its memory meanwhile.
 */
static void *work_and_exit(void *arg)
{
	struct worker *w = arg;
	struct rusage usage;

	w->tid = syscall(SYS_gettid);
	w->run(w->amount);

	for (int i = 0; i < 2; i++) {
		syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
		w->faults = usage.ru_minflt + usage.ru_majflt;
	}
	syscall(SYS_exit, 0);
	return NULL;
}

void start_thread(struct worker *w)
{
	errno = pthread_create(&w->thread, NULL, work_and_exit, w);
	if (errno)
		err(1, "pthread_create");
}

pid_t start_process(struct worker *w)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (!pid)
		work_and_exit(w);
	return pid;
}

void join_thread(struct worker *w)
{
	errno = pthread_join(w->thread, NULL);
	if (errno)
		err(1, "pthread_join");
}

void join_process(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) < 0)
		err(1, "waitpid");
	if (status)
		errx(1, "child %d ended with status %#x", pid, status);
}

void print_worker(const struct worker *w)
{
	printf("%d %s %ld\n", w->tid, w->name, w->faults);
}
