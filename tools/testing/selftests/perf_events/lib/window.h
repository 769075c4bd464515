/* SPDX-License-Identifier: GPL-2.0 */
/* Samplers whose periods are long and short by turns. */
#ifndef PERF_EVENTS_LIB_WINDOW_H
#define PERF_EVENTS_LIB_WINDOW_H

#include "check.h"

#ifndef PERF_EVENT_IOC_SET_WINDOW
#define PERF_EVENT_IOC_SET_WINDOW	_IOW('$', 113, __u64)
#endif

/* Returns 0 or -errno. */
int set_window(struct recording *rec, int event, __u64 window);

/*
 * The rest return 0, or -1 after printing what was wrong.
 *
 * Open @attr as event 0, with @window and the fault counters, and have switches recorded.
 */
int open_with_window(struct recording *rec, struct perf_event_attr attr, __u64 window);

/*
 * On CPU 0, the workers take turns at @work, for unequal multiples of @amount, until
 * each has had many windows.
 */
int run_windows(struct recording *rec, struct team *team, __u64 window, action_t work,
		long amount);

/*
 * check_samples(), and for each worker: a window follows a long period and holds
 * no switch, and a fixed period varies, by an eighth at most. A hardware sampler
 * of user mode with a fixed period also leaves out no window, and its periods add up
 * to its count.
 */
int check_windows(struct recording *rec, const struct team *team, __u64 window);

#endif /* PERF_EVENTS_LIB_WINDOW_H */
