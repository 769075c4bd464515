/* SPDX-License-Identifier: GPL-2.0 */
/* A group that is throttled much of the time, and what it must have counted. */
#ifndef PERF_EVENTS_LIB_THROTTLE_H
#define PERF_EVENTS_LIB_THROTTLE_H

#include "check.h"

/* On a team of one: three threads fault and spin by turns, at one sample a tick. Needs root. */
int run_throttled(struct recording *rec, struct team *team);

/*
 * After that, and the team's exit: each thread reports to @event, for @member,
 * the faults that it took while @event was not throttled, and no others.
 */
int check_throttled_faults(struct recording *rec, const struct team *team, int event, int member);

/* Over the threads' reports to @event, members @a and @b differ by at most a hundredth. */
int check_twins(struct recording *rec, const struct team *team, int event, int a, int b);

/* For clocks: from one sample to the next, @a and @b mostly count about the same. */
int check_twin_periods(struct recording *rec, const struct team *team, int a, int b);

#endif /* PERF_EVENTS_LIB_THROTTLE_H */
