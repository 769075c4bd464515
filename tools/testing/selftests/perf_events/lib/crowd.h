/* SPDX-License-Identifier: GPL-2.0 */
/* More threads than a team can have. Each takes a known number of faults, and sleeps. */
#ifndef PERF_EVENTS_LIB_CROWD_H
#define PERF_EVENTS_LIB_CROWD_H

#include "team.h"

/* Its memory lasts as long as the test's process. */
struct crowd {
	int size, max_alive;
	int nr_ready;		/* have taken their faults */
	struct sleeper *sleeper;
};

/*
 * As a started step on CPU 1, @parent spawns @size threads, one by one. Beyond
 * @max_alive, the oldest exits for each that is born.
 */
void start_crowd(struct crowd *crowd, struct worker *parent, int size, int max_alive);

/*
 * Read the live threads of event 0, which counts faults. Each of the crowd that was
 * ready must have an entry or an exit record, with its own count, and none has two
 * entries. Returns 0, or -1 after printing what was wrong.
 */
int check_crowd(struct crowd *crowd, struct recording *rec);

#endif /* PERF_EVENTS_LIB_CROWD_H */
