/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The torture driver. Several recorders each run one round after another. In a
 * round, a storm of tasks inherits a random set of events while the recorder
 * meddles with them and audits every record. Half the rounds route their events.
 * Meanwhile CPUs come and go.
 * Before that come the scenes of scene.h, in which the true counts are known.
 *
 * The seed fixes each round's events and the choices of its tasks; how they
 * interleave is up to the kernel.
 */
#ifndef STRESS_H
#define STRESS_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/recording.h"

#define MAX_BREEDERS	3
#define HANG_SECS	300

/* Shared by all processes, and updated with count(). */
struct totals {
	__u64 rounds, lifetimes, execs, kills, failed_forks;
	__u64 records, exit_records, throttles, lost;
	__u64 operations, balances, hotplugs;
	__u64 routed_rounds, windows, live_threads;
	int stop;
};

extern struct totals *totals;

static inline void count(__u64 *total, __u64 nr)
{
	__atomic_add_fetch(total, nr, __ATOMIC_RELAXED);
}

static inline bool stopping(void)
{
	return __atomic_load_n(&totals->stop, __ATOMIC_RELAXED);
}

static inline bool one_in(__u64 *seed, unsigned int n)
{
	return !random_below(seed, n);
}

/* The seed of another sequence. */
static inline __u64 split_seed(__u64 *seed)
{
	__u64 high = random_below(seed, ~0U);

	return high << 32 | random_below(seed, ~0U);
}

/* Shared by a recorder and its storm. */
struct storm {
	int held;			/* until the events are open */
	long quota;			/* of tasks yet to be born */
	pid_t breeder[MAX_BREEDERS];	/* none is reaped before the first task */
};

/* What the audit may expect of an event. */
struct account {
	pid_t target;
	bool unbalanced;		/* its reports need not add up */
	__u64 reset_time;		/* when the latest RESET returned */
	__u64 window;
	struct counts reported[MAX_CPUS];	/* by lane */
};

struct round {
	__u64 seed;
	bool with_times;
	unsigned int operations;	/* a bit for each that may be used */
	bool disturbed;			/* by more than reads: periods are not exact */
	bool stray_ids;			/* of members that could not be opened on all CPUs */
	pid_t first;
	struct storm *storm;

	struct recording rec;
	struct account account[MAX_EVENTS];
	struct stream *streams;
	size_t nr_streams, max_streams;
};

/* Those that return int give 0, or -1 after printing what was wrong. */

/* storm.c: fork the first task, which leads a process group. */
pid_t storm_start(struct storm *storm, __u64 seed);
void storm_release(struct storm *storm);

/* events.c */
bool have_pmu(void);
int open_initial_events(struct round *round);
int open_late_event(struct round *round);
void describe_events(const struct recording *rec);

/* meddle.c */
void choose_operations(struct round *round);
int meddle(struct round *round);

/* audit.c */
int audit_records(struct round *round);
int audit_live_threads(struct round *round, int event, int lane);
int audit_balance(struct round *round);

/* round.c and machine.c: these run until stopping(). */
int run_rounds(__u64 seed);
int run_machine(__u64 seed);

/* scene.c: one TAP line for each scene. They share the @seconds. */
int run_scenes(__u64 seed, __u64 seconds);

#endif /* STRESS_H */
