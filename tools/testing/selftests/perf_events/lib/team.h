/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A workload whose page faults are known exactly.
 *
 * The test opens its events on the team's first worker, from which all other
 * workers descend; the test's own thread is not monitored. Workers share the
 * test's address space, and all that they use is resident, so their only
 * user-mode faults are those that they are told to take. That holds as long as
 * nothing in this address space calls fork().
 *
 * The test queues steps and team_run() plays them in order. Each worker wakes
 * the next and goes to sleep, so workers on one CPU switch straight to each
 * other. Workers have no thread-local storage of their own: an action may make
 * system calls, but must not allocate memory.
 */
#ifndef PERF_EVENTS_LIB_TEAM_H
#define PERF_EVENTS_LIB_TEAM_H

#include <sys/types.h>

#include "recording.h"

#define MAX_WORKERS	64
#define SPARE_TOUCHES	200

/* The truth about one fault. */
struct touch {
	int cpu;
	bool counted;
	__u32 count;		/* the worker's count in @cpu's lane, with this fault */
	__u32 progress;		/* the same, since the period was last set */
	__u32 period;		/* worker::period */
	__u64 before, after;	/* CLOCK_MONOTONIC, with team::timed */
	__u64 spins;		/* worker::spins */
	long slice;		/* the worker's context switches so far, with team::sliced */
};

struct worker {
	struct team *team;
	int index;
	pid_t pid, tid;
	bool exited;
	__u64 exit_time;	/* when worker_exit() saw it gone, with team::timed */
	int cpu;
	bool ran_on[MAX_CPUS];	/* by lane, like @count and @progress */

	char *arena;		/* fault i is taken on page i, and logged in touch[i] */
	struct touch *touch;
	__u32 nr_touches, max_touches;
	__u32 count[MAX_CPUS];
	__u32 progress[MAX_CPUS];
	__u32 period;		/* 0 for the one in the attr */
	__u64 spins;

	int clone_flags;
	char *stack;
	int baton;
	int alive;
};

typedef void (*action_t)(struct worker *w, long arg);

struct team {
	/* For the test to set between runs. */
	__u32 max_touches;	/* of workers yet to be spawned */
	bool disabled;		/* faults are not being counted */
	bool timed;
	bool sliced;
	bool roam;		/* team_churn() also migrates */

	struct recording *rec;
	int nr_workers;
	struct worker worker[MAX_WORKERS];

	struct step *script;
	int nr_steps, next_step;
	int baton;
	int busy;
	bool stop;
};

struct worker_iter {
	const struct team *team;
	int next;
};

static inline struct worker *next_worker(struct worker_iter *iter)
{
	if (iter->next == iter->team->nr_workers)
		return NULL;
	return (struct worker *)&iter->team->worker[iter->next++];
}

#define for_each_worker(w, team) \
	for (struct worker_iter __iter = { team, 0 }; (w = next_worker(&__iter));)
/* All but the first, which the events were opened on. */
#define for_each_child(w, team) \
	for (struct worker_iter __iter = { team, 1 }; (w = next_worker(&__iter));)

/*
 * Moves the caller to CPU 0, and returns the first worker: a process on that CPU.
 * @rec becomes an empty recording of it.
 */
struct worker *team_init(struct team *team, struct recording *rec);
/* Kills the workers that are left. */
void team_free(struct team *team);

/* Queue a step. */
void worker_do(struct worker *w, action_t action, long arg);
/* Queue a step that the following steps, and team_run(), do not wait for. */
void worker_start(struct worker *w, action_t action, long arg);
/* Queue turns for the live workers, in which each takes its own number of faults. */
void team_take_turns(struct team *team, int rounds);

/* The rest all play the queued steps. */
void team_run(struct team *team);
/*
 * Set the live workers, but for the first, going on their own: they fault, spin
 * and yield until team_stop(), or until only SPARE_TOUCHES pages are left.
 */
void team_churn(struct team *team, long spins);
/* Both wait for all started steps. */
void team_wait(struct team *team);
void team_stop(struct team *team);
/* team_wait(), and no worker runs again until it is given a step. */
void team_settle(struct team *team);

/* A worker is born on its parent's CPU. */
struct worker *spawn_thread(struct worker *parent);
struct worker *spawn_process(struct worker *parent);
void spawn_threads(struct worker *parent, int nr, int cpu);
/* As a started step: the last @nr workers get their tids one by one, while the test goes on. */
void start_spawning(struct worker *parent, int nr);
/* Needs root, and that @tid is free. */
struct worker *spawn_thread_with_tid(struct worker *parent, pid_t tid);

/* These return when the tasks are gone. A process must outlive its threads. */
void worker_exit(struct worker *w);
void team_exit(struct team *team);
/* Wait for a process that ends by other means, and return its wait status. */
int process_wait(struct worker *w);

/* Whether a started step is still at work. */
bool team_busy(struct team *team);
/* Account for PERF_EVENT_IOC_RESET. */
void team_reset_counts(struct team *team);
/* The counted faults of all workers in @lane. */
__u64 team_count(const struct team *team, int lane);

void act_touch(struct worker *w, long pages);
void act_move(struct worker *w, long cpu);
/* Run a loop in user mode, for a number of iterations or an amount of CPU time. */
void act_spin(struct worker *w, long spins);
void act_burn(struct worker *w, long msecs);

#endif /* PERF_EVENTS_LIB_TEAM_H */
