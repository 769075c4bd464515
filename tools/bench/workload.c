// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads with known counts. Where a mode prints, it is one line for each
 * worker: "<tid> <name> <page faults from its birth to its exit>".
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))

/* One fault for each page. Yielding makes workers on one CPU take turns. */
#define DEFINE_TOUCHER(name)				\
static DISTINCT void name(long pages)			\
{							\
	char *mem = fresh_pages(pages);			\
							\
	for (long i = 0; i < pages; i++) {		\
		mem[i * page_size] = 1;			\
		if (i % 7 == 6)				\
			sched_yield();			\
	}						\
	munmap(mem, pages * page_size);			\
}

DEFINE_TOUCHER(parse_input)
DEFINE_TOUCHER(build_index)
DEFINE_TOUCHER(sort_records)
DEFINE_TOUCHER(pack_blocks)
DEFINE_TOUCHER(write_output)
DEFINE_TOUCHER(touch_pages)

#define DEFINE_SPINNER(name)				\
static DISTINCT void name(long rounds)			\
{							\
	for (long i = 0; i < rounds; i++)		\
		asm("" : : "r" (i));			\
}

DEFINE_SPINNER(spin_short)
DEFINE_SPINNER(spin_medium)
DEFINE_SPINNER(spin_long)

#define WORKER(fn, amount) new_worker(#fn, fn, amount)

static void run_threads(struct worker **w, int nr)
{
	for (int i = 0; i < nr; i++)
		start_thread(w[i]);
	for (int i = 0; i < nr; i++) {
		join_thread(w[i]);
		print_worker(w[i]);
	}
}

static void demo(long pages)
{
	struct worker *threads[] = {
		WORKER(parse_input, pages),
		WORKER(build_index, 2 * pages),
		WORKER(sort_records, 3 * pages),
	};
	struct worker *children[] = {
		WORKER(pack_blocks, 4 * pages),
		WORKER(write_output, 5 * pages),
	};
	pid_t pids[ARRAY_SIZE(children)];

	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		pids[i] = start_process(children[i]);

	run_threads(threads, ARRAY_SIZE(threads));

	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		join_process(pids[i]);
		print_worker(children[i]);
	}
}

static void spin(long rounds)
{
	struct worker *threads[] = {
		WORKER(spin_short, rounds),
		WORKER(spin_medium, 2 * rounds),
		WORKER(spin_long, 4 * rounds),
	};

	run_threads(threads, ARRAY_SIZE(threads));
}

static void touch_on_each_cpu(long pages)
{
	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		cpu_set_t set;

		CPU_ZERO(&set);
		CPU_SET(cpu, &set);
		if (sched_setaffinity(0, sizeof(set), &set))
			err(1, "sched_setaffinity");
		touch_pages(pages);
	}
}

static void migrate(long pages)
{
	struct worker *threads[] = {
		WORKER(touch_on_each_cpu, pages),
		WORKER(touch_on_each_cpu, 2 * pages),
	};

	run_threads(threads, ARRAY_SIZE(threads));
}

static void set_next_pid(pid_t pid)
{
	static const char path[] = "/proc/sys/kernel/ns_last_pid";
	FILE *f = fopen(path, "w");

	if (!f || fprintf(f, "%d", pid - 1) < 0 || fclose(f))
		err(1, "%s", path);
}

/* The counts rise, fall and repeat from one holder of the tid to the next. */
static void reuse(long pages)
{
	static const int scale[] = { 3, 1, 2, 2 };
	pid_t pid = 0;

	for (size_t i = 0; i < ARRAY_SIZE(scale); i++) {
		struct worker *w = WORKER(touch_pages, scale[i] * pages);

		if (pid)
			set_next_pid(pid);
		pid = start_process(w);
		join_process(pid);
		print_worker(w);
	}
}

