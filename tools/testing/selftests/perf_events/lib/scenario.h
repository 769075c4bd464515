/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs that apply to more than one kind of sampler. Each takes a team of one,
 * and returns 0, or -1 after printing what was wrong.
 */
#ifndef PERF_EVENTS_LIB_SCENARIO_H
#define PERF_EVENTS_LIB_SCENARIO_H

#include "check.h"

/*
 * Threads of unequal weight take short turns on one CPU, until @event has
 * sampled each of them several times.
 */
int sample_short_turns(struct recording *rec, struct team *team, int event);

/*
 * Lower the sample rate limit until @event is throttled, in threads that take
 * turns and in worker 1 running alone, where only the tick can unthrottle it.
 */
int sample_throttled(struct recording *rec, struct team *team, int event);

/* Do nothing but switch: a number of @times, or until team_stop(). */
void act_switch(struct worker *w, long times);

#endif /* PERF_EVENTS_LIB_SCENARIO_H */
