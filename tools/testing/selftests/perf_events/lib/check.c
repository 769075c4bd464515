// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "check.h"

/* The bounds, inclusive, on a number of faults. */
struct range {
	__u64 min, max;
};

/* Page faults are counted as they begin, and minor faults as they end. */
struct truth {
	struct range begun, ended;
};

static struct truth settled(__u64 faults)
{
	return (struct truth){ { faults, faults }, { faults, faults } };
}

static bool samples_faults(const struct perf_event_attr *attr)
{
	return is_software(attr, PERF_COUNT_SW_PAGE_FAULTS) ||
	       is_software(attr, PERF_COUNT_SW_PAGE_FAULTS_MIN);
}

int blame(const struct record *r)
{
	return complain("in a record of type %u: event %d, CPU %u, tid %u, stream %llu",
			r->header.type, r->event, r->cpu, r->tid, r->stream_id);
}

static __u64 group_size(const struct recording *rec, int event)
{
	__u64 nr = 0;
	int i;

	if (!(rec->event[event].attr.read_format & PERF_FORMAT_GROUP))
		return 1;
	for (i = 0; i < rec->nr_events; i++)
		nr += rec->event[i].leader == rec->event[event].leader && !rec->event[i].closed;
	return nr;
}

static int check_counts(const struct recording *rec, int event, int lane,
			const struct counts *counts, struct truth truth, int flags)
{
	int i, member, prev = -1;

	if (!(flags & ANY_MEMBERS) && counts->nr != group_size(rec, event))
		return complain("%llu members, expected %llu", counts->nr, group_size(rec, event));

	for (i = 0; i < counts->nr && i < MAX_MEMBERS; i++, prev = member) {
		__u64 value = counts->member[i].value;
		const struct perf_event_attr *attr;
		struct range range = { 0, 0 };

		member = recording_member(rec, event, lane, counts, i);
		if (member <= prev)
			return complain("member %d has the wrong id, %llu", i,
					counts->member[i].id);

		attr = &rec->event[member].attr;
		if (is_software(attr, PERF_COUNT_SW_PAGE_FAULTS))
			range = truth.begun;
		else if (is_software(attr, PERF_COUNT_SW_PAGE_FAULTS_MIN))
			range = truth.ended;
		else if (!is_software(attr, PERF_COUNT_SW_DUMMY))
			continue;

		if (flags & PART_TIME)
			range.min = 0;
		if (value < range.min || value > range.max)
			return complain("member %d counts %llu, expected %llu to %llu", i, value,
					range.min, range.max);
	}
	return 0;
}

/* What @r holds for @member, or NULL if that is not in its group. */
static const __u64 *value_of(const struct recording *rec, const struct record *r, int member)
{
	int i;

	for (i = 0; i < r->counts.nr && i < MAX_MEMBERS; i++) {
		if (recording_member(rec, r->event, r->lane, &r->counts, i) == member)
			return &r->counts.member[i].value;
	}
	return NULL;
}

/* @prev is NULL for the first sample of a stream. */
static int check_advance(const struct recording *rec, const struct record *prev,
			 const struct record *r, int flags)
{
	const struct perf_event_attr *attr = &rec->event[r->event].attr;
	const __u64 *own = value_of(rec, r, r->event);
	int i;

	if (!own)
		return complain("the sampler is missing from its own sample");
	if (samples_faults(attr) && !(flags & (ANY_PERIOD | RESETS))) {
		__u64 delta = *own - (prev ? *value_of(rec, prev, r->event) : 0);

		if (delta != attr->sample_period)
			return complain("the sampler advanced by %lld to %llu, with period %llu",
					delta, *own, attr->sample_period);
	}
	if ((attr->read_format & FORMAT_TIMES) == FORMAT_TIMES &&
	    r->counts.running > r->counts.enabled)
		return complain("ran for %llu of %llu ns", r->counts.running, r->counts.enabled);
	if (!prev)
		return 0;

	if (r->lane != prev->lane || r->pid != prev->pid ||
	    (r->tid != prev->tid && !((flags & NEW_TID) && r->tid == r->pid)))
		return complain("the stream belonged to tid %u on CPU %u", prev->tid, prev->cpu);
	if (r->counts.enabled < prev->counts.enabled || r->counts.running < prev->counts.running)
		return complain("a time fell");

	for (i = 0; i < r->counts.nr && i < MAX_MEMBERS && !(flags & RESETS); i++) {
		int member = recording_member(rec, r->event, r->lane, &r->counts, i);
		const __u64 *before = value_of(rec, prev, member);

		if (before && r->counts.member[i].value < *before)
			return complain("member %d fell from %llu to %llu", i, *before,
					r->counts.member[i].value);
	}
	return 0;
}

