// SPDX-License-Identifier: GPL-2.0
/*
 * cost CASE THREADS LEADER SIZE read|plain|gator: print what one operation costs
 * under an inherited group, in nanoseconds (bytes for "memory", IPIs for "roam",
 * writes to the PMU in 100 switches for "writes"), or "-" if the kernel refuses the
 * group. Under -icount shift=0 a nanosecond is an instruction. With a SIZE of 0 it
 * opens nothing, and can run under perf.
 */
#define _GNU_SOURCE

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "cost.h"

#define SWITCHES	20000
#define TASKS		1000
#define PAGES		4096
#define SPINS		20000000
#define TICKS		9
#define MAX_THREADS	1000
#define NEVER		1000000000ULL

static struct group group = { .period = NEVER };
static int nr_threads;
static pthread_barrier_t barrier;
static double result;

static double now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1e9 + ts.tv_nsec;
}

/* See tools/vm/pmu/registers.c. */
static double pmu_writes(void)
{
#ifdef __x86_64__
	unsigned int writes = 0x400000f0;

	asm volatile("cpuid" : "+a" (writes) : : "ebx", "ecx", "edx");
	return 100.0 * writes;
#else
	errx(1, "only the x86 guest counts the writes to its PMU");
#endif
}

/* What switches are measured by */
static double (*gauge)(void) = now;

/* Let the kernel finish its deferred work, which SCHED_FIFO would leave pending. */
static void settle(void)
{
	sleep(2);
}

static void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

static pthread_t start(void *(*fn)(void *), long index)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 * 1024);
	if (pthread_create(&thread, &attr, fn, (void *)index))
		errx(1, "cannot create a thread");
	return thread;
}

/* Run @fn in each of the threads. With @first, the caller is one of them. */
static void run_threads(void *(*fn)(void *), bool first)
{
	pthread_t thread[MAX_THREADS];
	long i;

	pthread_barrier_init(&barrier, NULL, nr_threads);
	for (i = first; i < nr_threads; i++)
		thread[i] = start(fn, i);
	if (first)
		fn(NULL);
	for (i = first; i < nr_threads; i++)
		pthread_join(thread[i], NULL);
}

/* Under SCHED_FIFO each yield is one switch. The rounds at either end are left out. */
static void *yield(void *index)
{
	int i, rounds = SWITCHES / nr_threads;
	double begin = 0;

	pthread_barrier_wait(&barrier);
	for (i = -3; i < rounds + 3; i++) {
		if (!index && !i)
			begin = gauge();
		if (!index && i == rounds)
			result = (gauge() - begin) / rounds / nr_threads;
		sched_yield();
	}
	return NULL;
}

static void cost_switch(void)
{
	run_threads(yield, false);
}

static void cost_writes(void)
{
	gauge = pmu_writes;
	cost_switch();
}

static void cost_first(void)
{
	run_threads(yield, true);
}

static sem_t turn[2];

/* Each hop is one switch to the idle task and one from it. */
static void *hop(void *index)
{
	int i, me = !!index, hops = SWITCHES / 10;
	double begin;

	pin_to(me);
	pthread_barrier_wait(&barrier);
	begin = now();
	for (i = 0; i < hops; i += 2) {
		sem_wait(&turn[me]);
		sem_post(&turn[!me]);
	}
	result = (now() - begin) / hops;
	return NULL;
}

static void cost_idle(void)
{
	sem_init(&turn[0], 0, 1);
	sem_init(&turn[1], 0, 0);
	run_threads(hop, false);
}

/* Runs are compared, so each must be of the same instructions. */
static __attribute__((noipa)) void work(int share)
{
	size_t i, size = getpagesize();
	char *pages;

	if (!strcmp(group.leader, "page-faults")) {
		pages = mmap(NULL, PAGES * size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		for (i = 0; i < PAGES / share; i++)
			__atomic_load_n(pages + i * size, __ATOMIC_RELAXED);
	} else {
		for (i = 0; i < SPINS / share; i++)
			asm("");
	}
}

static double time_work(void)
{
	double begin = now();

	work(1);
	return now() - begin;
}

static double bare_work;

static void *sample(void *index)
{
	long samples;

	work(100);
	samples = group_samples();
	result = time_work() - bare_work;
	result /= group_samples() - samples;
	return NULL;
}

static void cost_sample(void)
{
	run_threads(sample, false);
}

static void *just_work(void *index)
{
	work(100);
	result = time_work();
	return NULL;
}

static void cost_work(void)
{
	run_threads(just_work, false);
}

static void *nothing(void *index)
{
	return NULL;
}

static void cost_thread(void)
{
	double begin = now();
	int i;

	for (i = 0; i < TASKS; i++)
		pthread_join(start(nothing, 0), NULL);
	result = (now() - begin) / TASKS;
}

static long function_call_ipis(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	long first, second;
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		if (strstr(line, "Function call") &&
		    sscanf(line, "%*s %ld %ld", &first, &second) == 2) {
			fclose(file);
			return first + second;
		}
	}
	errx(1, "cannot read the IPIs from /proc/interrupts");
}

