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

	for (cpu = 0; cpu < nr_cpus(); cpu++)
		ring_unmap(&rec->ring[cpu]);
	while (rec->nr_events)
		recording_close(rec, --rec->nr_events);
	free(rec->record);
	recording_init(rec, rec->target);
}

static void attach_ring(struct recording *rec, int fd, int cpu)
{
	if (!rec->nr_events) {
		if (ring_map(&rec->ring[cpu], fd, rec->ring_size))
			die("cannot map a ring buffer");
	} else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rec->event[0].fd[cpu])) {
		die("PERF_EVENT_IOC_SET_OUTPUT");
	}
}

int recording_add(struct recording *rec, struct perf_event_attr attr, int leader)
{
	struct event *event = &rec->event[rec->nr_events];
	int cpu, fd;

	if (rec->nr_events == MAX_EVENTS)
		return -ENOSPC;

	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		fd = event_open(&attr, rec->target, cpu,
				leader == NO_GROUP ? -1 : rec->event[leader].fd[cpu]);
		if (fd < 0) {
			while (cpu--)
				close(event->fd[cpu]);
			return fd;
		}
		event->fd[cpu] = fd;
		event->id[cpu] = event_id(fd);
	}
	for (cpu = 0; cpu < nr_cpus(); cpu++)
		attach_ring(rec, event->fd[cpu], cpu);

	event->attr = attr;
	event->leader = leader == NO_GROUP ? rec->nr_events : leader;
	return rec->nr_events++;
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
	int cpu;

	for (cpu = 0; cpu < nr_cpus() && !rec->event[event].closed; cpu++)
		close(rec->event[event].fd[cpu]);
	rec->event[event].closed = true;
}

int recording_ioctl(struct recording *rec, int event, unsigned long request, unsigned long arg)
{
	int cpu;

	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		if (ioctl(rec->event[event].fd[cpu], request, arg))
			return -errno;
	}
	return 0;
}

int recording_read(const struct recording *rec, int event, int cpu, struct counts *counts)
{
	return event_read(rec->event[event].fd[cpu], rec->event[event].attr.read_format, counts);
}

int recording_find(const struct recording *rec, int cpu, __u64 id)
{
	int event;

	for (event = 0; event < rec->nr_events; event++) {
		if (rec->event[event].id[cpu] == id)
			return event;
	}
	return -1;
}

int recording_member(const struct recording *rec, int event, int cpu,
		     const struct counts *counts, int i)
{
	__u64 format = rec->event[event].attr.read_format;
	int leader = rec->event[event].leader;
	int member;

	if (format & PERF_FORMAT_ID) {
		member = recording_find(rec, cpu, counts->member[i].id);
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
	struct record *record;
	int event = 0;

	if (rec->event[0].attr.sample_type & PERF_SAMPLE_IDENTIFIER)
		event = recording_find(rec, cpu, record_identifier(header));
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
	record->ring = cpu;

	if ((rec->event[event].attr.sample_type & PERF_SAMPLE_CPU) && record->cpu != cpu_id(cpu))
		return complain("record of type %u from CPU %u is in the ring of CPU %d",
				header->type, record->cpu, cpu_id(cpu));
	return 0;
}

int recording_drain(struct recording *rec)
{
	union record_buffer buf;
	int cpu, ret = 0;

	for (cpu = 0; cpu < nr_cpus() && !ret; cpu++) {
		while ((ret = ring_next(&rec->ring[cpu], &buf)) > 0) {
			if (append_record(rec, cpu, &buf.header))
				return -1;
		}
	}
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
