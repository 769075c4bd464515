// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "live.h"

size_t live_entry_size(const struct recording *rec, int event)
{
	int i, nr = 0;

	for (i = 0; i < rec->nr_events; i++)
		nr += rec->event[i].leader == rec->event[event].leader;
	return sizeof(struct thread_entry) + counts_size(rec->event[event].attr.read_format, nr);
}

/* The entries are all of one size. Returns that, or 0 if this one is malformed. */
static size_t parse_entry(const struct thread_entry *entry, __u64 read_format, size_t room,
			  struct record *r)
{
	const __u64 *values = (const __u64 *)(entry + 1);
	size_t size = counts_size(read_format, *values);

	if (sizeof(*entry) + size > room || parse_counts(values, size, read_format, &r->counts))
		return 0;
	r->header.type = PERF_RECORD_READ;
	r->pid = entry->pid;
	r->tid = entry->tid;
	r->body.pid = entry->pid;
	r->body.tid = entry->tid;
	r->stream_id = entry->stream_id;
	return sizeof(*entry) + size;
}

int read_live_threads(const struct recording *rec, int event, int lane, struct record **threads)
{
	const struct event *own = &rec->event[event];
	struct perf_event_read_threads arg = {};
	size_t offset = 0, size;
	char *entries = NULL;
	__u64 time;
	int i, err;

	do {
		arg.size = (2 * arg.nr + 128) * live_entry_size(rec, event);
		entries = realloc(entries, arg.size);
		if (!entries)
			die("realloc");
		arg.entries = (unsigned long)entries;
		time = clock_ns(CLOCK_MONOTONIC);
		err = ioctl(own->fd[lane], PERF_EVENT_IOC_READ_THREADS, &arg) ? -errno : 0;
	} while (err == -ENOSPC);

	*threads = calloc(arg.nr + 1, sizeof(**threads));
	if (!*threads)
		die("calloc");
	for (i = 0; i < arg.nr && !err; i++, offset += size) {
		struct record *r = *threads + i;

		*r = (struct record){ .time = time, .id = own->id[lane], .event = event };
		r->lane = lane;
		size = parse_entry((void *)(entries + offset), own->attr.read_format,
				   arg.size - offset, r);
		if (!size)
			err = -EBADMSG;
	}
	free(entries);
	return err ?: arg.nr;
}

static int check_live_worker(const struct recording *rec, const struct worker *w, int lane,
			     const struct record *threads, int nr)
{
	int entries = 0, due = !w->exited && w->ran_on[lane];
	const struct record *r;

	for (r = threads; r < threads + nr; r++) {
		if (r->tid != w->tid)
			continue;
		if (check_report(rec, r, w, rec->record + rec->nr_records))
			return blame(r);
		entries++;
	}
	if (entries != due)
		return complain("worker %d has %d entries, expected %d", w->index, entries, due);
	return 0;
}

int check_live_threads(struct recording *rec, const struct team *team, int event)
{
	int lane, nr, due, err = recording_drain(rec);
	const struct worker *w;
	struct record *threads;

	for (lane = 0; lane < nr_lanes() && !err; lane++) {
		nr = read_live_threads(rec, event, lane, &threads);
		if (nr < 0)
			err = complain("READ_THREADS: %s", strerror(-nr));
		due = 0;
		for_each_worker(w, team) {
			err = err ?: check_live_worker(rec, w, lane, threads, nr);
			due += !w->exited && w->ran_on[lane];
		}
		if (!err && nr != due)
			err = complain("%d entries, expected %d", nr, due);
		free(threads);
	}
	return err;
}
