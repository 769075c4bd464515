/* SPDX-License-Identifier: GPL-2.0 */
/* From root to an ordinary user, for the rest of a test. */
#ifndef PERF_EVENTS_LIB_USER_H
#define PERF_EVENTS_LIB_USER_H

#define USER		65534
#define OTHER_USER	65533

/* Become USER, with perf_event_paranoid at 2. Returns 0 or -1. */
int drop_privilege(void);

#endif /* PERF_EVENTS_LIB_USER_H */
