/* SPDX-License-Identifier: GPL-2.0 */
/* Which way the kernel switched between threads: by swapping contexts, or in full. */
#ifndef PERF_EVENTS_LIB_PATH_H
#define PERF_EVENTS_LIB_PATH_H

#include "recording.h"

#define FAST_SWITCH		SYSCTL("perf_event_fast_switch")
#define FAST_SWITCH_COUNT	SYSCTL("perf_event_fast_switch_count")

enum {
	FAST_OFF,
	FAST_DEFAULT,
	FAST_MAX,		/* the same as the default */
};

/* The number of fast switches since boot, or -errno. */
long fast_switches(void);

/*
 * After threads that inherited @rec have switched to each other: the count has
 * moved on from @mark if and only if the kernel's setting allows it for these
 * events. Passes if there is no count that the caller can read.
 */
int check_path(const struct recording *rec, long mark);

#endif /* PERF_EVENTS_LIB_PATH_H */
