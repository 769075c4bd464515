// SPDX-License-Identifier: GPL-2.0
/* Scenes in which events are turned on and off, reset, or pushed off the PMU. */
#include "lib/path.h"
#include "scene.h"

#define NR_BIRTHS	12
#define MAX_IOCTLS	200

/* Both kinds of fault, one of them sampled, under @attr. */
static int add_fault_group(struct stage *stage, struct perf_event_attr attr)
{
	int leader;

	attr.read_format |= PERF_FORMAT_GROUP;
	leader = stage_add(stage, reporting(attr), NO_GROUP);
	stage_add(stage, fault_sampler(2 + random_below(&stage->seed, 8)), leader);
	stage_add(stage, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), leader);
	return leader;
}

static struct perf_event_attr random_leader(struct stage *stage)
{
	if (one_in(&stage->seed, 3) && have_pmu())
		return counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	return sw_counter(PERF_COUNT_SW_PAGE_FAULTS);
}

static pid_t tid_of(const struct worker *w)
{
	return __atomic_load_n(&w->tid, __ATOMIC_RELAXED);
}

/* Each group gets one ioctl, as a second would put right what the first had missed. */
int scene_births(struct stage *stage)
{
	struct team *team = &stage->team;
	struct worker *parent, *cue;
	int leader[3], i;

	for (i = 0; i < ARRAY_SIZE(leader); i++) {
		struct perf_event_attr attr = random_leader(stage);

		attr.disabled = one_in(&stage->seed, 2);
		leader[i] = add_fault_group(stage, attr);
	}

	/* The first thread's forks would wait for the ioctl. */
	parent = spawn_thread(stage->first);
	worker_do(parent, act_move, 1);
	team->max_touches = 64;
	start_spawning(parent, NR_BIRTHS);

	for (i = 0, cue = parent; i < ARRAY_SIZE(leader); i++) {
		bool was_off = stage->rec.event[leader[i]].attr.disabled;
		__u64 births = 1 + random_below(&stage->seed, 2);
		bool late;

		for (cue += births; !tid_of(cue);)
			;
		late = tid_of(parent + NR_BIRTHS);
		if (ledger_ioctl(&stage->ledger, leader[i],
				 was_off ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
				 one_in(&stage->seed, 2) ? PERF_IOC_FLAG_GROUP : 0))
			return -1;
		stage->hits += !late;
	}
	return stage_finish(stage);
}

int scene_ioctls(struct stage *stage)
{
	struct team *team = &stage->team;
	struct worker *w;
	int i, err;

	add_fault_group(stage, random_leader(stage));
	add_fault_group(stage, random_leader(stage));
	stage_add(stage, reporting(fault_sampler(5)), NO_GROUP);
	stage_spawn(stage, 2 + random_below(&stage->seed, 4));
	worker_do(stage->first, act_move, random_below(&stage->seed, nr_cpus()));

	for_each_worker(w, team)
		stage_toil(w, 400);
	for (i = 0; i < MAX_IOCTLS && team_busy(team); i++) {
		if (stage_ioctl(stage, random_below(&stage->seed, stage->rec.nr_events)))
			return -1;
		usleep(random_below(&stage->seed, 1000));
	}

	err = stage_finish(stage);
	stage->hits += stage->ledger.evidence.bounded;
	return err;
}

/* The plain event has children with slots and, from before the sampler was opened, without. */
int scene_plain_reset(struct stage *stage)
{
	int plain = stage_add(stage, sw_counter(PERF_COUNT_SW_PAGE_FAULTS), NO_GROUP);
	int i, early = random_below(&stage->seed, 3);
	struct team *team = &stage->team;
	long mark;

	spawn_threads(stage->first, early, 0);
	/* The ledger takes every thread to hold every event, so this one counts no faults. */
	stage_add(stage, sampler_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 1), NO_GROUP);
	spawn_threads(stage->first, 2 + random_below(&stage->seed, 3), 1);

	for (i = random_below(&stage->seed, 3); i >= 0; i--) {
		team_take_turns(team, 2);
		team_run(team);
		if (ledger_ioctl(&stage->ledger, plain, PERF_EVENT_IOC_RESET,
				 one_in(&stage->seed, 2) ? PERF_IOC_FLAG_GROUP : 0))
			return -1;

		mark = fast_switches();
		team_take_turns(team, 10);
		team_run(team);
		if (check_path(&stage->rec, mark))
			return complain("after RESET, with %d threads born early", early);
		stage->hits += early && fast_switches() > mark;
	}
	return stage_finish(stage);
}

/* The failure must stay with its thread, and spare that thread's other group. */
int scene_starved(struct stage *stage)
{
	struct perf_event_attr attr = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct team *team = &stage->team;
	struct worker *w;
	int pinned, i;

	attr.pinned = 1;
	pinned = add_fault_group(stage, attr);
	add_fault_group(stage, sw_counter(PERF_COUNT_SW_PAGE_FAULTS));
	stage_spawn(stage, 3 + random_below(&stage->seed, 3));

	for (i = random_below(&stage->seed, 4); i >= 0; i--) {
		w = &team->worker[1 + random_below(&stage->seed, team->nr_workers - 1)];
		if (ledger_starve(&stage->ledger, pinned, w, 5))
			return -1;
		stage->hits++;

		for_each_worker(w, team)
			stage_toil(w, 60);
		if (one_in(&stage->seed, 2) &&
		    stage_ioctl(stage, random_below(&stage->seed, stage->rec.nr_events)))
			return -1;
		team_wait(team);
	}
	return stage_finish(stage);
}