static void touch_and_exec(long pages)
{
	char arg[32];

	parse_input(pages);
	snprintf(arg, sizeof(arg), "%ld", pages);
	execl("/proc/self/exe", "workload", "touch", arg, NULL);
	err(1, "exec");
}

static void child_exec(long pages)
{
	join_process(start_process(WORKER(touch_and_exec, pages)));
}

static void thread_exec(long pages)
{
	struct worker *w = WORKER(touch_and_exec, pages);

	build_index(3 * pages);
	start_thread(w);
	join_thread(w);
}

static void many(long tasks)
{
	struct worker *w = WORKER(touch_pages, 0);

	for (long i = 0; i < tasks; i++) {
		w->amount = 1 + i % 3;
		if (i % 50) {
			start_thread(w);
			join_thread(w);
		} else {
			join_process(start_process(w));
		}
	}
}

static void touch_and_stop(long pages)
{
	touch_pages(pages);
	raise(SIGSTOP);
}

/* Only a child that has stopped is sure to take no more faults. */
static void linger(long pages)
{
	pid_t pid = start_process(WORKER(touch_and_stop, pages));

	waitpid(pid, NULL, WUNTRACED);
	printf("%d\n", pid);
}

static void touch_twice(long pages)
{
	parse_input(pages);
	kill(getppid(), SIGUSR2);
	if (getchar() == EOF)
		errx(1, "no input");
	build_index(pages);
}

static void two_phases(long pages)
{
	struct worker *first = WORKER(touch_twice, pages);
	struct worker *second = WORKER(sort_records, pages);

	run_threads(&first, 1);
	run_threads(&second, 1);
}

static void keep_touching(long pages)
{
	for (;;) {
		touch_pages(pages);
		usleep(10000);
	}
}

static void churn(long rate)
{
	churn_until_input(rate, touch_on_each_cpu);
}

static void crowd(long threads)
{
	crowd_until_eof(threads, touch_pages);
}

static const struct mode {
	const char *name;
	void (*run)(long amount);
	long amount;
	const char *help;
} modes[] = {
	{ "demo", demo, 1000, "three threads and two children touch N, 2N ... 5N pages" },
	{ "spin", spin, 10000000, "three threads loop N, 2N and 4N times" },
	{ "touch", touch_pages, 100, "touch N pages" },
	{ "forever", keep_touching, 100, "touch N pages and pause, until killed" },
	{ "migrate", migrate, 100, "two threads touch N and 2N pages on each CPU" },
	{ "reuse", reuse, 100, "four children in turn get the same pid (needs root)" },
	{ "exec", child_exec, 100, "a child touches N pages before an exec and N after" },
	{ "thread-exec", thread_exec, 100, "the same by a thread, after its leader touched 3N" },
	{ "many", many, 10000, "N short-lived threads and children, one at a time" },
	{ "linger", linger, 100, "leave a child that has touched N pages; print its pid" },
	{ "phases", two_phases, 100,
	  "touch N, send SIGUSR2 to the parent, wait for input, touch N, and N in a new thread" },
	{ "churn", churn, 500,
	  "start N threads a second until input; those that stayed touch 20 pages on each CPU" },
	{ "crowd", crowd, 10,
	  "N threads stay; for each number in the input they touch pages, and so many are born" },
};

int main(int argc, char **argv)
{
	page_size = sysconf(_SC_PAGESIZE);

	for (size_t i = 0; (argc == 2 || argc == 3) && i < ARRAY_SIZE(modes); i++) {
		long amount = modes[i].amount;
		char *end;

		if (strcmp(argv[1], modes[i].name))
			continue;

		if (argc == 3) {
			amount = strtol(argv[2], &end, 10);
			if (*end || amount <= 0)
				errx(2, "'%s' is not a positive number", argv[2]);
		}
		modes[i].run(amount);
		return 0;
	}

	fprintf(stderr, "usage: workload MODE [N]\n");
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		fprintf(stderr, "  %-12s %s\n", modes[i].name, modes[i].help);
	return 2;
}
