// SPDX-License-Identifier: GPL-2.0
/* The monitored tasks: a few breeders, which spawn litters of short-lived tasks. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "stress.h"

#define MAX_LITTER	6
#define MAX_TURNS	4
#define MAX_BURST	12
#define ARENA_PAGES	4096
#define STACK_SIZE	(32 * 1024)

#define THREAD_FLAGS	(CLONE_THREAD | CLONE_SIGHAND | CLONE_CHILD_CLEARTID)

struct task {
	__u64 seed;
	bool thread, execs;
	pid_t tid;
	int alive;
	char *pages;
	char *stack;
};

/* Each breeder is a process, with its own copy of these. */
static struct task litter[MAX_LITTER];
static char *arena;
static size_t arena_used;
static int fail_nth_fd;

static char *fresh_pages(void)
{
	if (arena_used + MAX_TURNS * MAX_BURST > ARENA_PAGES) {
		madvise(arena, ARENA_PAGES * page_size(), MADV_DONTNEED);
		arena_used = 0;
	}
	arena_used += MAX_TURNS * MAX_BURST;
	return arena + (arena_used - MAX_TURNS * MAX_BURST) * page_size();
}

/* The CPU may be offline, in which case the task stays where it is. */
static void wander(__u64 *seed)
{
	try_pin_to(random_below(seed, nr_cpus()));
}

static int task_main(void *arg)
{
	struct task *task = arg;
	int turns = 1 + random_below(&task->seed, MAX_TURNS), burst;

	while (turns--) {
		for (burst = 1 + random_below(&task->seed, MAX_BURST); burst; burst--) {
			touch_page(task->pages);
			task->pages += page_size();
		}
		if (one_in(&task->seed, 24))
			wander(&task->seed);
		else if (turns)
			sched_yield();
	}

	if (task->execs) {
		count(&totals->execs, 1);
		execlp("true", "true", NULL);
		die("cannot run true");
	}
	return 0;
}

static void prepare(struct task *task, __u64 *seed)
{
	task->seed = split_seed(seed);
	task->thread = !one_in(seed, 3);
	task->execs = !task->thread && one_in(seed, 256);
	task->pages = fresh_pages();
	task->alive = 1;
}

/* Make the caller's @nth allocation from now fail, or none if @nth is 0. */
static void fail_allocation(unsigned int nth)
{
	char text[16];

	if (write(fail_nth_fd, text, snprintf(text, sizeof(text), "%u", nth)) < 0)
		die("fail-nth");
}

static void spawn(struct task *task, unsigned int fail_nth)
{
	int flags = CLONE_VM | CLONE_FS | CLONE_FILES | (task->thread ? THREAD_FLAGS : SIGCHLD);

	if (fail_nth)
		fail_allocation(fail_nth);
	task->tid = clone(task_main, task->stack + STACK_SIZE, flags, task, NULL, NULL,
			  &task->alive);
	if (fail_nth)
		fail_allocation(0);
	else if (task->tid < 0)
		die("clone");
	count(task->tid < 0 ? &totals->failed_forks : &totals->lifetimes, 1);
}

static void reap(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) < 0)
		die("waitpid");
	if (status && status != SIGKILL)
		die("a task ended with wait status %#x", status);
}

static void run_litter(__u64 *seed, int size)
{
	struct task *task;

	for (task = litter; task < litter + size; task++) {
		/* Far enough to reach the last event that a task inherits. */
		unsigned int nth = 1 + random_below(seed, 40 * nr_cpus());

		prepare(task, seed);
		spawn(task, one_in(seed, 16) && fail_nth_fd >= 0 ? nth : 0);
	}

	for (task = litter; task < litter + size; task++) {
		bool doomed = one_in(seed, 4);

		if (task->tid < 0)
			continue;
		if (task->thread) {
			wait_for_zero(&task->alive);
			continue;
		}
		if (doomed && !kill(task->tid, SIGKILL))
			count(&totals->kills, 1);
		reap(task->tid);
	}
}

static pid_t fork_task(void)
{
	pid_t pid = fork();

	if (pid < 0)
		die("fork");
	if (pid)
		count(&totals->lifetimes, 1);
	return pid;
}

/* A process whose threads are cut short, by its exit or by an exec in one of them. */
static void run_doomed_process(__u64 *seed)
{
	__u64 own = split_seed(seed);
	bool execs = one_in(seed, 4);
	pid_t pid = fork_task();
	int i;

	if (pid) {
		reap(pid);
		return;
	}

	for (i = 0; i < MAX_LITTER / 2; i++) {
		prepare(&litter[i], &own);
		litter[i].thread = true;
		litter[i].execs = execs && i == MAX_LITTER / 2 - 1;
		spawn(&litter[i], 0);
	}
	sched_yield();
	while (execs)
		pause();
	_exit(0);
}

static __noreturn void breed(struct storm *storm, __u64 seed)
{
	int size;

	fail_nth_fd = open("/proc/self/fail-nth", O_WRONLY | O_CLOEXEC);
	wander(&seed);
	do {
		size = 1 + random_below(&seed, MAX_LITTER);
		if (one_in(&seed, 32))
			wander(&seed);
		if (one_in(&seed, 64))
			run_doomed_process(&seed);
		run_litter(&seed, size);
	} while (__atomic_sub_fetch(&storm->quota, size, __ATOMIC_RELAXED) > 0 && !stopping());
	_exit(0);
}

pid_t storm_start(struct storm *storm, __u64 seed)
{
	pid_t pid;
	int i;

	memset(storm, 0, sizeof(*storm));
	storm->held = 1;
	storm->quota = 60 + random_below(&seed, 400);

	pid = fork_task();
	if (pid) {
		setpgid(pid, pid);
		return pid;
	}

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	arena = map_fresh(ARENA_PAGES);
	for (i = 0; i < MAX_LITTER; i++)
		litter[i].stack = map_resident(STACK_SIZE);
	wait_for_zero(&storm->held);

	for (i = random_below(&seed, MAX_BREEDERS); i >= 0; i--) {
		__u64 own = split_seed(&seed);

		pid = fork_task();
		if (!pid)
			breed(storm, own);
		__atomic_store_n(&storm->breeder[i], pid, __ATOMIC_RELAXED);
	}
	breed(storm, seed);
}

void storm_release(struct storm *storm)
{
	__atomic_store_n(&storm->held, 0, __ATOMIC_RELEASE);
	futex_wake(&storm->held);
}
