// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "window.h"

#define MIN_WINDOWS	20

/* One worker's samples so far. */
struct phase {
	__u64 period, sum;
	bool left, came;	/* the CPU, since the latest */
	int nr_long, nr_changes;
	__u64 long_period;
};

int set_window(struct recording *rec, int event, __u64 window)
{
	return recording_ioctl(rec, event, PERF_EVENT_IOC_SET_WINDOW, (unsigned long)&window);
}

int open_with_window(struct recording *rec, struct perf_event_attr attr, __u64 window)
{
	struct perf_event_attr tracker = sw_counter(PERF_COUNT_SW_DUMMY);
	int err;

	attr.disabled = 1;
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	tracker.context_switch = 1;
	if (recording_add_group(rec, attr) || recording_add(rec, tracker, NO_GROUP) < 0)
		return complain("cannot open the events");

	err = set_window(rec, 0, window) ?: recording_ioctl(rec, 0, PERF_EVENT_IOC_ENABLE, 0);
	return err ? complain("cannot start with a window: %s", strerror(-err)) : 0;
}

static bool all_have_windows(const struct recording *rec, const struct team *team, __u64 window)
{
	const struct worker *w;
	const struct record *r;

	for_each_worker(w, team) {
		int nr = 0;

		for_each_sample(r, rec)
			nr += r->tid == w->tid && r->period == window;
		if (nr < MIN_WINDOWS)
			return false;
	}
	return true;
}

int run_windows(struct recording *rec, struct team *team, __u64 window, action_t work,
		long amount)
{
	struct worker *w;
	int batch, round;

	team->timed = true;
	for (batch = 0; batch < 100; batch++) {
		for (round = 0; round < 10; round++) {
			for_each_worker(w, team) {
				worker_do(w, act_touch, 1);
				worker_do(w, work, amount * (w->index + 2) / 2);
			}
		}
		team_run(team);
		if (recording_drain(rec))
			return -1;
		if (all_have_windows(rec, team, window))
			return 0;
	}
	return complain("a thread has fewer than %d windows", MIN_WINDOWS);
}

static int check_period(const struct perf_event_attr *attr, const struct phase *phase,
			const struct record *r, __u64 window)
{
	__u64 usual = attr->sample_period, value = r->counts.member[0].value;
	bool after_long = phase->period && phase->period != window;

	if (r->period == window && !after_long)
		return complain("a window follows no long period");
	if (r->period == window && phase->left && phase->came)
		return complain("a window holds a switch");
	if (attr->freq)
		return 0;

	if (r->period != window && (r->period < usual - usual / 8 || r->period > usual + usual / 8))
		return complain("a period of %llu is too far from %llu", r->period, usual);
	if (attr->type != PERF_TYPE_HARDWARE || !attr->exclude_kernel)
		return 0;

	if (r->period != window && after_long && !phase->left)
		return complain("a window is missing");
	/* The interrupt comes late, but that does not add up. */
	if (value - (phase->sum + r->period) >= window)
		return complain("the periods add up to %llu, with a count of %llu",
				phase->sum + r->period, value);
	return 0;
}

static int check_worker(const struct recording *rec, const struct worker *w, __u64 window)
{
	const struct perf_event_attr *attr = &rec->event[0].attr;
	struct phase phase = {};
	const struct record *r;

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		if (r->tid != w->tid)
			continue;
		if (r->header.type == PERF_RECORD_SWITCH) {
			phase.left |= r->header.misc & PERF_RECORD_MISC_SWITCH_OUT;
			phase.came |= !(r->header.misc & PERF_RECORD_MISC_SWITCH_OUT);
		}
		if (r->header.type != PERF_RECORD_SAMPLE)
			continue;
		if (check_period(attr, &phase, r, window))
			return complain("after %d long periods", phase.nr_long);

		phase.period = r->period;
		phase.sum += r->period;
		phase.left = false;
		phase.came = false;
		if (r->period != window) {
			phase.nr_long++;
			phase.nr_changes += r->period != phase.long_period;
			phase.long_period = r->period;
		}
	}
	if (phase.nr_changes <= phase.nr_long / 2)
		return complain("%d of %d long periods differ from the one before",
				phase.nr_changes, phase.nr_long);
	return 0;
}

int check_windows(struct recording *rec, const struct team *team, __u64 window)
{
	const struct worker *w;

	if (check_samples(rec, team, 0, EXACT))
		return -1;
	for_each_worker(w, team) {
		if (check_worker(rec, w, window))
			return complain("in worker %d", w->index);
	}
	return 0;
}