int check_streams(struct recording *rec, int event, int flags)
{
	const struct record **latest, *r;
	size_t nr = 0, i;
	int err = 0;

	if (recording_drain(rec))
		return -1;
	latest = calloc(rec->nr_records + 1, sizeof(*latest));
	if (!latest)
		die("calloc");

	for_each_sample(r, rec) {
		if (r->event != event)
			continue;
		for (i = 0; i < nr && latest[i]->stream_id != r->stream_id; i++)
			;
		if (check_advance(rec, latest[i], r, flags)) {
			err = blame(r);
			break;
		}
		latest[i] = r;
		nr += i == nr;
	}
	free(latest);
	return nr || err ? err : complain("event %d has no samples", event);
}

static bool is_due(const struct perf_event_attr *attr, const struct touch *t)
{
	return t->counted && !(t->progress % (t->period ? t->period : attr->sample_period));
}

/* The address in a fault sample tells whose fault it is, and which. */
static const struct worker *truth_by_address(const struct team *team, const struct record *r,
					     const struct perf_event_attr *attr, int flags,
					     struct truth *truth)
{
	const struct worker *w;
	const struct touch *t;
	__u64 page;

	for_each_worker(w, team) {
		page = (r->addr - (unsigned long)w->arena) / page_size();
		if (page >= w->nr_touches)
			continue;

		t = &w->touch[page];
		if ((attr->sample_type & PERF_SAMPLE_CPU) && r->cpu != cpu_id(t->cpu)) {
			complain("fault %llu of worker %d was on another CPU", page, w->index);
			return NULL;
		}
		if (lane_of(t->cpu) != r->lane || !t->counted ||
		    (!(flags & (ANY_PERIOD | PART_TIME)) && !is_due(attr, t))) {
			complain("fault %llu of worker %d was not due a sample", page, w->index);
			return NULL;
		}
		*truth = settled(t->count);
		if (is_software(attr, PERF_COUNT_SW_PAGE_FAULTS))
			truth->ended = settled(t->count - 1).ended;
		return w;
	}
	complain("no worker took a fault at %#llx, ip %#llx", r->addr, r->ip);
	return NULL;
}

/* The time of any other sample tells which faults had begun, and which had ended. */
static const struct worker *truth_by_time(const struct team *team, const struct record *r,
					  struct truth *truth)
{
	const struct worker *w;
	const struct touch *t;

	for_each_worker(w, team) {
		if (w->tid != r->tid)
			continue;

		*truth = settled(0);
		for (t = w->touch; t < w->touch + w->nr_touches && t->before <= r->time; t++) {
			if (lane_of(t->cpu) != r->lane)
				continue;
			truth->begun.max = t->count;
			if (t->after < r->time)
				truth->begun.min = t->count;
		}
		truth->ended = truth->begun;
		return w;
	}
	complain("no worker has this tid");
	return NULL;
}

static int check_nr_samples(const struct perf_event_attr *attr, const struct worker *w, __u32 nr)
{
	__u32 i, due = 0;

	for (i = 0; i < w->nr_touches; i++)
		due += is_due(attr, &w->touch[i]);
	if (nr != due)
		return complain("worker %d has %u samples, expected %u", w->index, nr, due);
	return 0;
}

static int check_owner(const struct record *r, const struct worker *w, __u64 streams[][MAX_CPUS])
{
	__u64 *stream = &streams[w->index][r->lane];
	int i;

	if (r->pid != w->pid || r->tid != w->tid)
		return complain("worker %d is %d/%d, not %u/%u", w->index, w->pid, w->tid,
				r->pid, r->tid);
	if (*stream)
		return *stream == r->stream_id ? 0 : complain("its stream was %llu", *stream);

	for (i = 0; i < MAX_WORKERS; i++) {
		if (streams[i][r->lane] == r->stream_id)
			return complain("worker %d has the stream of worker %d", w->index, i);
	}
	*stream = r->stream_id;
	return 0;
}

int check_samples(struct recording *rec, const struct team *team, int event, int flags)
{
	const struct perf_event_attr *attr = &rec->event[event].attr;
	__u64 streams[MAX_WORKERS][MAX_CPUS] = {};
	__u32 nr_samples[MAX_WORKERS] = {};
	const struct worker *w;
	const struct record *r;
	struct truth truth;

	/* A period set by ioctl is in the team's log, not in the attr. */
	if (check_streams(rec, event, flags | (team->worker[0].period ? ANY_PERIOD : 0)))
		return -1;

	for_each_sample(r, rec) {
		if (r->event != event)
			continue;
		if (samples_faults(attr))
			w = truth_by_address(team, r, attr, flags, &truth);
		else
			w = truth_by_time(team, r, &truth);
		if (!w || check_owner(r, w, streams) ||
		    check_counts(rec, event, r->lane, &r->counts, truth, flags))
			return blame(r);
		nr_samples[w->index]++;
	}

	if (!samples_faults(attr) || (flags & (ANY_PERIOD | PART_TIME)))
		return 0;
	for_each_worker(w, team) {
		if (check_nr_samples(attr, w, nr_samples[w->index]))
			return -1;
	}
	return 0;
}

static int read_event(const struct recording *rec, int event, int lane, struct counts *counts)
{
	int err = recording_read(rec, event, lane, counts);

	return err ? complain("cannot read event %d: %s", event, strerror(-err)) : 0;
}

