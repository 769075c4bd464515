// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "brood.h"

#define MAX_FAULTS	4
#define STACK_SIZE	(32 * 1024)
/* Tasks from each worker between two readings of the rings. */
#define BATCH		100

/* What one task counted in one lane. */
struct tally {
	__u32 tid;
	__u32 lane;
	__u64 faults;
};

struct brood {
	int cpu, roam_every;
	int nr_tasks, max_tasks;
	char *stack, *arena, *next_page;
	struct tally *tally;
	int nr_tallies;
};

static void take_faults(struct brood *b, int cpu, int faults)
{
	if (cpu == b->cpu || !routed)
		b->tally[b->nr_tallies++] = (struct tally){ gettid(), lane_of(cpu) };
	b->tally[b->nr_tallies - 1].faults += faults;
	for (; faults; faults--, b->next_page += page_size())
		touch_page(b->next_page);
}

static int task_main(void *arg)
{
	struct brood *b = arg;
	int next = (b->cpu + 1) % nr_cpus();

	take_faults(b, b->cpu, b->nr_tasks % MAX_FAULTS);
	if (!(b->nr_tasks % b->roam_every)) {
		pin_to(next);
		take_faults(b, next, 1);
	}
	return 0;
}

static void act_breed(struct worker *w, long arg)
{
	struct brood *b = (struct brood *)arg;
	int i, flags;
	pid_t tid;

	/* With CLONE_VFORK, one task at a time uses the stack and the brood. */
	for (i = 0; i < BATCH && b->nr_tasks < b->max_tasks; i++, b->nr_tasks++) {
		flags = b->nr_tasks % 7 ? CLONE_THREAD | CLONE_SIGHAND : 0;
		tid = clone(task_main, b->stack + STACK_SIZE,
			    flags | CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_VFORK, b);
		if (tid < 0 || (!flags && waitpid(tid, NULL, __WALL) < 0))
			die("cannot run a task");
	}
}

static int compare_tallies(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct tally));
}

static bool is_worker(const struct team *team, pid_t tid)
{
	const struct worker *w;

	for_each_worker(w, team) {
		if (w->tid == tid)
			return true;
	}
	return false;
}

static int check_tallies(const struct recording *rec, const struct team *team,
			 struct tally *expected, size_t nr)
{
	struct tally *seen = calloc(rec->nr_records + 1, sizeof(*seen));
	const struct record *r;
	size_t nr_seen = 0, i;
	int err = 0;

	if (!seen)
		die("calloc");
	for_each_record(r, rec, PERF_RECORD_READ) {
		if (!is_worker(team, r->tid))
			seen[nr_seen++] = (struct tally){ r->body.tid, r->lane,
							  r->counts.member[1].value };
	}
	qsort(seen, nr_seen, sizeof(*seen), compare_tallies);
	qsort(expected, nr, sizeof(*expected), compare_tallies);

	if (nr_seen != nr)
		err = complain("%zu exit records, expected %zu", nr_seen, nr);
	for (i = 0; i < nr && !err; i++) {
		if (compare_tallies(&seen[i], &expected[i]))
			err = complain("tid %u did not report %llu faults in lane %u",
				       expected[i].tid, expected[i].faults, expected[i].lane);
	}
	free(seen);
	return err;
}

int run_broods(struct recording *rec, struct team *team, int nr_tasks, int roam_every)
{
	int share = (nr_tasks + nr_cpus() - 1) / nr_cpus();
	size_t size = 2 * share * nr_cpus() * sizeof(struct tally), nr = 0;
	struct brood *broods = map_resident(nr_cpus() * sizeof(*broods)), *b;
	struct tally *tallies = map_resident(size);
	int cpu, err = 0;

	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		b = &broods[cpu];
		b->cpu = cpu;
		b->roam_every = roam_every;
		b->max_tasks = share;
		b->stack = map_resident(STACK_SIZE);
		b->arena = map_fresh(share * MAX_FAULTS);
		b->next_page = b->arena;
		b->tally = tallies + 2 * share * cpu;
		/* A process, so that waiting for it waits for the last of its threads too. */
		worker_do(spawn_process(team->worker), act_move, cpu);
	}

	while (!err && broods->nr_tasks < share) {
		for (cpu = 0; cpu < nr_cpus(); cpu++)
			worker_start(team->worker + 1 + cpu, act_breed, (long)&broods[cpu]);
		team_wait(team);
		err = recording_drain(rec);
	}
	team_exit(team);

	for (b = broods; b < broods + nr_cpus(); b++) {
		memmove(tallies + nr, b->tally, b->nr_tallies * sizeof(*tallies));
		nr += b->nr_tallies;
		munmap(b->arena, share * MAX_FAULTS * page_size());
		munmap(b->stack, STACK_SIZE);
	}
	if (err || recording_drain(rec) || check_tallies(rec, team, tallies, nr) ||
	    check_balance(rec, 0))
		err = -1;
	munmap(tallies, size);
	munmap(broods, nr_cpus() * sizeof(*broods));
	return err;
}
