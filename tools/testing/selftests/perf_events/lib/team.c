// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "team.h"

#define MAX_STEPS	4096
#define STACK_SIZE	(64 * 1024)

/* A step without an action ends its worker. */
struct step {
	struct worker *worker;
	action_t action;
	long arg;
	bool background;
};

static __u64 stamp(const struct team *team)
{
	return team->timed ? clock_ns(CLOCK_MONOTONIC) : 0;
}

static void take_baton(int *baton)
{
	while (!__atomic_exchange_n(baton, 0, __ATOMIC_ACQUIRE))
		futex_wait(baton, 0);
}

/* The script belongs to whoever holds the baton. After the last step, that is the test. */
static void pass_baton(struct team *team)
{
	int *baton = &team->baton;

	if (team->next_step < team->nr_steps)
		baton = &team->script[team->next_step].worker->baton;
	__atomic_store_n(baton, 1, __ATOMIC_RELEASE);
	futex_wake(baton);
}

static int worker_main(void *arg)
{
	struct worker *w = arg;
	struct team *team = w->team;
	struct step step;

	if (!(w->clone_flags & CLONE_THREAD))
		prctl(PR_SET_PDEATHSIG, SIGKILL);

	for (;;) {
		take_baton(&w->baton);
		step = team->script[team->next_step++];
		w->ran_on[lane_of(w->cpu)] = true;

		if (!step.action) {
			pass_baton(team);
			return 0;
		} else if (step.background) {
			__atomic_add_fetch(&team->busy, 1, __ATOMIC_RELAXED);
			pass_baton(team);
			step.action(w, step.arg);
			__atomic_sub_fetch(&team->busy, 1, __ATOMIC_RELEASE);
			futex_wake(&team->busy);
		} else {
			step.action(w, step.arg);
			pass_baton(team);
		}
	}
}

static void queue(struct worker *w, action_t action, long arg, bool background)
{
	struct team *team = w->team;

	if (team->nr_steps == MAX_STEPS)
		team_run(team);
	team->script[team->nr_steps++] = (struct step){ w, action, arg, background };
}

void worker_do(struct worker *w, action_t action, long arg)
{
	queue(w, action, arg, false);
}

void worker_start(struct worker *w, action_t action, long arg)
{
	queue(w, action, arg, true);
}

void team_take_turns(struct team *team, int rounds)
{
	struct worker *w;

	while (rounds--) {
		for_each_worker(w, team) {
			if (!w->exited)
				worker_do(w, act_touch, w->index + 2);
		}
	}
}

void team_run(struct team *team)
{
	recording_route(team->rec);
	pass_baton(team);
	take_baton(&team->baton);
	team->nr_steps = 0;
	team->next_step = 0;
}

bool team_busy(struct team *team)
{
	return __atomic_load_n(&team->busy, __ATOMIC_ACQUIRE);
}

void team_wait(struct team *team)
{
	team_run(team);
	wait_for_zero(&team->busy);
}

void team_stop(struct team *team)
{
	__atomic_store_n(&team->stop, true, __ATOMIC_RELAXED);
	team_wait(team);
	team->stop = false;
}

/* The kernel names the system call only of a task that is off its CPU and the run queue. */
static bool is_asleep(const struct worker *w)
{
	char path[64];
	long call;
	int err;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/syscall", w->pid, w->tid);
	err = read_number(path, &call);
	if (err && err != -EINVAL)
		die("cannot read %s", path);
	return !err && call == SYS_futex;
}

void team_settle(struct team *team)
{
	struct worker *w;

	team_wait(team);
	/* The first pass ends the wakeups that are under way, and the second waits them out. */
	for (int pass = 0; pass < 2; pass++) {
		for_each_worker(w, team) {
			while (!w->exited && !is_asleep(w))
				usleep(100);
		}
	}
}

static struct worker *new_worker(struct team *team, int clone_flags)
{
	struct worker *w = &team->worker[team->nr_workers];

	if (team->nr_workers == MAX_WORKERS)
		die("too many workers");

