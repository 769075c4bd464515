/* SPDX-License-Identifier: GPL-2.0 */
/* Random schedules of faults, births, exits and ioctls, played on both kinds of switch. */
#ifndef PERF_EVENTS_LIB_DIFFERENTIAL_H
#define PERF_EVENTS_LIB_DIFFERENTIAL_H

#include "recording.h"
#include "team.h"

/* A group that runs beside the software events of every schedule. */
enum extra_group {
	NO_EXTRA_GROUP,
	THROTTLED_CLOCK,
	THROTTLED_CYCLES,
	STARVED_CYCLES,		/* pinned, and now and then a thread finds no counter for it */
};

/*
 * Play @nr schedules, each with the fast switch and without. Every count must be
 * the true one, and the two runs must give the same records, but for those of a
 * throttled group. PERF_EVENTS_TEST_SEED in the environment picks other schedules.
 *
 * Needs root, and starts @team and @rec afresh. Returns 0, or -1 after printing
 * what was wrong.
 */
int play_schedules(struct team *team, struct recording *rec, enum extra_group extra, int nr);

#endif /* PERF_EVENTS_LIB_DIFFERENTIAL_H */
