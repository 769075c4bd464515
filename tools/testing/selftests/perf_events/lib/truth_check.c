// SPDX-License-Identifier: GPL-2.0
/* Work out from a ledger the bounds of each count, and hold the kernel to them. */
#include <stdlib.h>
#include <string.h>

#include "truth.h"

#define NEVER	(~0ULL)

struct range {
	__u64 min, max;
};

/* One worker's share of one event in one lane. */
struct share {
	struct ledger *ledger;
	const struct worker *w;
	int event, lane;
	/* First what fault i counts for; then what the faults before it do. */
	struct range *count;
};

static bool counts_faults(const struct perf_event_attr *attr)
{
	return is_software(attr, PERF_COUNT_SW_PAGE_FAULTS) ||
	       is_software(attr, PERF_COUNT_SW_PAGE_FAULTS_MIN);
}

static bool concerns(const struct change *c, const struct share *s, int event)
{
	return (c->events >> event & 1) &&
	       (c->kind != STARVED || (c->worker == s->w && c->lane == s->lane));
}

/* Whether @c turns @event on or off. A leader that is closed stops holding its siblings back. */
static bool switches(const struct change *c, const struct share *s, int event, bool *on)
{
	if (c->kind == ZEROED || !concerns(c, s, event))
		return false;
	*on = c->kind == ENABLED || c->kind == CLOSED;
	return true;
}

/* Take away the faults that come while @event is off. */
static void apply_switches(struct share *s, int event)
{
	const struct change *next = s->ledger->change, *end = next + s->ledger->nr_changes, *c;
	bool on = !s->ledger->rec->event[event].attr.disabled, to;
	__u32 i;

	for (i = 0; i < s->w->nr_touches; i++) {
		const struct touch *t = &s->w->touch[i];
		bool maybe_on, maybe_off;

		while (next < end && next->after < t->before)
			switches(next++, s, event, &on);
		maybe_on = on;
		maybe_off = !on;
		for (c = next; c < end && c->before <= t->after; c++) {
			if (switches(c, s, event, &to)) {
				maybe_on |= to;
				maybe_off |= !to;
			}

			/*
			 * These put other events on the PMU anew too. A fault that is
			 * walking the list of software events just then can miss one,
			 * or come to it twice.
			 */
			if (c->kind == ENABLED || c->kind == CLOSED) {
				s->count[i].min = 0;
				s->count[i].max = s->count[i].max ? 2 : 0;
			}
		}
		if (maybe_off)
			s->count[i].min = 0;
		if (!maybe_on)
			s->count[i].max = 0;
	}
}

/* How many of the worker's faults had ended before @time, or had begun by it. */
static __u32 faults_by(const struct worker *w, __u64 time, bool ended)
{
	__u32 low = 0, high = w->nr_touches;

	while (low < high) {
		__u32 i = (low + high) / 2;

		if (ended ? w->touch[i].after < time : w->touch[i].before <= time)
			low = i + 1;
		else
			high = i;
	}
	return low;
}

/*
 * Take away the faults that come while @sampler is throttled. To disable or close
 * it, or to break the group up, may let the others go on without a record.
 */
static void apply_throttle(struct share *s, int sampler, __u64 start, __u64 end)
{
	int leader = s->ledger->rec->event[sampler].leader, i;
	const struct touch *t, *first = NULL;
	__u64 certain = end;

	for (i = 0; i < s->ledger->nr_changes; i++) {
		const struct change *c = &s->ledger->change[i];
		bool breaks = c->kind == CLOSED && concerns(c, s, leader);
		bool stops = (c->kind == CLOSED || c->kind == DISABLED) && concerns(c, s, sampler);

		if (breaks && c->after < start && sampler != s->event)
			return;
		if ((breaks || stops) && c->after >= start && c->before < certain)
			certain = c->before;
	}

	for (i = faults_by(s->w, start, true); i < faults_by(s->w, end, false); i++) {
		t = &s->w->touch[i];
		if (first && t->slice != first->slice)
			break;
		if (!first && t->before > start)
			first = t;

		s->count[i].min = 0;
		if (first && t->after < certain) {
			s->ledger->evidence.throttled += !!s->count[i].max;
			s->count[i].max = 0;
		}
	}
}