	w->team = team;
	w->index = team->nr_workers++;
	w->max_touches = team->max_touches;
	w->arena = map_fresh(w->max_touches);
	w->touch = map_resident(w->max_touches * sizeof(*w->touch));
	w->stack = map_resident(STACK_SIZE);
	w->clone_flags = clone_flags | CLONE_VM | CLONE_FILES | CLONE_CHILD_CLEARTID;
	w->alive = 1;
	return w;
}

static void clone_worker(struct worker *w)
{
	w->tid = clone(worker_main, w->stack + STACK_SIZE, w->clone_flags, w, NULL, NULL,
		       &w->alive);
	if (w->tid < 0)
		die("clone");
	w->pid = w->clone_flags & CLONE_THREAD ? getpid() : w->tid;
}

static void act_spawn(struct worker *parent, long index)
{
	struct worker *w = &parent->team->worker[index];

	w->cpu = parent->cpu;
	w->period = parent->team->worker[0].period;
	clone_worker(w);
}

static struct worker *spawn(struct worker *parent, int clone_flags)
{
	struct worker *w = new_worker(parent->team, clone_flags);

	worker_do(parent, act_spawn, w->index);
	/* An empty step, so that the worker is known to be running. */
	worker_do(w, act_touch, 0);
	team_run(w->team);
	return w;
}

struct worker *spawn_thread(struct worker *parent)
{
	return spawn(parent, CLONE_THREAD | CLONE_SIGHAND);
}

struct worker *spawn_process(struct worker *parent)
{
	/* All processes are the test's to wait for; inheritance does not mind. */
	return spawn(parent, CLONE_PARENT | SIGCHLD);
}

void spawn_threads(struct worker *parent, int nr, int cpu)
{
	while (nr--)
		worker_do(spawn_thread(parent), act_move, cpu);
	team_run(parent->team);
}

static void act_spawn_rest(struct worker *parent, long index)
{
	while (index < parent->team->nr_workers)
		act_spawn(parent, index++);
}

void start_spawning(struct worker *parent, int nr)
{
	struct team *team = parent->team;

	worker_start(parent, act_spawn_rest, team->nr_workers);
	while (nr--)
		new_worker(team, CLONE_THREAD | CLONE_SIGHAND);
	team_run(team);
}

struct worker *spawn_thread_with_tid(struct worker *parent, pid_t tid)
{
	struct worker *w;

	/* Some other task may get there first. Running out of workers ends this. */
	do {
		usleep(1000);
		if (write_number(SYSCTL("ns_last_pid"), tid - 1))
			die("ns_last_pid");
		w = spawn_thread(parent);
	} while (w->tid != tid);
	return w;
}

int process_wait(struct worker *w)
{
	struct worker *thread;
	int status;

	team_run(w->team);
	if (waitpid(w->pid, &status, 0) < 0)
		die("waitpid");
	for_each_worker(thread, w->team)
		thread->exited |= thread->pid == w->pid;
	return status;
}

void worker_exit(struct worker *w)
{
	worker_do(w, NULL, 0);
	if (w->pid == w->tid) {
		process_wait(w);
		w->exit_time = stamp(w->team);
		return;
	}

	team_run(w->team);
	wait_for_zero(&w->alive);
	/* The thread clears @alive part of the way through its exit. */
	while (!syscall(SYS_tgkill, w->pid, w->tid, 0))
		usleep(100);
	w->exited = true;
	w->exit_time = stamp(w->team);
}

void team_exit(struct team *team)
{
	int i;

	for (i = team->nr_workers - 1; i >= 0; i--) {
		if (!team->worker[i].exited)
			worker_exit(&team->worker[i]);
	}
}

/* After a fork(), even a page that is mapped may fault on its next use. */
static void make_resident(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512], perms[5];
	void *start, *end;
	char *page;

	if (!maps)
		die("/proc/self/maps");

	/* Keep NUMA balancing and khugepaged from unmapping pages, if they exist. */
	syscall(SYS_set_mempolicy, MPOL_LOCAL, NULL, 0);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);

	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%p-%p %4s", &start, &end, perms) != 3 || perms[0] != 'r' ||
		    strstr(line, "[vvar"))
			continue;
		for (page = start; page < (char *)end; page += page_size()) {
			if (!strcmp(perms, "rw-p"))
				__atomic_add_fetch(page, 0, __ATOMIC_RELAXED);
			else
				touch_page(page);
		}
	}
	fclose(maps);

	/* The vDSO's data. */
	clock_ns(CLOCK_MONOTONIC);
}

