// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>

#include "recording.h"

/* Within the default perf_event_mlock_kb. */
#define DEFAULT_RING_SIZE	(256 * 1024)

void recording_init(struct recording *rec, pid_t target)
{
	memset(rec, 0, sizeof(*rec));
	rec->target = target;
	rec->ring_size = DEFAULT_RING_SIZE;
}

void recording_free(struct recording *rec)
{
	int cpu;

	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		ring_unmap(&rec->ring[cpu]);
		if (routed && rec->nr_events && rec->output[cpu] >= 0)
			close(rec->output[cpu]);
	}
	while (rec->nr_events)
		recording_close(rec, --rec->nr_events);
	free(rec->record);
	recording_init(rec, rec->target);
}

/* The rings belong to the first event, or if that is routed, to the caller's own thread. */
static void map_rings(struct recording *rec)
{
	struct perf_event_attr attr = output_attr();
	int cpu;

	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		rec->output[cpu] = routed ? event_open(&attr, 0, cpu, -1) : rec->event[0].fd[cpu];
		if (ring_map(&rec->ring[cpu], rec->output[cpu], rec->ring_size))
			die("cannot map a ring buffer");
	}
}

int recording_add(struct recording *rec, struct perf_event_attr attr, int leader)
{
	struct event *event = &rec->event[rec->nr_events];
	int lane, fd;

	if (rec->nr_events == MAX_EVENTS)
		return -ENOSPC;

	for (lane = 0; lane < nr_lanes(); lane++) {
		fd = event_open(&attr, rec->target, routed ? -1 : lane,
				leader == NO_GROUP ? -1 : rec->event[leader].fd[lane]);
		if (fd < 0) {
			while (lane--)
				close(event->fd[lane]);
			return fd;
		}
		event->fd[lane] = fd;
		event->id[lane] = event_id(fd);
	}

	if (!rec->nr_events)
		map_rings(rec);
	for (lane = 0; lane < nr_lanes() && rec->nr_events && !routed; lane++) {
		if (ioctl(event->fd[lane], PERF_EVENT_IOC_SET_OUTPUT, rec->output[lane]))
			die("PERF_EVENT_IOC_SET_OUTPUT");
	}

	event->attr = attr;
	event->leader = leader == NO_GROUP ? rec->nr_events : leader;
	return rec->nr_events++;
}

static void route(struct event *event, int output)
{
	if (ioctl(event->fd[0], PERF_EVENT_IOC_SET_CPU_OUTPUT, output))
		die("PERF_EVENT_IOC_SET_CPU_OUTPUT");
	event->has_outputs = true;
}

void recording_route(struct recording *rec)
{
	struct event *first = rec->event, *event;
	int cpu;

	for (event = first; event < first + rec->nr_events && routed; event++) {
		if (event->has_outputs || event->closed)
			continue;
		if (first->has_outputs && !first->closed) {
			route(event, first->fd[0]);
			continue;
		}
		for (cpu = 0; cpu < nr_cpus(); cpu++) {
			if (rec->ring[cpu].page)
				route(event, rec->output[cpu]);
		}
	}
}

int recording_add_group(struct recording *rec, struct perf_event_attr attr)
{
	bool enable = !attr.disabled && attr.type == PERF_TYPE_HARDWARE;
	int leader, ret;

	/* Cycles can overflow at once, and the sample would find only part of the group. */
	attr.disabled |= enable;
	leader = recording_add(rec, attr, NO_GROUP);
	ret = leader;
	if (ret >= 0)
		ret = recording_add(rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), leader);
	if (ret >= 0)
		ret = recording_add(rec, sw_counter(PERF_COUNT_SW_DUMMY), leader);
	if (ret >= 0 && enable) {
		rec->event[leader].attr.disabled = 0;
		ret = recording_ioctl(rec, leader, PERF_EVENT_IOC_ENABLE, 0);
	}
	return ret < 0 ? ret : leader;
}

void recording_close(struct recording *rec, int event)
{
	int lane;

	for (lane = 0; lane < nr_lanes() && !rec->event[event].closed; lane++)
		close(rec->event[event].fd[lane]);
	rec->event[event].closed = true;
}

int recording_pause(struct recording *rec, bool pause)
{
	int cpu;

	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		if (ioctl(rec->output[cpu], PERF_EVENT_IOC_PAUSE_OUTPUT, (unsigned long)pause))
			return -errno;
	}
	return 0;
}

