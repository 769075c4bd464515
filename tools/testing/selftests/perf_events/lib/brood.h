/* SPDX-License-Identifier: GPL-2.0 */
/* Short-lived tasks in bulk, threads and some processes, with known faults. */
#ifndef PERF_EVENTS_LIB_BROOD_H
#define PERF_EVENTS_LIB_BROOD_H

#include "check.h"

/*
 * On a team of one: a worker on each CPU spawns its share of @nr_tasks, all at
 * once, and one task in @roam_every exits on the next CPU. Then the team exits.
 * Checks that each task reported its own faults to event 0, which must lead the
 * fault counters, and that the reports balance. Returns 0, or -1 after
 * printing what was wrong.
 */
int run_broods(struct recording *rec, struct team *team, int nr_tasks, int roam_every);

#endif /* PERF_EVENTS_LIB_BROOD_H */
