// SPDX-License-Identifier: GPL-2.0
/*
 * The steps that give events something to count. A unit of work is one page fault,
 * one hit of the tracepoint and of the breakpoint, and a million instructions.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "plain.h"

#define STACK_SIZE	(32 * 1024)
#define LOOP_SIZE	250

struct thread {
	int tid;		/* cleared when it exits */
	char stack[STACK_SIZE] ATTRIBUTE(__aligned__(16));
};

static struct timeline {
	int nr_units;
	__u64 starts[MAX_UNITS];
} *timeline;

static struct thread passing, partner;
/* The units that the partner has yet to do, or -1 for it to exit */
static int partner_units;
static char *fresh;
static double pace = 1;
static __u64 start_time, a_tick, tick_ns;

/* The same after an exec. QEMU reports only one of two breakpoints on a word. */
__u64 *watched_word(int event)
{
	return (__u64 *)0x20000000 + event;
}

double work_pace(void)
{
	return pace;
}

/* An emulator takes no time over a nop, yet counts it. */
static ATTRIBUTE(__noinline__) void spin(long instructions)
{
	for (long i = instructions / LOOP_SIZE; i; i--)
		asm volatile(".rept %c0; nop; .endr" : : "i" (LOOP_SIZE - 2));
}

static void work(int units)
{
	while (units--) {
		int unit = timeline->nr_units++;

		if (unit >= MAX_UNITS)
			die("more than %d units", MAX_UNITS);
		timeline->starts[unit] = clock_ns(CLOCK_MONOTONIC);

		/* In the middle, away from the ticks and from periods of whole units */
		spin(UNIT_INSTRUCTIONS * pace / 2);
		touch_page(fresh + unit * page_size());
		syscall(SYS_getppid);
		for (int event = 0; event < MAX_EVENTS; event++)
			__atomic_store_n(watched_word(event), unit, __ATOMIC_RELAXED);
		spin(UNIT_INSTRUCTIONS * pace / 2);
	}
}

int unit_at(__u64 time)
{
	int low = 0, high = timeline->nr_units;

	while (low < high) {
		int middle = (low + high) / 2;

		if (timeline->starts[middle] <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void map_work(void)
{
	timeline = map_shared(sizeof(*timeline));
	fresh = map_fresh(MAX_UNITS);
	if (mmap(watched_word(0), page_size(), PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | MAP_FIXED_NOREPLACE,
		 -1, 0) == MAP_FAILED)
		die("cannot map the page to watch");
}

static ATTRIBUTE(__noinline__) void grow_stack(void)
{
	char room[STACK_SIZE];

	explicit_bzero(room, sizeof(room));
}

/* From here on the first thread takes no fault but its work's, until it forks. */
void prepare_work(double new_pace)
{
	pace = new_pace;
	grow_stack();
	if (mlockall(MCL_CURRENT))
		die("mlockall");
	map_work();
	memset(timeline, 0, sizeof(*timeline));
	start_time = clock_ns(CLOCK_MONOTONIC);
}

int work_alone(int units)
{
	map_work();
	work(units);
	return 0;
}

void find_tick(void)
{
	struct timespec resolution;

	clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
	tick_ns = resolution.tv_nsec;

	/* The first change may only be the end of an idle time. */
	for (int i = 0; i < 2; i++) {
		__u64 before = clock_ns(CLOCK_MONOTONIC_COARSE);

		while (clock_ns(CLOCK_MONOTONIC_COARSE) == before)
			spin(LOOP_SIZE);
	}
	a_tick = clock_ns(CLOCK_MONOTONIC);
}

/* Throttling and frequencies go by the tick, so start just after one. */
void await_tick(void)
{
	spin(tick_ns - (clock_ns(CLOCK_MONOTONIC) - a_tick) % tick_ns);
}

__u64 time_since_start(void)
{
	return clock_ns(CLOCK_MONOTONIC) - start_time;
}

int do_work(struct step *step)
{
	work(step->number);
	return 0;
}

static long nr_sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

static void sleep_ns(__u64 ns)
{
	__u64 end = clock_ns(CLOCK_MONOTONIC) + ns;
	struct timespec until = { end / NSEC_PER_SEC, end % NSEC_PER_SEC };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

/* On a busy host the time can be up before the thread has left its CPU. */
int do_sleep(struct step *step)
{
	long before = nr_sleeps();

	for (__u64 ns = step->number * UNIT_NS * pace; ns && nr_sleeps() == before; ns *= 2)
		sleep_ns(ns);
	return 0;
}

int do_move(struct step *step)
{
	return try_pin_to(step->number) ? -errno : 0;
}

static int reap(pid_t pid)
{
	int status;

	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		return -errno;
	return status ? -ECHILD : 0;
}

int do_fork(struct step *step)
{
	pid_t pid = fork();

	if (!pid) {
		work(step->number);
		_exit(0);
	}
	return reap(pid);
}

/* The child does one unit before its exec. */
int do_exec(struct step *step)
{
	char units[16];
	pid_t pid;

	snprintf(units, sizeof(units), "%d", (int)step->number);
	pid = fork();
	if (!pid) {
		sigset_t trap;

		work(1);
		/* A clock can raise one during the exec, which takes the handler away. */
		sigemptyset(&trap);
		sigaddset(&trap, SIGTRAP);
		sigprocmask(SIG_BLOCK, &trap, NULL);
		execl("/proc/self/exe", "plain", "--work", units, NULL);
		_exit(1);
	}
	return reap(pid);
}

/* pthread_create() would take faults of its own. */
static int start_thread(struct thread *thread, int (*function)(void *), void *arg)
{
	int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
		    CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;

	if (thread->tid)
		return -EBUSY;
	if (clone(function, thread->stack + STACK_SIZE, flags, arg, &thread->tid, NULL,
		  &thread->tid) < 0)
		return -errno;
	return 0;
}

static int pass_through(void *step)
{
	return do_work(step);
}

int do_thread(struct step *step)
{
	int err = start_thread(&passing, pass_through, step);

	wait_for_zero(&passing.tid);
	return err;
}

static int take_turns(void *unused)
{
	int units;

	while ((units = __atomic_load_n(&partner_units, __ATOMIC_ACQUIRE)) >= 0) {
		work(units);
		__atomic_store_n(&partner_units, 0, __ATOMIC_RELEASE);
		futex_wake(&partner_units);
		futex_wait(&partner_units, 0);
	}
	return 0;
}

static void tell_partner(int units)
{
	if (!partner.tid)
		die("%s: no thread has been spawned", program->name);
	/* On another CPU it would run beside this thread. */
	pin_to(0);
	__atomic_store_n(&partner_units, units, __ATOMIC_RELEASE);
	futex_wake(&partner_units);
}

int do_spawn(struct step *step)
{
	int err;

	pin_to(0);
	partner_units = 0;
	err = start_thread(&partner, take_turns, NULL);
	sched_yield();
	return err;
}

/* In each turn the first thread does one unit, and its partner two. */
int do_turns(struct step *step)
{
	for (int i = 0; i < step->number; i++) {
		work(1);
		tell_partner(2);
		wait_for_zero(&partner_units);
	}
	return 0;
}

int do_join(struct step *step)
{
	tell_partner(-1);
	wait_for_zero(&partner.tid);
	return 0;
}