static void *roam(void *index)
{
	pin_to(1);
	pin_to(0);
	return NULL;
}

/* Each thread has counted on another CPU than the one on which it exits. */
static void cost_roam(void)
{
	long begin;
	int i;

	/* On the other CPU, each join would be woken by an IPI. */
	pin_to(0);
	begin = function_call_ipis();
	for (i = 0; i < nr_threads; i++)
		pthread_join(start(roam, 0), NULL);
	result = function_call_ipis() - begin;
}

static void cost_fork(void)
{
	double begin = now();
	int i;

	for (i = 0; i < TASKS; i++) {
		if (!fork())
			_exit(0);
		if (wait(NULL) < 0)
			err(1, "fork");
	}
	result = (now() - begin) / TASKS;
}

/* A tick is a gap between two readings of the clock. The least has no other work in it. */
static void cost_tick(void)
{
	double last = now();
	int ticks = 0;

	while (ticks < TICKS) {
		double gap = now() - last;

		if (gap > 2000 && (!ticks++ || gap < result))
			result = gap;
		last += gap;
	}
}

/* Enable a software sibling of a clock, with the group as a bystander. */
static void cost_enable(void)
{
	struct group mixed = { .leader = "cpu-clock", .size = 2, .period = NEVER };
	int i;

	group_open(&mixed);
	for (i = 0; i < TASKS; i++) {
		double begin;

		ioctl(group_last_member(), PERF_EVENT_IOC_DISABLE, 0);
		begin = now();
		if (ioctl(group_last_member(), PERF_EVENT_IOC_ENABLE, 0))
			err(1, "ENABLE");
		result += (now() - begin) / TASKS;
	}
}

static double slab_bytes(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	char line[128];
	double kb = 0;

	while (file && fgets(line, sizeof(line), file) && sscanf(line, "Slab: %lf", &kb) != 1)
		;
	if (!kb)
		errx(1, "cannot read Slab from /proc/meminfo");
	fclose(file);
	return kb * 1024;
}

static void *stay(void *index)
{
	if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
		result = (slab_bytes() - result) / nr_threads;
	return NULL;
}

static void cost_memory(void)
{
	result = slab_bytes();
	run_threads(stay, false);
}

static const struct {
	const char *name;
	void (*measure)(void);
} cases[] = {
	{ "switch", cost_switch }, { "first", cost_first }, { "idle", cost_idle },
	{ "sample", cost_sample }, { "thread", cost_thread }, { "fork", cost_fork },
	{ "memory", cost_memory }, { "work", cost_work }, { "roam", cost_roam },
	{ "tick", cost_tick }, { "enable", cost_enable }, { "writes", cost_writes }, {}
};

int main(int argc, char **argv)
{
	struct sched_param param = { .sched_priority = 1 };
	int i = 0;

	if (argc != 6)
		errx(1, "usage: cost CASE THREADS LEADER SIZE read|plain|gator");
	while (cases[i].name && strcmp(cases[i].name, argv[1]))
		i++;
	if (!cases[i].name)
		errx(1, "unknown case '%s'", argv[1]);
	nr_threads = atoi(argv[2]);
	if (nr_threads < 1 || nr_threads > MAX_THREADS)
		errx(1, "THREADS must be 1 to %d", MAX_THREADS);
	group.leader = argv[3];
	group.size = atoi(argv[4]);
	group.gator = !strcmp(argv[5], "gator");
	group.read = group.gator || !strcmp(argv[5], "read");

	settle();
	pin_to(0);
	if (sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "SCHED_FIFO");
	if (cases[i].measure == cost_sample) {
		group.period = strcmp(group.leader, "page-faults") ? 50000 : 1;
		work(100);
		bare_work = time_work();
	}
	if (cases[i].measure == cost_tick) {
		group.freq = true;
		group.period = 1;
	}
	if (!group_open(&group))
		return puts("-") < 0;

	settle();
	cases[i].measure();
	printf("%.0f\n", result);
	return 0;
}
