// SPDX-License-Identifier: GPL-2.0
/* A sample holds the times of the thread that took it. */
#define _GNU_SOURCE

#include "lib/fixture.h"
#include "lib/path.h"

#define BURN_MSECS	10

/*
 * The times in the threads' last samples are disjoint parts of what read()
 * gives afterwards. Each thread spends nearly all of its time before that
 * sample, so any that is counted twice takes the sum over the total.
 */
static void expect_own_times(struct __test_metadata *_metadata, FIXTURE_DATA(inherit) * self,
			     __u64 read_format)
{
	struct perf_event_attr attr = fault_sampler(1);
	__u64 enabled = 0, running = 0;
	struct counts total;
	struct worker *w;
	struct record *r;

	attr.read_format = read_format | FORMAT_TIMES;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	worker_do(self->first, act_burn, BURN_MSECS);
	spawn_threads(self->first, 3, 0);
	for (w = self->first + 3; w > self->first; w--) {
		worker_do(w, act_burn, BURN_MSECS * w->index);
		team_take_turns(&self->team, 2);
		worker_exit(w);
	}
	team_take_turns(&self->team, 1);
	team_run(&self->team);

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	for_each_worker(w, &self->team) {
		r = last_record(&self->rec, PERF_RECORD_SAMPLE, w->tid);
		/* Halved, as the two clocks need not tick at quite the same rate. */
		EXPECT_GE(r->counts.running, BURN_MSECS * w->index * NSEC_PER_MSEC / 2);
		enabled += r->counts.enabled;
		running += r->counts.running;
	}
	ASSERT_EQ(0, recording_read(&self->rec, 0, 0, &total));
	EXPECT_LE(enabled, total.enabled);
	EXPECT_LE(running, total.running);
}

TEST_F(inherit, own_times_in_a_group)
{
	expect_own_times(_metadata, self, PERF_FORMAT_GROUP);
}

TEST_F(inherit, own_times_without_a_group)
{
	expect_own_times(_metadata, self, 0);
}

/*
 * On one CPU, a thread ran for at least the time that it burned, and at most for
 * what the others left of the time that passed.
 */
TEST_F(inherit, times_stay_with_threads_that_take_turns)
{
	struct perf_event_attr attr = reporting(fault_sampler(1));
	__u64 begin = clock_ns(CLOCK_MONOTONIC), burned[MAX_WORKERS] = {}, spare;
	long mark = fast_switches();
	struct worker *w;
	struct record *r;
	int round;

	attr.read_format |= FORMAT_TIMES;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_threads(self->first, 2, 0);
	for (round = 0; round < 10; round++) {
		for_each_worker(w, &self->team) {
			worker_do(w, act_burn, 2 * (w->index + 1));
			worker_do(w, act_touch, 1);
			/* Less a tenth, as the two clocks need not tick at quite the same rate. */
			burned[w->index] += 2 * (w->index + 1) * NSEC_PER_MSEC * 9 / 10;
		}
	}
	team_exit(&self->team);
	spare = clock_ns(CLOCK_MONOTONIC) - begin - burned[0] - burned[1] - burned[2];

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	for_each_worker(w, &self->team) {
		r = last_record(&self->rec, PERF_RECORD_SAMPLE, w->tid);
		EXPECT_GE(r->counts.running, burned[w->index]);
		r = last_record(&self->rec, PERF_RECORD_READ, w->tid);
		ASSERT_NE(NULL, r);
		EXPECT_GE(r->counts.enabled, r->counts.running);
		EXPECT_LE(r->counts.enabled, burned[w->index] + spare);
	}
	EXPECT_EQ(0, check_balance(&self->rec, 0));
	EXPECT_EQ(0, check_path(&self->rec, mark));
}

TEST_F_PER_CPU(inherit, time_on_another_cpu_is_enabled_but_not_running)
{
	struct perf_event_attr attr = fault_sampler(1);
	struct worker *child;
	struct record *r;

	attr.read_format |= FORMAT_TIMES;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	child = spawn_thread(self->first);
	worker_do(child, act_burn, BURN_MSECS);
	worker_do(child, act_move, 1);
	worker_do(child, act_touch, 1);
	team_run(&self->team);

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	r = last_record(&self->rec, PERF_RECORD_SAMPLE, child->tid);
	EXPECT_GE(r->counts.enabled - r->counts.running, BURN_MSECS * NSEC_PER_MSEC / 2);
}

TEST_F_PER_CPU(inherit, dead_child_stays_in_the_enabled_time_of_another_cpu)
{
	struct perf_event_attr attr = fault_sampler(PERIOD); /* never swapped */
	struct counts before, after;
	struct worker *child;

	attr.read_format |= FORMAT_TIMES;
	ASSERT_EQ(0, recording_add(&self->rec, attr, NO_GROUP));
	ASSERT_EQ(0, recording_read(&self->rec, 0, 1, &before));
	child = spawn_process(self->first);
	worker_do(child, act_burn, 20 * BURN_MSECS);
	worker_exit(child);
	team_run(&self->team);

	ASSERT_EQ(0, recording_read(&self->rec, 0, 1, &after));
	EXPECT_GE(after.enabled - before.enabled, 10 * BURN_MSECS * NSEC_PER_MSEC);
}

TEST_HARNESS_MAIN
