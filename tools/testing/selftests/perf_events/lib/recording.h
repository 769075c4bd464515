/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events opened as perf record opens them: once for each lane, with one ring
 * buffer for each CPU that all events share.
 */
#ifndef PERF_EVENTS_LIB_RECORDING_H
#define PERF_EVENTS_LIB_RECORDING_H

#include "event.h"
#include "lane.h"
#include "ring.h"
#include "uapi.h"

#define MAX_EVENTS	64
#define NO_GROUP	(-1)

struct event {
	struct perf_event_attr attr;
	int leader;		/* its own index if it leads */
	bool closed;
	bool has_outputs;	/* it has been routed */
	int fd[MAX_CPUS];	/* by lane */
	__u64 id[MAX_CPUS];
};

/* Events are numbered from 0 in the order in which they were added. */
struct recording {
	pid_t target;
	size_t ring_size;	/* may be changed before the first event is added */
	struct ring ring[MAX_CPUS];
	int output[MAX_CPUS];	/* the descriptor that each ring is mapped from */
	int nr_events;
	struct event event[MAX_EVENTS];
	size_t nr_records, max_records;
	struct record *record;
};

struct record_iter {
	const struct recording *rec;
	__u32 type;
	size_t next;
};

/* The records of each lane are in the order in which they were written. */
struct record *next_record(struct record_iter *iter);

#define for_each_record(r, rec, type) \
	for (struct record_iter __iter = { rec, type }; (r = next_record(&__iter));)
#define for_each_sample(r, rec)	for_each_record(r, rec, PERF_RECORD_SAMPLE)

void recording_init(struct recording *rec, pid_t target);
void recording_free(struct recording *rec);

/* These return the number of the event, or -errno. */
int recording_add(struct recording *rec, struct perf_event_attr attr, int leader);
/* @attr, leading a minor-faults and a dummy counter. */
int recording_add_group(struct recording *rec, struct perf_event_attr attr);

/*
 * If routed, give the events that are new the rings that are mapped. Their groups
 * cannot grow after that. A team does this whenever it runs.
 */
void recording_route(struct recording *rec);

void recording_close(struct recording *rec, int event);
/* These return 0 or -errno. */
int recording_pause(struct recording *rec, bool pause);
int recording_ioctl(struct recording *rec, int event, unsigned long request, unsigned long arg);
int recording_read(const struct recording *rec, int event, int lane, struct counts *counts);

/* Parse what the rings hold into @rec. Returns 0, or -1 for a malformed record. */
int recording_drain(struct recording *rec);

/* The number of the event that has @id in @lane, or -1. */
int recording_find(const struct recording *rec, int lane, __u64 id);
/* The number of the event that is member @i of @counts, as @event reports them, or -1. */
int recording_member(const struct recording *rec, int event, int lane,
		     const struct counts *counts, int i);

/* In these two, a @tid of 0 matches any. */
size_t count_records(const struct recording *rec, __u32 type, pid_t tid);
struct record *last_record(const struct recording *rec, __u32 type, pid_t tid);

#endif /* PERF_EVENTS_LIB_RECORDING_H */