int recording_ioctl(struct recording *rec, int event, unsigned long request, unsigned long arg)
{
	int lane;

	for (lane = 0; lane < nr_lanes(); lane++) {
		if (ioctl(rec->event[event].fd[lane], request, arg))
			return -errno;
	}
	return 0;
}

int recording_read(const struct recording *rec, int event, int lane, struct counts *counts)
{
	return event_read(rec->event[event].fd[lane], rec->event[event].attr.read_format, counts);
}

int recording_find(const struct recording *rec, int lane, __u64 id)
{
	int event;

	for (event = 0; event < rec->nr_events; event++) {
		if (rec->event[event].id[lane] == id)
			return event;
	}
	return -1;
}

int recording_member(const struct recording *rec, int event, int lane,
		     const struct counts *counts, int i)
{
	__u64 format = rec->event[event].attr.read_format;
	int leader = rec->event[event].leader;
	int member;

	if (format & PERF_FORMAT_ID) {
		member = recording_find(rec, lane, counts->member[i].id);
		if (!(format & PERF_FORMAT_GROUP))
			return member == event ? member : -1;
		return member >= 0 && rec->event[member].leader == leader ? member : -1;
	}

	if (!(format & PERF_FORMAT_GROUP))
		return event;
	for (member = leader; member < rec->nr_events; member++) {
		if (rec->event[member].leader == leader && !i--)
			return member;
	}
	return -1;
}

static int append_record(struct recording *rec, int cpu, const struct perf_event_header *header)
{
	static size_t serial;
	struct record *record;
	int event = 0;

	if (rec->event[0].attr.sample_type & PERF_SAMPLE_IDENTIFIER)
		event = recording_find(rec, lane_of(cpu), record_identifier(header));
	if (event < 0)
		return complain("record of type %u has id %llu, unknown on CPU %d",
				header->type, record_identifier(header), cpu_id(cpu));

	if (rec->nr_records == rec->max_records) {
		rec->max_records = 2 * rec->max_records + 1024;
		rec->record = reallocarray(rec->record, rec->max_records, sizeof(*record));
		if (!rec->record)
			die("cannot store %zu records", rec->max_records);
	}

	record = &rec->record[rec->nr_records++];
	if (parse_record(header, &rec->event[event].attr, record))
		return -1;
	record->event = event;
	record->lane = lane_of(cpu);
	record->serial = serial++;

	if ((rec->event[event].attr.sample_type & PERF_SAMPLE_CPU) && record->cpu != cpu_id(cpu))
		return complain("record of type %u from CPU %u is in the ring of CPU %d",
				header->type, record->cpu, cpu_id(cpu));
	return 0;
}

static int compare_records(const void *a, const void *b)
{
	const struct record *one = a, *other = b;

	if (one->time != other->time)
		return one->time < other->time ? -1 : 1;
	return one->serial < other->serial ? -1 : 1;
}

/* A routed stream spans the rings. The records before @old are in order already. */
static void sort_records(struct recording *rec, size_t old)
{
	__u64 earliest = ~0ULL;
	size_t i;

	for (i = old; i < rec->nr_records; i++) {
		if (rec->record[i].time < earliest)
			earliest = rec->record[i].time;
	}
	while (old && rec->record[old - 1].time > earliest)
		old--;
	qsort(rec->record + old, rec->nr_records - old, sizeof(*rec->record), compare_records);
}

int recording_drain(struct recording *rec)
{
	size_t old = rec->nr_records;
	union record_buffer buf;
	int cpu, ret = 0;

	for (cpu = 0; cpu < nr_cpus() && !ret; cpu++) {
		while (rec->ring[cpu].page && (ret = ring_next(&rec->ring[cpu], &buf)) > 0) {
			if (append_record(rec, cpu, &buf.header))
				return -1;
		}
	}
	if (routed && rec->nr_records > old)
		sort_records(rec, old);
	return ret;
}

struct record *next_record(struct record_iter *iter)
{
	while (iter->next < iter->rec->nr_records) {
		struct record *record = &iter->rec->record[iter->next++];

		if (record->header.type == iter->type)
			return record;
	}
	return NULL;
}

size_t count_records(const struct recording *rec, __u32 type, pid_t tid)
{
	struct record *r;
	size_t nr = 0;

	for_each_record(r, rec, type)
		nr += !tid || r->tid == tid;
	return nr;
}

struct record *last_record(const struct recording *rec, __u32 type, pid_t tid)
{
	struct record *r, *last = NULL;

	for_each_record(r, rec, type) {
		if (!tid || r->tid == tid)
			last = r;
	}
	return last;
}