static bool is_own(const struct share *s, const struct record *r)
{
	const struct event *event = s->ledger->rec->event;

	return r->tid == s->w->tid && r->lane == s->lane &&
	       event[r->event].leader == event[s->event].leader;
}

static void apply_throttles(struct share *s)
{
	const struct recording *rec = s->ledger->rec;
	__u64 since[MAX_EVENTS] = {};
	const struct record *r;
	int i;

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		bool throttle = r->header.type == PERF_RECORD_THROTTLE;

		if ((!throttle && r->header.type != PERF_RECORD_UNTHROTTLE) || !is_own(s, r))
			continue;
		if (since[r->event])
			apply_throttle(s, r->event, since[r->event], r->time);
		since[r->event] = throttle ? r->time : 0;
	}
	for (i = 0; i < rec->nr_events; i++) {
		if (since[i])
			apply_throttle(s, i, since[i], NEVER);
	}
}

static void work_out(struct share *s)
{
	struct range sum = {}, one;
	__u32 i;

	for (i = 0; i < s->w->nr_touches; i++) {
		s->count[i].min = lane_of(s->w->touch[i].cpu) == s->lane;
		s->count[i].max = s->count[i].min;
	}
	apply_switches(s, s->event);
	apply_switches(s, s->ledger->rec->event[s->event].leader);
	apply_throttles(s);

	for (i = 0; i <= s->w->nr_touches; i++) {
		one = s->count[i];
		s->count[i] = sum;
		sum.min += one.min;
		sum.max += one.max;
	}
}

/*
 * The count, read between @from and @to, when at least @done of the worker's
 * faults and at most @begun had been counted.
 */
static struct range count_at(const struct share *s, __u64 from, __u64 to, __u32 done, __u32 begun)
{
	const struct change *c, *maybe = NULL, *surely = NULL;
	__u32 kept = 0, erased = 0;

	for (c = s->ledger->change; c < s->ledger->change + s->ledger->nr_changes; c++) {
		if (c->before > to)
			break;
		if (c->kind != ZEROED || !concerns(c, s, s->event))
			continue;
		maybe = c;
		if (c->after < from)
			surely = c;
	}
	if (maybe)
		kept = faults_by(s->w, maybe->after, false);
	if (surely)
		erased = faults_by(s->w, surely->before, true);

	return (struct range){
		.min = done > kept ? s->count[done].min - s->count[kept].min : 0,
		.max = s->count[begun].max - s->count[erased].max,
	};
}

/* RESET does not reach the dead. */
static struct range final_count(const struct share *s)
{
	__u64 time = s->w->exit_time ?: NEVER;

	return count_at(s, time, time, s->w->nr_touches, s->w->nr_touches);
}

/* The values of a sample are read after its time, and before the worker ends another fault. */
static struct range sampled_count(const struct share *s, const struct record *r)
{
	const struct event *event = s->ledger->rec->event;
	__u32 done = faults_by(s->w, r->time, true), begun = faults_by(s->w, r->time, false);
	__u64 to = done < s->w->nr_touches ? s->w->touch[done].after : s->w->exit_time ?: NEVER;
	const struct perf_event_attr *sampler = &event[r->event].attr;

	/* Page faults are counted as they begin, and minor faults as they end. */
	if (counts_faults(sampler) && r->event == s->event) {
		done = begun;
	} else if (counts_faults(sampler) && sampler->config != event[s->event].attr.config) {
		if (sampler->config == PERF_COUNT_SW_PAGE_FAULTS)
			begun = done;
		else
			done = begun;
	}
	return count_at(s, r->time, to, done, begun);
}

static int compare(__u64 value, struct range range)
{
	if (value < range.min || value > range.max)
		return complain("counted %llu, expected %llu to %llu", value, range.min, range.max);
	return 0;
}

