// SPDX-License-Identifier: GPL-2.0
/* Scenes in which groups sample time far faster than the kernel allows. */
#include "scene.h"

#define MAX_OPERATIONS	200
#define MAX_BURNS	2000

static struct perf_event_attr hasty_sampler(struct stage *stage)
{
	__u64 *seed = &stage->seed, period = (50 + random_below(seed, 400)) * NSEC_PER_USEC;
	struct perf_event_attr attr;

	attr = sampler_attr(PERF_TYPE_SOFTWARE, one_in(seed, 2) ? PERF_COUNT_SW_CPU_CLOCK :
			    PERF_COUNT_SW_TASK_CLOCK, period);
	if (one_in(seed, 2) && have_pmu())
		attr = sampler_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, period);
	attr.exclude_kernel = 0;
	return attr;
}

/* One to three samples in a tick, at 250 Hz. */
static int lower_sample_rate(struct stage *stage)
{
	int err = set_max_sample_rate(250 * (1 + random_below(&stage->seed, 3)));

	return err ? complain("cannot change the sample rate limit: %s", strerror(-err)) : 0;
}

/* The counters report for themselves, so that any sampler can be closed. */
static void add_hasty_group(struct stage *stage)
{
	struct perf_event_attr faults = reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS));
	bool leader_samples = !one_in(&stage->seed, 3);
	int samplers = !leader_samples + random_below(&stage->seed, 2);
	int leader = stage_add(stage, leader_samples ? hasty_sampler(stage) : faults, NO_GROUP);

	stage_add(stage, faults, leader);
	while (samplers--)
		stage_add(stage, hasty_sampler(stage), leader);
	stage_add(stage, reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN)), leader);
}

static int meddle_with_throttled(struct stage *stage, bool switching)
{
	struct recording *rec = &stage->rec;
	int event = 1 + random_below(&stage->seed, rec->nr_events - 1), err;
	const struct event *e = &rec->event[event];
	__u64 period = e->attr.sample_period * (1 + random_below(&stage->seed, 3));

	if (e->closed || rec->event[e->leader].closed)
		return 0;
	if (!period || one_in(&stage->seed, 3))
		return switching ? stage_ioctl(stage, event) : 0;

	if (one_in(&stage->seed, 16)) {
		if (switching && ledger_ioctl(&stage->ledger, e->leader, PERF_EVENT_IOC_ENABLE, 0))
			return -1;
		ledger_close(&stage->ledger, event);
		return 0;
	}
	if (routed)
		return 0;
	err = recording_ioctl(rec, event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
	return err ? complain("PERIOD: %s", strerror(-err)) : 0;
}

int scene_throttled(struct stage *stage)
{
	bool switching = one_in(&stage->seed, 2);
	struct team *team = &stage->team;
	struct worker *w;
	int i, err;

	if (lower_sample_rate(stage))
		return -1;
	/* This one owns the rings, and no throttle may stop it. */
	stage_add(stage, reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS)), NO_GROUP);
	for (i = random_below(&stage->seed, 2); i >= 0; i--)
		add_hasty_group(stage);
	stage_spawn(stage, 1 + random_below(&stage->seed, 4));
	/* PERIOD acts on the first thread, and should find it running. */
	worker_do(stage->first, act_move, nr_cpus() - 1);

	for_each_worker(w, team)
		stage_toil(w, 300);
	for (i = 0; team_busy(team); i++) {
		if (i < MAX_OPERATIONS && meddle_with_throttled(stage, switching))
			return -1;
		if (recording_drain(&stage->rec))
			return -1;
		usleep(random_below(&stage->seed, 2000));
	}

	/* Close whole groups, some of them while they are throttled. */
	if (one_in(&stage->seed, 8)) {
		for_each_worker(w, team)
			stage_toil(w, 300);
		usleep(random_below(&stage->seed, 4000));
		for (i = 1; i < stage->rec.nr_events; i++)
			ledger_close(&stage->ledger, i);
	}

	err = stage_finish(stage);
	stage->hits += stage->ledger.evidence.throttled;
	return err;
}

static int burn(struct stage *stage, long msecs)
{
	worker_do(stage->first, act_burn, msecs);
	team_settle(&stage->team);
	return recording_drain(&stage->rec);
}

static int check_nr_samples(const struct recording *rec, size_t allowed)
{
	size_t nr = count_records(rec, PERF_RECORD_SAMPLE, 0), i;

	if (nr == allowed)
		return 0;
	for (i = rec->nr_records > 6 ? rec->nr_records - 6 : 0; i < rec->nr_records; i++)
		complain("record %zu: type %u at %llu ns, ip %#llx", i, rec->record[i].header.type,
			 rec->record[i].time, rec->record[i].ip);
	return complain("%zu samples, with limits that add up to %zu", nr, allowed);
}

/* The first thread's next faults must add @expected to @counter. */
static int check_next_faults(struct stage *stage, int counter, int faults, __u64 expected)
{
	struct counts before, after;

	if (recording_read(&stage->rec, counter, stage->first->cpu, &before))
		return complain("cannot read");
	worker_do(stage->first, act_touch, faults);
	team_run(&stage->team);
	if (recording_read(&stage->rec, counter, stage->first->cpu, &after))
		return complain("cannot read");

	after.member[0].value -= before.member[0].value;
	if (after.member[0].value != expected)
		return complain("%d faults after the limit counted for %llu, expected %llu", faults,
				after.member[0].value, expected);
	return 0;
}

/*
 * REFRESH allows so many samples and no more, also when the last one throttles.
 * After it a sampling leader's group is off, and a sampling sibling's counts on.
 */
int scene_event_limit(struct stage *stage)
{
	struct perf_event_attr faults = sw_counter(PERF_COUNT_SW_PAGE_FAULTS);
	struct perf_event_attr attr = hasty_sampler(stage);
	bool leads = one_in(&stage->seed, 2);
	struct recording *rec = &stage->rec;
	int sampler = !leads, counter = leads, i, burns;
	size_t allowed = 0, throttles = 0, limit;

	if (lower_sample_rate(stage))
		return -1;
	attr.inherit = 0;
	attr.disabled = 1;
	faults.inherit = 0;
	stage_add(stage, leads ? attr : faults, NO_GROUP);
	stage_add(stage, leads ? faults : attr, 0);
	/* Each CPU's event has a limit of its own, so the thread must use only one. */
	worker_do(stage->first, act_move, random_below(&stage->seed, 2));
	team_settle(&stage->team);

	for (i = 0; i < 3; i++) {
		limit = 1 + random_below(&stage->seed, 6);
		allowed += limit;
		if (recording_ioctl(rec, sampler, PERF_EVENT_IOC_REFRESH, limit))
			return complain("REFRESH failed");

		for (burns = 0; count_records(rec, PERF_RECORD_SAMPLE, 0) < allowed; burns++) {
			if (burns == MAX_BURNS || burn(stage, 5))
				break;
		}
		/* Long enough for a tick to restart what it should not. */
		if (burn(stage, 10))
			return -1;
		if (check_nr_samples(rec, allowed) ||
		    check_next_faults(stage, counter, 20, leads ? 0 : 20))
			return -1;

		stage->hits += count_records(rec, PERF_RECORD_THROTTLE, 0) > throttles;
		throttles = count_records(rec, PERF_RECORD_THROTTLE, 0);
	}
	return 0;
}
