// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "crowd.h"
#include "live.h"

#define MAX_FAULTS	3
#define STACK_SIZE	4096

struct sleeper {
	pid_t tid;
	int faults;
	char *arena, *stack;
	int starting, held;
	int entries, reports;	/* in the latest check */
};

static void release(int *word)
{
	__atomic_store_n(word, 0, __ATOMIC_RELEASE);
	futex_wake(word);
}

static int sleeper_main(void *arg)
{
	struct sleeper *s = arg;
	int i;

	for (i = 0; i < s->faults; i++)
		touch_page(s->arena + i * page_size());
	release(&s->starting);
	wait_for_zero(&s->held);
	return 0;
}

static void act_gather(struct worker *w, long arg)
{
	const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_THREAD | CLONE_SIGHAND;
	struct crowd *crowd = (struct crowd *)arg;
	int i;

	for (i = 0; i < crowd->size; i++) {
		struct sleeper *s = &crowd->sleeper[i];

		s->tid = clone(sleeper_main, s->stack + STACK_SIZE, flags, s);
		if (s->tid < 0)
			die("clone");
		wait_for_zero(&s->starting);
		__atomic_store_n(&crowd->nr_ready, i + 1, __ATOMIC_RELEASE);
		if (i >= crowd->max_alive)
			release(&s[-crowd->max_alive].held);
	}
}

void start_crowd(struct crowd *crowd, struct worker *parent, int size, int max_alive)
{
	char *arena = map_fresh(size * MAX_FAULTS), *stacks = map_resident(size * STACK_SIZE);
	int i;

	*crowd = (struct crowd){ .size = size, .max_alive = max_alive };
	crowd->sleeper = map_resident(size * sizeof(*crowd->sleeper));
	for (i = 0; i < size; i++) {
		crowd->sleeper[i] = (struct sleeper){
			.faults		= 1 + i % MAX_FAULTS,
			.arena		= arena + i * MAX_FAULTS * page_size(),
			.stack		= stacks + i * STACK_SIZE,
			.starting	= 1,
			.held		= 1,
		};
	}
	worker_do(parent, act_move, 1);
	worker_start(parent, act_gather, (long)crowd);
	team_run(parent->team);
}

static int tick_off(struct crowd *crowd, int nr_ready, const struct record *r, bool live)
{
	struct sleeper *s;

	for (s = crowd->sleeper; s < crowd->sleeper + nr_ready; s++) {
		if (s->tid != r->tid)
			continue;
		s->entries += live;
		s->reports += !live;
		if (r->counts.member[0].value != s->faults)
			return complain("tid %u counts %llu faults, expected %d", r->tid,
					r->counts.member[0].value, s->faults);
	}
	return 0;
}

int check_crowd(struct crowd *crowd, struct recording *rec)
{
	int nr_ready = __atomic_load_n(&crowd->nr_ready, __ATOMIC_ACQUIRE);
	struct record *threads, *r;
	int nr = read_live_threads(rec, 0, lane_of(1), &threads);
	int err = nr < 0 ? complain("READ_THREADS: %s", strerror(-nr)) : recording_drain(rec);
	struct sleeper *s;

	while (!err && nr--)
		err = tick_off(crowd, nr_ready, &threads[nr], true);
	free(threads);
	for_each_record(r, rec, PERF_RECORD_READ)
		err = err ?: tick_off(crowd, nr_ready, r, false);

	for (s = crowd->sleeper; s < crowd->sleeper + nr_ready && !err; s++) {
		if (s->entries > 1 || s->reports > 1 || !(s->entries + s->reports))
			err = complain("tid %d has %d entries and %d exit records", s->tid,
				       s->entries, s->reports);
		s->entries = 0;
		s->reports = 0;
	}
	return err;
}
