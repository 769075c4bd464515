/* SPDX-License-Identifier: GPL-2.0 */
/* PERF_EVENT_IOC_READ_THREADS, with its entries parsed into records. */
#ifndef PERF_EVENTS_LIB_LIVE_H
#define PERF_EVENTS_LIB_LIVE_H

#include "recording.h"

/* The size of an entry of @event, or more if members of its group have been closed. */
size_t live_entry_size(const struct recording *rec, int event);

/*
 * Each record looks like the exit record that its thread would write, and has the
 * time at which the call began. Returns their number, or -errno. The caller frees
 * *@threads either way.
 */
int read_live_threads(const struct recording *rec, int event, int lane, struct record **threads);

#endif /* PERF_EVENTS_LIB_LIVE_H */
