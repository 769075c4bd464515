/* SPDX-License-Identifier: GPL-2.0 */
/* The reading end of an event's ring buffer. */
#ifndef PERF_EVENTS_LIB_RING_H
#define PERF_EVENTS_LIB_RING_H

#include <stddef.h>
#include <linux/perf_event.h>

struct ring {
	struct perf_event_mmap_page *page;	/* NULL while not mapped */
	size_t size;				/* of the data area */
};

/* Room for the largest record. */
union record_buffer {
	struct perf_event_header header;
	__u64 words[65536 / sizeof(__u64)];
};

/* @size is a power of two, and is raised to a page. Returns 0 or -errno. */
int ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

/* Consume a record. Returns 1, 0 if there is none, or -1 if its size is invalid. */
int ring_next(struct ring *ring, union record_buffer *buf);

#endif /* PERF_EVENTS_LIB_RING_H */