int check_totals(struct recording *rec, const struct team *team, int event)
{
	struct counts counts;
	int lane;

	for (lane = 0; lane < nr_lanes(); lane++) {
		if (read_event(rec, event, lane, &counts) ||
		    check_counts(rec, event, lane, &counts, settled(team_count(team, lane)), EXACT))
			return complain("in read() of event %d in lane %d", event, lane);
	}
	return recording_drain(rec);
}

/* Of the samples that come before @end for the thread, event and lane of @r, the last. */
static const struct record *previous_sample(const struct recording *rec, const struct record *r,
					    const struct record *end)
{
	const struct record *s = end;

	while (s-- > rec->record) {
		if (s->event != r->event || s->lane != r->lane || s->tid != r->tid)
			continue;
		if (s->header.type == PERF_RECORD_SAMPLE)
			return s;
		/* Anything older is from an earlier thread with this tid. */
		if (s->header.type == PERF_RECORD_READ)
			break;
	}
	return NULL;
}

int check_report(const struct recording *rec, const struct record *r, const struct worker *w,
		 const struct record *end)
{
	const struct record *sample = previous_sample(rec, r, end);

	if (r->pid != w->pid || r->body.pid != w->pid || r->body.tid != w->tid)
		return complain("worker %d is %d/%d, not %u/%u with pid %u in the trailer",
				w->index, w->pid, w->tid, r->body.pid, r->body.tid, r->pid);
	if (sample && sample->stream_id != r->stream_id)
		return complain("its samples have stream %llu", sample->stream_id);
	return check_counts(rec, r->event, r->lane, &r->counts, settled(w->count[r->lane]), EXACT);
}

int check_exit_records(struct recording *rec, const struct team *team, int event)
{
	bool reported[MAX_WORKERS][MAX_CPUS] = {};
	const struct worker *w;
	const struct record *r;
	int lane;

	if (recording_drain(rec))
		return -1;

	for_each_record(r, rec, PERF_RECORD_READ) {
		if (r->event != event)
			continue;
		for_each_worker(w, team) {
			if (w->tid == r->tid && w->exited && w->ran_on[r->lane] &&
			    !reported[w->index][r->lane])
				break;
		}
		if (!w) {
			complain("no such report is due");
			return blame(r);
		}
		if (check_report(rec, r, w, r))
			return blame(r);
		reported[w->index][r->lane] = true;
	}

	for_each_worker(w, team) {
		for (lane = 0; lane < nr_lanes(); lane++) {
			if (w->exited && w->ran_on[lane] && !reported[w->index][lane])
				return complain("worker %d did not report event %d in lane %d",
						w->index, event, lane);
		}
	}
	return 0;
}

int check_balance(struct recording *rec, int event)
{
	const struct record *r;
	struct counts rest;
	int lane, i;

	if (recording_drain(rec))
		return -1;

	for (lane = 0; lane < nr_lanes(); lane++) {
		if (read_event(rec, event, lane, &rest))
			return -1;
		for_each_record(r, rec, PERF_RECORD_READ) {
			if (r->event != event || r->lane != lane)
				continue;
			rest.running -= r->counts.running;
			for (i = 0; i < MAX_MEMBERS; i++)
				rest.member[i].value -= r->counts.member[i].value;
		}

		/* Not time_enabled: that also passes on CPUs that a thread never ran on. */
		if (rest.running)
			return complain("lane %d: time_running is off by %lld", lane,
					rest.running);
		for (i = 0; i < MAX_MEMBERS; i++) {
			if (rest.member[i].value)
				return complain("lane %d: member %d is off by %lld", lane, i,
						rest.member[i].value);
		}
	}
	return 0;
}

static int check_throttle_record(const struct recording *rec, const struct record *r)
{
	const struct record *s;

	if (r->body.id != r->id || r->body.stream_id != r->stream_id)
		return complain("the body has id %llu and stream %llu", r->body.id,
				r->body.stream_id);

	for_each_sample(s, rec) {
		bool same_thread = s->tid == r->tid, same_stream = s->stream_id == r->stream_id;

		if (s->event == r->event && s->lane == r->lane && same_thread != same_stream)
			return complain("tid %u samples in stream %llu", s->tid, s->stream_id);
	}
	return 0;
}

/* Mainline writes these in the leader's name, and the backports in the sampler's. */
bool is_throttle_record(const struct recording *rec, const struct record *r, int event)
{
	if (r->header.type != PERF_RECORD_THROTTLE && r->header.type != PERF_RECORD_UNTHROTTLE)
		return false;
	return r->event == event || r->event == rec->event[event].leader;
}

int check_throttle_records(struct recording *rec, int event)
{
	const struct record *r;
	size_t nr = 0;

	if (recording_drain(rec))
		return -1;

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		if (!is_throttle_record(rec, r, event))
			continue;
		if (check_throttle_record(rec, r))
			return blame(r);
		nr++;
	}
	return nr ? 0 : complain("event %d was never throttled", event);
}
