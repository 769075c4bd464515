/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <pthread.h>
#include <sys/types.h>

/* Keeps a function under its own name in a profile. */
#define DISTINCT __attribute__((noipa))

struct worker {
	const char *name;
	void (*run)(long amount);
	long amount;

	pthread_t thread;
	/* Set by the worker: all the faults of its life, as getrusage() counts them. */
	pid_t tid;
	long faults;
};

struct worker *new_worker(const char *name, void (*run)(long amount), long amount);
void start_thread(struct worker *w);
pid_t start_process(struct worker *w);
void join_thread(struct worker *w);
void join_process(pid_t pid);
void print_worker(const struct worker *w);

#define CHURN_PAGES 20
void churn_until_input(long rate, void (*work)(long amount));
void crowd_until_eof(long births, void (*work)(long amount));

char *fresh_pages(long pages);
extern long page_size;

#endif
