// SPDX-License-Identifier: GPL-2.0
/* Events for each kind of core, of which a uniform machine has one. */
#define _GNU_SOURCE

#include <glob.h>
#include <sys/wait.h>

#include "lib/fixture_hw.h"
#include "lib/path.h"

#define MAX_KINDS	4
#define NR_WORKERS	3
#define NR_MOVES	6
#define NR_TURNS	20

/* What goes into attr.config to name each kind's PMU. Returns their number. */
static int find_kinds(__u64 *kinds)
{
	glob_t found;
	int nr = 0;

	kinds[0] = 0;
	if (glob("/sys/bus/event_source/devices/*/cpus", 0, NULL, &found))
		return 1;

	for (; found.gl_pathc > 1 && nr < found.gl_pathc && nr < MAX_KINDS; nr++) {
		char *path = found.gl_pathv[nr];
		long type;

		memcpy(strrchr(path, '/'), "/type", sizeof("/type"));
		if (read_number(path, &type))
			die("%s", path);
		kinds[nr] = (__u64)type << PERF_PMU_TYPE_SHIFT;
	}
	globfree(&found);
	return nr ?: 1;
}

/* Threads take turns on the first CPU and on the last, where the other kind is. */
static int wander(FIXTURE_DATA(inherit) * self)
{
	struct worker *w;

	spawn_threads(self->first, NR_WORKERS, 0);
	for (int move = 0; move < NR_MOVES; move++) {
		long mark;

		for_each_child(w, &self->team)
			worker_do(w, act_move, move % 2 ? nr_cpus() - 1 : 0);
		team_run(&self->team);

		mark = fast_switches();
		for (int turn = 0; turn < NR_TURNS; turn++) {
			for_each_child(w, &self->team) {
				worker_do(w, act_touch, w->index);
				worker_do(w, act_spin, 10000 * w->index);
			}
		}
		team_run(&self->team);
		if (check_path(&self->rec, mark))
			return -1;
	}
	team_exit(&self->team);
	return recording_drain(&self->rec);
}

TEST_F(inherit, kinds_of_core_add_up_for_a_thread_that_moves)
{
	__u64 kinds[MAX_KINDS];
	int nr_kinds = find_kinds(kinds);
	struct worker *w;
	struct record *r;

	for (int i = 0; i < nr_kinds; i++) {
		struct perf_event_attr attr = reporting(cycles_sampler(100000));

		attr.config |= kinds[i];
		attr.read_format |= FORMAT_TIMES;
		ASSERT_GE(recording_add_group(&self->rec, attr), 0);
	}
	ASSERT_EQ(0, wander(self));

	for_each_child(w, &self->team) {
		__u64 faults = 0, enabled = 0, running = 0;
		int reports = 0;

		for_each_record(r, &self->rec, PERF_RECORD_READ) {
			if (r->tid != w->tid || !r->counts.running)
				continue;
			reports++;
			faults += r->counts.member[1].value;
			running += r->counts.running;
			enabled = r->counts.enabled;
		}
		EXPECT_GE(reports, nr_kinds > 1 ? 2 : 1);
		EXPECT_EQ(w->nr_touches, faults);
		EXPECT_EQ(enabled, running);
	}
}

/* With two CPUs, the last is also the only one of its kind. */
TEST_F(inherit, fork_succeeds_while_a_cpu_is_offline)
{
	struct perf_event_attr attr = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	int last = nr_cpus() - 1;
	__u64 kinds[MAX_KINDS];
	pid_t pid;

	ASSERT_GE(event_open(&attr, 0, last, -1), 0);
	for (int i = find_kinds(kinds); i--;) {
		attr.config = kinds[i] | PERF_COUNT_HW_CPU_CYCLES;
		ASSERT_GE(event_open(&attr, 0, -1, -1), 0);
	}
	if (set_cpu_online(last, false))
		SKIP(return, "needs to take a CPU offline");

	pid = fork();
	if (!pid)
		_exit(0);
	ASSERT_GT(pid, 0);
	waitpid(pid, NULL, 0);
	ASSERT_EQ(0, set_cpu_online(last, true));
}

/* The fixture would keep a routed run to one kind of core. */
static __constructor(201) void keep_all_cpus(void)
{
	routed = false;
}

static __constructor(204) void always_route(void)
{
	routed = true;
}

TEST_HARNESS_MAIN