static int compare_final(struct ledger *ledger, __u64 value, struct range range)
{
	ledger->evidence.exact += range.min && range.min == range.max;
	ledger->evidence.bounded += range.min != range.max;
	return compare(value, range);
}

/* What @counts, as @reader gives them, hold for @event; or NULL. */
static const __u64 *value_in(const struct recording *rec, int reader, int lane,
			     const struct counts *counts, int event)
{
	int i;

	for (i = 0; i < counts->nr && i < MAX_MEMBERS; i++) {
		if (recording_member(rec, reader, lane, counts, i) == event)
			return &counts->member[i].value;
	}
	return NULL;
}

static bool is_reported(const struct recording *rec, int event)
{
	const struct event *own = &rec->event[event], *leader = &rec->event[own->leader];

	return !own->closed && (own->attr.inherit_stat ||
				(!leader->closed && leader->attr.inherit_stat &&
				 (leader->attr.read_format & PERF_FORMAT_GROUP)));
}

static int check_share(struct share *s)
{
	const struct recording *rec = s->ledger->rec;
	bool reported = false;
	const struct record *r;
	const __u64 *value;

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		if (!is_own(s, r))
			continue;
		value = value_in(rec, r->event, s->lane, &r->counts, s->event);
		if (!value)
			continue;
		if (r->header.type == PERF_RECORD_READ) {
			reported = true;
			if (compare_final(s->ledger, *value, final_count(s)))
				return complain("in an exit record");
		} else if (compare(*value, sampled_count(s, r))) {
			return complain("in a sample of event %d, after %u of %u faults", r->event,
					faults_by(s->w, r->time, true), s->w->nr_touches);
		}
	}

	if (s->w->exited && !reported && is_reported(rec, s->event) && final_count(s).min)
		return complain("no exit record for %llu faults", final_count(s).min);
	return 0;
}

static int check_total(struct ledger *ledger, int event, int lane, struct range total)
{
	const __u64 *value;
	struct counts counts;
	int err = recording_read(ledger->rec, event, lane, &counts);

	if (err)
		return complain("cannot read: %s", strerror(-err));
	value = value_in(ledger->rec, event, lane, &counts, event);
	if (!value)
		return complain("the event is missing from its own read()");
	return compare_final(ledger, *value, total) ? complain("in read()") : 0;
}

static int check_event(struct ledger *ledger, int event, int lane)
{
	struct share s = { .ledger = ledger, .event = event, .lane = lane };
	struct range total = {};
	int err;

	for_each_worker(s.w, ledger->team) {
		s.count = calloc(s.w->nr_touches + 1, sizeof(*s.count));
		if (!s.count)
			die("calloc");
		work_out(&s);
		err = check_share(&s);
		total.min += final_count(&s).min;
		total.max += final_count(&s).max;
		free(s.count);
		if (err)
			return complain("of worker %d", s.w->index);
	}
	return ledger->rec->event[event].closed ? 0 : check_total(ledger, event, lane, total);
}

static void print_changes(const struct ledger *ledger)
{
	static const char * const names[] = { "ENABLE", "DISABLE", "RESET", "close", "starve" };
	int i = ledger->nr_changes > 8 ? ledger->nr_changes - 8 : 0;

	for (; i < ledger->nr_changes; i++)
		complain("change %d: %s, events %#llx", i, names[ledger->change[i].kind],
			 ledger->change[i].events);
}

int ledger_check(struct ledger *ledger)
{
	int event, lane;

	memset(&ledger->evidence, 0, sizeof(ledger->evidence));
	if (recording_drain(ledger->rec))
		return -1;

	for (event = 0; event < ledger->rec->nr_events; event++) {
		if (!counts_faults(&ledger->rec->event[event].attr))
			continue;
		for (lane = 0; lane < nr_lanes(); lane++) {
			if (!check_event(ledger, event, lane))
				continue;
			complain("for event %d in lane %d", event, lane);
			print_changes(ledger);
			return -1;
		}
	}
	return 0;
}
