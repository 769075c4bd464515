/* SPDX-License-Identifier: GPL-2.0 */
/* Operations on a group that race with switches between the threads that hold it. */
#ifndef PERF_EVENTS_LIB_RACE_H
#define PERF_EVENTS_LIB_RACE_H

#include "check.h"

struct race {
	/* Called over and over. Returns 0 or -errno. */
	int (*disturb)(struct recording *rec, int iteration);
	int flags;		/* what the samples taken meanwhile cannot be held to */
	int extra_members;
	bool roam;
};

extern const struct race race_read, race_migration, race_reset, race_period, race_disable,
			 race_close;

/*
 * Open @sampler as the leader of the fault counters on a team of one, and race.
 * Afterwards the counts must be exact again. Returns 0, or -1 after printing
 * what was wrong.
 */
int run_race(struct recording *rec, struct team *team, struct perf_event_attr sampler,
	     const struct race *race);

#endif /* PERF_EVENTS_LIB_RACE_H */
