// SPDX-License-Identifier: GPL-2.0
/* Counters that run, and overflow, in the middle of a switch or of throttling. */
#define _GNU_SOURCE

#include "lib/fixture_hw.h"
#include "lib/path.h"
#include "lib/scenario.h"
#include "lib/throttle.h"

/* Two threads do nothing but switch, and twin counters count the kernel too. */
static int run_switches(FIXTURE_DATA(inherit) * self, __u64 period, long times)
{
	struct perf_event_attr sampler = reporting(cycles_sampler(period));
	struct perf_event_attr twin = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct worker *w;

	sampler.exclude_kernel = 0;
	twin.exclude_kernel = 0;
	self->rec.ring_size *= 8;
	if (recording_add(&self->rec, sampler, NO_GROUP) || recording_add(&self->rec, twin, 0) != 1)
		return complain("cannot open the group");

	spawn_threads(self->first, 2, 0);
	for_each_child(w, &self->team)
		worker_start(w, act_switch, times);
	team_wait(&self->team);
	team_exit(&self->team);
	return recording_drain(&self->rec);
}

static int sample_switches(FIXTURE_DATA(inherit) * self, __u64 period)
{
	long mark = fast_switches();

	return run_switches(self, period, 5000) ?: check_path(&self->rec, mark);
}

/* Where overflows are NMIs, some come after the switch of tasks and before that of counts. */
TEST_F(inherit, overflow_in_a_switch_stays_with_its_thread)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, sample_switches(self, 20011));
	EXPECT_GE(count_records(&self->rec, PERF_RECORD_SAMPLE, 0), 200);
	EXPECT_EQ(0, check_streams(&self->rec, 0, EXACT));
	EXPECT_EQ(0, check_balance(&self->rec, 0));
}

/* A counter whose interrupt got lost in a switch would be silent from then on. */
TEST_F(inherit, no_overflow_is_lost_in_a_switch)
{
	const __u64 period = 10007;
	struct worker *w;
	struct record *r;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, sample_switches(self, period));
	for_each_child(w, &self->team) {
		r = last_record(&self->rec, PERF_RECORD_READ, w->tid);
		ASSERT_NE(NULL, r);
		EXPECT_GE(count_records(&self->rec, PERF_RECORD_SAMPLE, w->tid),
			  r->counts.member[0].value / period * 9 / 10);
	}
}

/*
 * Periods that are shorter than the switch, so that a counter overflows twice in
 * one, and is throttled at any point of it. The kernel must not warn.
 */
TEST_F_TIMEOUT(inherit, storm_of_overflows_in_switches, 300)
{
	__u64 period;

	if (geteuid())
		SKIP(return, "needs root");
	for (period = 23; period < 1500; period += period / 2) {
		ASSERT_EQ(0, set_max_sample_rate(2000));
		ASSERT_EQ(0, run_switches(self, period, 300));
		EXPECT_GT(count_records(&self->rec, PERF_RECORD_SAMPLE, 0), 0);
		EXPECT_EQ(0, check_streams(&self->rec, 0, ANY_PERIOD));
		EXPECT_EQ(0, check_balance(&self->rec, 0));
		start_over(self);
	}
}

/* The sampler's counter is reloaded at each switch, and its twin is only read. */
TEST_F(inherit, members_change_threads_at_one_count)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, sample_switches(self, 1000003));
	EXPECT_EQ(0, check_twins(&self->rec, &self->team, 0, 0, 1));
}

TEST_F(inherit, throttled_cycles_stop_their_group)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(cycles_sampler(250000))));
	ASSERT_EQ(3, recording_add(&self->rec,
				   counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES), 0));
	ASSERT_EQ(0, run_throttled(&self->rec, &self->team));
	team_exit(&self->team);
	EXPECT_EQ(0, check_throttled_faults(&self->rec, &self->team, 0, 1));
	EXPECT_EQ(0, check_twins(&self->rec, &self->team, 0, 0, 3));
}

TEST_HARNESS_MAIN
