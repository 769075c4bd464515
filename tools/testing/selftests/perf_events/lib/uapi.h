/* SPDX-License-Identifier: GPL-2.0 */
/* <linux/perf_event.h>, and what older copies of it lack. */
#ifndef PERF_EVENTS_LIB_UAPI_H
#define PERF_EVENTS_LIB_UAPI_H

#include <linux/perf_event.h>

#ifndef PERF_EVENT_IOC_SET_CPU_OUTPUT
#define PERF_EVENT_IOC_SET_CPU_OUTPUT	_IO('$', 112)
#endif

#ifndef PERF_EVENT_IOC_SET_WINDOW
#define PERF_EVENT_IOC_SET_WINDOW	_IOW('$', 113, __u64)
#endif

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

#endif /* PERF_EVENTS_LIB_UAPI_H */
