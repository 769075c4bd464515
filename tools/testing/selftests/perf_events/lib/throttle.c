// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "throttle.h"

#define MIN_TWIN_NSEC	(500 * NSEC_PER_USEC)

static void act_work(struct worker *w, long steps)
{
	while (steps--) {
		act_touch(w, 1);
		act_spin(w, 50000);
	}
}

static bool all_throttled(const struct recording *rec, const struct team *team)
{
	const struct worker *w;

	for_each_child(w, team) {
		if (count_records(rec, PERF_RECORD_THROTTLE, w->tid) < 5)
			return false;
	}
	return true;
}

int run_throttled(struct recording *rec, struct team *team)
{
	struct worker *w;

	if (set_max_sample_rate(1))
		return complain("cannot lower the sample rate");
	team->timed = true;
	team->max_touches = 20000;
	spawn_threads(team->worker, 3, 0);

	/* Running out of pages ends the test. */
	do {
		for_each_child(w, team)
			worker_do(w, act_work, 10 * w->index * w->index);
		team_run(team);
		if (recording_drain(rec))
			return -1;
	} while (!all_throttled(rec, team));
	return 0;
}

/* Whether @w's group was stopped for all of @t (2), part of it (1) or none (0). */
static int overlap(const struct recording *rec, const struct worker *w, const struct touch *t)
{
	const struct record *r;
	bool stopped = false;

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		if (r->tid != w->tid || (r->header.type != PERF_RECORD_THROTTLE &&
					 r->header.type != PERF_RECORD_UNTHROTTLE))
			continue;
		if (r->time > t->after)
			break;
		if (r->time >= t->before)
			return 1;
		stopped = r->header.type == PERF_RECORD_THROTTLE;
	}
	return 2 * stopped;
}

static const struct record *report_of(struct recording *rec, const struct worker *w, int event)
{
	const struct record *r = NULL;

	if (!recording_drain(rec))
		r = last_record(rec, PERF_RECORD_READ, w->tid);
	if (r && r->event == event)
		return r;
	complain("worker %d did not report event %d", w->index, event);
	return NULL;
}

int check_throttled_faults(struct recording *rec, const struct team *team, int event, int member)
{
	const struct worker *w;
	const struct record *r;
	const struct touch *t;
	__u64 missed = 0;

	for_each_child(w, team) {
		__u64 value, min = 0, max = 0;

		r = report_of(rec, w, event);
		if (!r)
			return -1;
		for (t = w->touch; t < w->touch + w->nr_touches; t++) {
			int stopped = overlap(rec, w, t);

			min += stopped == 0;
			max += stopped <= 1;
		}
		value = r->counts.member[member].value;
		if (value < min || value > max)
			return complain("worker %d counts %llu of %u faults, expected %llu to %llu",
					w->index, value, w->nr_touches, min, max);
		missed += w->nr_touches - max;
	}
	return missed ? 0 : complain("no fault was taken while the group was throttled");
}

int check_twins(struct recording *rec, const struct team *team, int event, int a, int b)
{
	long long one = 0, other = 0;
	const struct worker *w;
	const struct record *r;

	for_each_child(w, team) {
		r = report_of(rec, w, event);
		if (!r)
			return -1;
		one += r->counts.member[a].value;
		other += r->counts.member[b].value;
	}
	if (!one || llabs(one - other) > one / 100)
		return complain("twins count %lld and %lld", one, other);
	return 0;
}

int check_twin_periods(struct recording *rec, const struct team *team, int a, int b)
{
	int periods = 0, alike = 0;
	const struct worker *w;
	const struct record *r;

	if (recording_drain(rec))
		return -1;

	for_each_child(w, team) {
		long long one = 0, other = 0;

		for_each_sample(r, rec) {
			if (r->tid != w->tid)
				continue;
			one = r->counts.member[a].value - one;
			other = r->counts.member[b].value - other;
			/* A second sampler can overflow right behind the first. */
			if (one + other >= MIN_TWIN_NSEC) {
				periods++;
				alike += llabs(one - other) < one / 5;
			}
			one = r->counts.member[a].value;
			other = r->counts.member[b].value;
		}
	}
	/* Members are stopped one by one, and a host can hold up a guest in between. */
	if (!periods || alike < periods * 3 / 4)
		return complain("twins count alike in %d periods of %d", alike, periods);
	return 0;
}
