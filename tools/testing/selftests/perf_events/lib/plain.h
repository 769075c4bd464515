/* SPDX-License-Identifier: GPL-2.0 */
/* One event with a ring of its own, as a program that knows nothing of inherit has. */
#ifndef PERF_EVENTS_LIB_PLAIN_H
#define PERF_EVENTS_LIB_PLAIN_H

#include <sys/types.h>

#include "record.h"
#include "ring.h"

struct plain {
	struct perf_event_attr attr;
	int fd;
	struct ring ring;

	/* Of the records that plain_next() has returned */
	__u64 samples, lost, throttles;
};

/* Not inherited, and its samples read nothing. With no @period it only counts. */
struct perf_event_attr plain_attr(__u32 type, __u64 config, __u64 period);
/* The same, in all modes */
struct perf_event_attr plain_clock(__u64 config, __u64 period);
/* The caller's calls to getppid(), which nothing else makes. Needs root. */
struct perf_event_attr plain_calls(__u64 period);
void make_calls(int nr);

/* As event_open(), with a ring of @pages. It dies of any error. */
void plain_open(struct plain *p, struct perf_event_attr attr, pid_t tid, int cpu, int group_fd,
		size_t pages);
void plain_close(struct plain *p);
void plain_ioctl(struct plain *p, unsigned long request, unsigned long arg);
struct counts plain_read(const struct plain *p);
__u64 plain_count(const struct plain *p);
/* The next record, until the next call; or NULL. */
const struct record *plain_next(struct plain *p);
void plain_drain(struct plain *p);

/* Keep the CPU busy for this long, by the wall clock. */
void spin_for(__u64 nsecs);

#endif /* PERF_EVENTS_LIB_PLAIN_H */
