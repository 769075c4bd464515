// SPDX-License-Identifier: GPL-2.0
/* What must hold of the records, beyond being well formed. */
#include "lib/live.h"
#include "stress.h"

/* The latest record with counts that a stream has had. A free slot has id 0. */
struct stream {
	__u64 id;
	int event, lane;
	__u32 pid, tid;
	bool reported;
	__u64 time, period;
	struct counts counts;
};

static struct stream *find_slot(struct stream *table, size_t size, __u64 id)
{
	size_t i = (id * 0x9e3779b97f4a7c15ULL) >> 32;

	while (table[i % size].id && table[i % size].id != id)
		i++;
	return &table[i % size];
}

static struct stream *find_stream(struct round *round, __u64 id)
{
	struct stream *old = round->streams;
	size_t i, size = round->max_streams;

	if (round->nr_streams >= size / 2) {
		round->max_streams = size ? 4 * size : 1024;
		round->streams = calloc(round->max_streams, sizeof(*old));
		if (!round->streams)
			die("calloc");
		for (i = 0; i < size; i++) {
			if (old[i].id)
				*find_slot(round->streams, round->max_streams, old[i].id) = old[i];
		}
		free(old);
	}
	return find_slot(round->streams, round->max_streams, id);
}

static int nr_members(const struct counts *counts)
{
	return counts->nr < MAX_MEMBERS ? counts->nr : MAX_MEMBERS;
}

static const struct member *find_member(const struct counts *counts, __u64 id)
{
	int i;

	for (i = 0; i < nr_members(counts); i++) {
		if (counts->member[i].id == id)
			return &counts->member[i];
	}
	return NULL;
}

static int audit_members(const struct round *round, const struct stream *s, const struct record *r)
{
	const struct member *now, *before;
	int i, event;

	for (i = 0; i < nr_members(&r->counts); i++) {
		now = &r->counts.member[i];
		event = recording_member(&round->rec, r->event, r->lane, &r->counts, i);
		if (event < 0 && round->stray_ids)
			continue;
		if (event < 0)
			return complain("member %d has the wrong id, %llu", i, now->id);
		if ((__s64)now->value < 0)
			return complain("member %d, event %d, counts %lld", i, event, now->value);

		before = find_member(&s->counts, now->id);
		if (before && now->value < before->value &&
		    round->account[event].reset_time < s->time)
			return complain("member %d, event %d, fell from %llu to %llu", i, event,
					before->value, now->value);
		if (before && now->lost < before->lost)
			return complain("the losses of member %d fell", i);
	}
	return 0;
}

static int audit_period(const struct round *round, const struct record *r)
{
	const struct perf_event_attr *attr = &round->rec.event[r->event].attr;
	const struct member *own = find_member(&r->counts, r->id);

	if (!own && r->counts.nr <= MAX_MEMBERS)
		return complain("the event is missing from its own record");
	if (own && r->header.type == PERF_RECORD_SAMPLE && !round->disturbed && !attr->freq &&
	    is_software(attr, PERF_COUNT_SW_PAGE_FAULTS) && own->value % attr->sample_period)
		return complain("sampled at %llu with period %llu", own->value,
				attr->sample_period);
	return 0;
}

/* With no record lost since the latest, a window follows a long period. */
static int audit_window(const struct round *round, const struct stream *s, const struct record *r)
{
	const struct perf_event_attr *attr = &round->rec.event[r->event].attr;
	const struct member *now = find_member(&r->counts, r->id);
	const struct member *before = find_member(&s->counts, r->id);
	__u64 window = round->account[r->event].window, usual = attr->sample_period;

	if (!window || r->header.type != PERF_RECORD_SAMPLE)
		return 0;
	count(&totals->windows, r->period == window);
	if (round->disturbed)
		return 0;

	if (r->period == window && s->period == window && before && now->lost == before->lost)
		return complain("two windows in a row");
	if (r->period != window && !attr->freq &&
	    (r->period < usual - usual / 8 || r->period > usual + usual / 8 + window))
		return complain("a period of %llu, with window %llu", r->period, window);
	return 0;
}

/* Can @r come after what @s has had? */
static int audit_next(const struct round *round, const struct stream *s, const struct record *r)
{
	/* A thread that execs takes the tid of its leader. */
	if (s->event != r->event || s->lane != r->lane || s->pid != r->pid ||
	    (s->tid != r->tid && r->tid != r->pid))
		return complain("the stream belonged to event %d, %u/%u", s->event, s->pid, s->tid);
	if (!r->counts.nr)
		return 0;

	/* Only a late member, removed on exec, makes a group report before its end. */
	if (s->reported && !round->account[round->rec.event[r->event].leader].unbalanced)
		return complain("the stream goes on after its exit record");
	if (r->counts.running < s->counts.running || r->counts.running > r->counts.enabled)
		return complain("ran for %llu of %llu ns, and before for %llu of %llu",
				r->counts.running, r->counts.enabled, s->counts.running,
				s->counts.enabled);
	return audit_members(round, s, r) ?: audit_period(round, r) ?: audit_window(round, s, r);
}

