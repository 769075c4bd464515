/* SPDX-License-Identifier: GPL-2.0 */
/* PERF_EVENT_IOC_READ_THREADS, with its entries parsed into records. */
#ifndef PERF_EVENTS_LIB_LIVE_H
#define PERF_EVENTS_LIB_LIVE_H

#include "check.h"

#ifndef PERF_EVENT_IOC_READ_THREADS
struct perf_event_read_threads {
	__u64 entries;		/* a pointer */
	__u32 size;		/* of what it points to, in bytes */
	__u32 nr;		/* set by the kernel */
};

#define PERF_EVENT_IOC_READ_THREADS	_IOWR('$', 114, struct perf_event_read_threads)
#endif

/* The start of each entry of PERF_EVENT_IOC_READ_THREADS. Its read_format follows. */
struct thread_entry {
	__u32 pid, tid;
	__u64 stream_id;
};

/* The size of an entry of @event, or more if members of its group have been closed. */
size_t live_entry_size(const struct recording *rec, int event);

/*
 * Each record looks like the exit record that its thread would write, and has the
 * time at which the call began. Returns their number, or -errno. The caller frees
 * *@threads either way.
 */
int read_live_threads(const struct recording *rec, int event, int lane, struct record **threads);

/*
 * Each live worker has one entry, of its own counts, in each lane that it ran in. None
 * may fault meanwhile. Returns 0, or -1 after printing what was wrong.
 */
int check_live_threads(struct recording *rec, const struct team *team, int event);

#endif /* PERF_EVENTS_LIB_LIVE_H */
