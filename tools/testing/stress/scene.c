// SPDX-License-Identifier: GPL-2.0
/* Run each scene, round after round, and what their rounds have in common. */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/path.h"
#include "scene.h"

#define RING_SIZE	(2 * 1024 * 1024)
/* However short the run, a scene goes on until it has its hits, or this long. */
#define PATIENCE_SECS	200

static const struct scene {
	const char *name, *hit;
	int (*round)(struct stage *stage);
	unsigned int min_hits;
	bool needs_pmu, per_cpu;
} scenes[] = {
	{ "threads born during ENABLE and DISABLE", "ioctls among births", scene_births, 30 },
	{ "faults during ENABLE, DISABLE and RESET", "counts that raced", scene_ioctls, 20 },
	{ "fast switches after RESET of a plain event", "resets", scene_plain_reset, 8 },
	{ "a pinned group that loses the PMU", "failures", scene_starved, 12, true },
	{ "throttled groups", "faults while throttled", scene_throttled, 500 },
	{ "an event limit on a throttled group", "limits with a throttle", scene_event_limit, 12,
	  .per_cpu = true },
};

int stage_add(struct stage *stage, struct perf_event_attr attr, int leader)
{
	int event = recording_add(&stage->rec, attr, leader);

	errno = -event;
	if (event < 0)
		die("cannot open type %u, config %llu", attr.type, attr.config);
	return event;
}

/* Most share a CPU, so that they switch to each other, and not that of the ioctls. */
void stage_spawn(struct stage *stage, int nr)
{
	__u64 *seed = &stage->seed;

	while (nr--)
		spawn_threads(stage->first, 1, one_in(seed, 3) ? random_below(seed, nr_cpus()) : 1);
}

static void act_toil(struct worker *w, long faults)
{
	__u64 seed = w->index;

	while (faults-- && !__atomic_load_n(&w->team->stop, __ATOMIC_RELAXED)) {
		act_touch(w, 1);
		act_spin(w, random_below(&seed, 10000));
		if (one_in(&seed, 4 << w->index % 4))
			sched_yield();
	}
}

void stage_toil(struct worker *w, int faults)
{
	worker_start(w, act_toil, faults);
	team_run(w->team);
}

int stage_ioctl(struct stage *stage, int event)
{
	static const unsigned long requests[] = {
		PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE,
		PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_RESET,
	};
	unsigned long request = requests[random_below(&stage->seed, ARRAY_SIZE(requests))];

	return ledger_ioctl(&stage->ledger, event, request,
			    one_in(&stage->seed, 2) ? PERF_IOC_FLAG_GROUP : 0);
}

int stage_finish(struct stage *stage)
{
	team_stop(&stage->team);
	team_take_turns(&stage->team, 2);
	team_run(&stage->team);
	if (one_in(&stage->seed, 4) && ledger_check(&stage->ledger))
		return complain("while the threads lived");
	team_exit(&stage->team);
	return ledger_check(&stage->ledger);
}

static int run_round(const struct scene *scene, struct stage *stage)
{
	long level = one_in(&stage->seed, 5) ? FAST_OFF : FAST_DEFAULT;
	int err = change_setting(FAST_SWITCH, level);

	if (err && err != -ENOENT)
		return complain("cannot change the fast path: %s", strerror(-err));

	routed = !scene->per_cpu && one_in(&stage->seed, 2);
	keep_counting_cpus();
	stage->first = team_init(&stage->team, &stage->rec);
	stage->rec.ring_size = RING_SIZE;
	ledger_init(&stage->ledger, &stage->rec, &stage->team);

	err = scene->round(stage);
	if (err) {
		describe_events(&stage->rec);
		complain("with the fast switch at %ld%s", level, routed ? ", routed" : "");
	}
	team_free(&stage->team);
	recording_free(&stage->rec);
	return err;
}

static int run_scene(const struct scene *scene, __u64 seed, __u64 nsecs)
{
	__u64 begin = clock_ns(CLOCK_MONOTONIC), elapsed = 0;
	static struct stage stage;
	int nr;

	for (nr = 0; elapsed < nsecs || stage.hits < scene->min_hits; nr++) {
		if (elapsed > nsecs + PATIENCE_SECS * NSEC_PER_SEC)
			return complain("only %llu %s in %d rounds", stage.hits, scene->hit, nr);
		stage.seed = split_seed(&seed);
		/* A round that hangs ends the scene. */
		alarm(HANG_SECS);
		if (run_round(scene, &stage))
			return complain("in round %d", nr);
		elapsed = clock_ns(CLOCK_MONOTONIC) - begin;
	}
	ksft_print_msg("%d rounds, %llu %s\n", nr, stage.hits, scene->hit);
	return 0;
}

/* In a process of its own: a team's address space must never fork. */
static int run_apart(const struct scene *scene, __u64 seed, __u64 nsecs)
{
	pid_t pid = fork();
	int status;

	if (pid < 0)
		die("fork");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(run_scene(scene, seed, nsecs) ? 1 : 0);
	}
	if (waitpid(pid, &status, 0) < 0)
		die("waitpid");
	restore_settings();
	if (WIFSIGNALED(status))
		complain("the scene ended with signal %d", WTERMSIG(status));
	return status ? -1 : 0;
}

int run_scenes(__u64 seed, __u64 seconds)
{
	__u64 nsecs = seconds * NSEC_PER_SEC / ARRAY_SIZE(scenes);
	const struct scene *scene;
	int err, failed = 0;

	for (scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
		__u64 own = split_seed(&seed);

		if (scene->needs_pmu && !have_pmu())
			continue;
		err = run_apart(scene, own, nsecs);
		ksft_test_result(!err, "%s\n", scene->name);
		failed |= err;
	}
	return failed;
}