static int audit_stream(struct round *round, const struct record *r)
{
	struct stream *s = find_stream(round, r->stream_id);

	if (!s->id) {
		*s = (struct stream){ r->stream_id, r->event, r->lane, r->pid, r->tid };
		round->nr_streams++;
	}

	if (audit_next(round, s, r))
		return -1;
	s->tid = r->tid;
	if (!r->counts.nr)
		return 0;

	s->reported = r->header.type == PERF_RECORD_READ;
	s->time = r->time;
	s->period = r->period;
	s->counts = r->counts;
	return 0;
}

static void add_report(struct round *round, const struct record *r)
{
	struct counts *sum = &round->account[r->event].reported[r->lane];
	int i;

	sum->running += r->counts.running;
	for (i = 0; i < nr_members(&r->counts); i++)
		sum->member[i].value += r->counts.member[i].value;
}

static int audit_record(struct round *round, const struct record *r)
{
	switch (r->header.type) {
	case PERF_RECORD_READ:
		if (r->body.pid != r->pid || r->body.tid != r->tid)
			return complain("the body is from %u/%u", r->body.pid, r->body.tid);
		count(&totals->exit_records, 1);
		add_report(round, r);
		return audit_stream(round, r);
	case PERF_RECORD_THROTTLE:
		count(&totals->throttles, 1);
		return r->body.stream_id == r->stream_id ? audit_stream(round, r) :
		       complain("the body has stream %llu", r->body.stream_id);
	case PERF_RECORD_SAMPLE:
		return audit_stream(round, r);
	case PERF_RECORD_LOST:
		count(&totals->lost, r->body.lost);
		return 0;
	default:
		return 0;
	}
}

/*
 * A routed stream spans the rings, which are read one by one. A record that is older
 * than the reading has all its forerunners there, and the rest wait for the next.
 */
int audit_records(struct round *round)
{
	__u64 until = routed ? clock_ns(CLOCK_MONOTONIC) : ~0ULL;
	struct recording *rec = &round->rec;
	const struct record *r;
	size_t nr;

	if (recording_drain(rec))
		return -1;
	for (nr = 0; nr < rec->nr_records && rec->record[nr].time <= until; nr++) {
		r = &rec->record[nr];
		if (audit_record(round, r))
			return complain("in record type %u: event %d, CPU %u, %u/%u, stream %llu",
					r->header.type, r->event, r->cpu, r->pid, r->tid,
					r->stream_id);
	}
	count(&totals->records, nr);
	rec->nr_records -= nr;
	memmove(rec->record, rec->record + nr, rec->nr_records * sizeof(*r));
	return 0;
}

/* An entry is newer than every record that has been audited, but not than those to come. */
static int audit_entry(struct round *round, const struct record *threads, const struct record *r)
{
	struct stream fresh = { r->stream_id, r->event, r->lane, r->pid, r->tid };
	const struct stream *s = find_stream(round, r->stream_id);

	for (; threads < r; threads++) {
		if (threads->stream_id == r->stream_id)
			return complain("the stream has two entries");
	}
	return audit_next(round, s->id ? s : &fresh, r);
}

int audit_live_threads(struct round *round, int event, int lane)
{
	const struct perf_event_attr *attr = &round->rec.event[event].attr;
	struct record *threads, *r;
	int nr = read_live_threads(&round->rec, event, lane, &threads), err = 0;

	if (!attr->inherit_stat && !(attr->sample_type & PERF_SAMPLE_READ))
		err = nr == -EINVAL ? 0 : complain("READ_THREADS of a plain event gave %d", nr);
	else if (nr < 0 && !(nr == -ECHILD && round->disturbed))
		err = complain("READ_THREADS of event %d: %s", event, strerror(-nr));

	for (r = threads; r - threads < nr && !err; r++) {
		if (audit_entry(round, threads, r))
			err = complain("in a live thread: event %d, %u/%u, stream %llu", event,
				       r->pid, r->tid, r->stream_id);
		count(&totals->live_threads, 1);
	}
	free(threads);
	return err;
}

/* With losses, the reports may fall short of the total. They may never exceed it. */
static int compare(const char *what, __u64 reported, __u64 total, bool complete)
{
	if (reported > total || (complete && reported != total))
		return complain("%s: %llu reported, %llu from read()", what, reported, total);
	return 0;
}

static int balance(struct round *round, int event, int lane)
{
	const struct counts *sum = &round->account[event].reported[lane];
	struct counts total;
	bool complete;
	int i, member;

	if (recording_read(&round->rec, event, lane, &total))
		return complain("cannot read");
	complete = !total.member[0].lost;

	for (i = 0; i < nr_members(&total); i++) {
		member = recording_member(&round->rec, event, lane, &total, i);
		if (member < 0)
			return complain("member %d has the wrong id", i);
		/* RESET spares what has been reported, but it races with reporting. */
		if (!round->account[member].reset_time &&
		    compare("count", sum->member[i].value, total.member[i].value, complete))
			return complain("for member %d", i);
	}
	count(&totals->balances, complete);
	return compare("time_running", sum->running, total.running, complete);
}

int audit_balance(struct round *round)
{
	int event, lane;

	for (event = 0; event < round->rec.nr_events; event++) {
		if (!round->rec.event[event].attr.inherit_stat || round->account[event].unbalanced)
			continue;
		for (lane = 0; lane < nr_lanes(); lane++) {
			if (balance(round, event, lane))
				return complain("in the balance of event %d, lane %d", event, lane);
		}
	}
	return 0;
}
