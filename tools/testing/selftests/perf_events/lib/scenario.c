// SPDX-License-Identifier: GPL-2.0
#include <sched.h>

#include "path.h"
#include "scenario.h"

#define MIN_SAMPLES	10
#define THROTTLED_RATE	200

static bool all_sampled(const struct recording *rec, const struct team *team)
{
	const struct worker *w;

	for_each_child(w, team) {
		if (count_records(rec, PERF_RECORD_SAMPLE, w->tid) < MIN_SAMPLES)
			return false;
	}
	return true;
}

int sample_short_turns(struct recording *rec, struct team *team, int event)
{
	long mark = fast_switches();
	struct worker *w;
	int batch, round;

	team->timed = true;
	spawn_threads(team->worker, 3, 0);

	for (batch = 0; batch < 100 && !all_sampled(rec, team); batch++) {
		for (round = 0; round < 20; round++) {
			for_each_child(w, team) {
				worker_do(w, act_touch, round % 4 ? 0 : w->index);
				worker_do(w, act_spin, 20000 * w->index);
			}
		}
		team_run(team);
		if (recording_drain(rec))
			return -1;
	}
	if (!all_sampled(rec, team))
		return complain("a thread has fewer than %d samples", MIN_SAMPLES);
	return check_samples(rec, team, event, EXACT) ?: check_path(rec, mark);
}

/* Whether @event was throttled and then sampled again, with no switch in between. */
static bool unthrottled_by_tick(const struct recording *rec, int event)
{
	__u32 expected = PERF_RECORD_THROTTLE;
	const struct record *r;

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		if (r->header.type == PERF_RECORD_SWITCH)
			expected = PERF_RECORD_THROTTLE;
		if (r->header.type != expected ||
		    (r->event != event && !is_throttle_record(rec, r, event)))
			continue;
		if (expected == PERF_RECORD_SAMPLE)
			return true;
		expected = expected == PERF_RECORD_THROTTLE ? PERF_RECORD_UNTHROTTLE :
							      PERF_RECORD_SAMPLE;
	}
	return false;
}

int sample_throttled(struct recording *rec, struct team *team, int event)
{
	struct perf_event_attr tracker = sw_counter(PERF_COUNT_SW_DUMMY);
	struct worker *w;
	int round;

	tracker.context_switch = 1;
	if (recording_add(rec, tracker, NO_GROUP) < 0 || set_max_sample_rate(THROTTLED_RATE))
		return complain("cannot set up throttling");
	team->timed = true;
	spawn_threads(team->worker, 3, 0);

	for (round = 0; round < 8; round++) {
		team_take_turns(team, 1);
		for_each_worker(w, team)
			worker_do(w, act_burn, w->index);
	}
	worker_do(team->worker + 1, act_burn, 60);
	team_run(team);

	if (check_samples(rec, team, event, PART_TIME) || check_throttle_records(rec, event))
		return -1;
	if (!unthrottled_by_tick(rec, event))
		return complain("event %d stays throttled until its thread is switched", event);
	return 0;
}

void act_switch(struct worker *w, long times)
{
	while (times-- && !__atomic_load_n(&w->team->stop, __ATOMIC_RELAXED))
		sched_yield();
}