struct worker *team_init(struct team *team, struct recording *rec)
{
	struct worker *first;

	memset(team, 0, sizeof(*team));
	pin_to(0);
	make_resident();
	team->max_touches = 2048;
	team->script = map_resident(MAX_STEPS * sizeof(*team->script));

	first = new_worker(team, SIGCHLD);
	clone_worker(first);
	recording_init(rec, first->tid);
	team->rec = rec;
	worker_do(first, act_touch, 0);
	team_run(team);
	return first;
}

void team_free(struct team *team)
{
	struct worker *w;

	for_each_worker(w, team) {
		if (!w->exited && w->pid > 0 && w->pid == w->tid) {
			kill(w->pid, SIGKILL);
			waitpid(w->pid, NULL, 0);
		}
	}
	for_each_worker(w, team) {
		munmap(w->arena, w->max_touches * page_size());
		munmap(w->touch, w->max_touches * sizeof(*w->touch));
		munmap(w->stack, STACK_SIZE);
	}
	if (team->script)
		munmap(team->script, MAX_STEPS * sizeof(*team->script));
	memset(team, 0, sizeof(*team));
}

void team_reset_counts(struct team *team)
{
	struct worker *w;

	for_each_worker(w, team) {
		if (!w->exited)
			memset(w->count, 0, sizeof(w->count));
	}
}

__u64 team_count(const struct team *team, int lane)
{
	const struct worker *w;
	__u64 sum = 0;

	for_each_worker(w, team)
		sum += w->count[lane];
	return sum;
}

static long slice(const struct team *team)
{
	struct rusage usage;

	if (!team->sliced)
		return 0;
	if (getrusage(RUSAGE_THREAD, &usage))
		die("getrusage");
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

void act_touch(struct worker *w, long pages)
{
	int lane = lane_of(w->cpu);

	if (pages > w->max_touches - w->nr_touches)
		die("worker %d is out of pages", w->index);

	while (pages--) {
		struct touch *t = &w->touch[w->nr_touches];

		t->cpu = w->cpu;
		t->counted = !w->team->disabled;
		w->count[lane] += t->counted;
		w->progress[lane] += t->counted;
		t->count = w->count[lane];
		t->progress = w->progress[lane];
		t->period = w->period;
		t->spins = w->spins;

		t->before = stamp(w->team);
		t->slice = slice(w->team);
		touch_page(w->arena + w->nr_touches++ * page_size());
		t->after = stamp(w->team);
	}
}

void act_move(struct worker *w, long cpu)
{
	pin_to(cpu);
	w->cpu = cpu;
	w->ran_on[lane_of(cpu)] = true;
}

void act_spin(struct worker *w, long spins)
{
	w->spins += spins;
	while (spins--)
		asm volatile("");
}

void act_burn(struct worker *w, long msecs)
{
	__u64 end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + msecs * NSEC_PER_MSEC;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		act_spin(w, 20000);
}

static void act_churn(struct worker *w, long spins)
{
	int burst = w->index % 3 + 1, turn = 0;

	while (!__atomic_load_n(&w->team->stop, __ATOMIC_RELAXED) &&
	       w->nr_touches + burst + SPARE_TOUCHES <= w->max_touches) {
		if (w->team->roam && !(++turn % 16))
			act_move(w, (w->cpu + 1) % nr_cpus());
		act_touch(w, burst);
		act_spin(w, spins);
		sched_yield();
	}
}

void team_churn(struct team *team, long spins)
{
	struct worker *w;

	for_each_child(w, team) {
		if (!w->exited)
			worker_start(w, act_churn, spins);
	}
	team_run(team);
}
