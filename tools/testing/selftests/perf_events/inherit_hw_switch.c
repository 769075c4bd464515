// SPDX-License-Identifier: GPL-2.0
/* Counters that run, and overflow, in the middle of a switch or of throttling. */
#define _GNU_SOURCE

#include "lib/fixture_hw.h"
#include "lib/path.h"
#include "lib/scenario.h"
#include "lib/throttle.h"

/* Two threads do nothing but switch, and twin counters count the kernel too. */
static int sample_switches(FIXTURE_DATA(inherit) * self, __u64 period)
{
	struct perf_event_attr sampler = reporting(cycles_sampler(period));
	struct perf_event_attr twin = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	long mark = fast_switches();
	struct worker *w;

	sampler.exclude_kernel = 0;
	twin.exclude_kernel = 0;
	self->rec.ring_size *= 8;
	if (recording_add(&self->rec, sampler, NO_GROUP) || recording_add(&self->rec, twin, 0) != 1)
		return complain("cannot open the group");

	spawn_threads(self->first, 2, 0);
	for_each_child(w, &self->team)
		worker_start(w, act_switch, 5000);
	team_wait(&self->team);
	team_exit(&self->team);
	return recording_drain(&self->rec) ?: check_path(&self->rec, mark);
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

/* The sampler is stopped and started at each switch, and its twin is only read. */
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
