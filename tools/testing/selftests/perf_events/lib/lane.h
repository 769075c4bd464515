/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two ways to open an event: once on each CPU, or once for all of them and
 * routed to their buffers. A lane is what one descriptor counts, so there is one
 * for each CPU, or else only lane 0.
 */
#ifndef PERF_EVENTS_LIB_LANE_H
#define PERF_EVENTS_LIB_LANE_H

#include "sys.h"

/* Set by PERF_EVENTS_TEST_ROUTED=1. It may change while there is no team or recording. */
extern bool routed;

/* On a hybrid machine, routed cycles count on one kind of core. Use only those CPUs then. */
void keep_counting_cpus(void);

static inline int nr_lanes(void)
{
	return routed ? 1 : nr_cpus();
}

static inline int lane_of(int cpu)
{
	return routed ? 0 : cpu;
}

#endif /* PERF_EVENTS_LIB_LANE_H */
