/* SPDX-License-Identifier: GPL-2.0 */
/* Attributes for inherited events, and the system calls on one event. */
#ifndef PERF_EVENTS_LIB_EVENT_H
#define PERF_EVENTS_LIB_EVENT_H

#include <stdbool.h>
#include <sys/types.h>

#include "record.h"

/* An inherited event that counts in user mode and is read by itself. */
struct perf_event_attr counter_attr(__u32 type, __u64 config);
/* The same, with a sample of its whole group every @period. */
struct perf_event_attr sampler_attr(__u32 type, __u64 config, __u64 period);

struct perf_event_attr sw_counter(__u64 config);
struct perf_event_attr fault_sampler(__u64 period);
/* An event that does nothing but own a ring. */
struct perf_event_attr output_attr(void);
/* @attr, with a PERF_RECORD_READ from each thread that exits. */
struct perf_event_attr reporting(struct perf_event_attr attr);

bool is_software(const struct perf_event_attr *attr, __u64 config);

/* @cpu is an index, or -1 for any. Returns a descriptor or -errno. */
int event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd);
/* Whether the event can be opened on the caller: 0 or -errno. */
int event_probe(const struct perf_event_attr *attr);
__u64 event_id(int fd);
/* Returns 0 or -errno; -EBADMSG if the result does not fit @read_format. */
int event_read(int fd, __u64 read_format, struct counts *counts);

#endif /* PERF_EVENTS_LIB_EVENT_H */
