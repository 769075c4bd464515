// SPDX-License-Identifier: GPL-2.0
/* What the ioctls do to threads that hold the event. */
#define _GNU_SOURCE

#include "lib/fixture.h"

static int switch_event(FIXTURE_DATA(inherit) * self, bool on)
{
	team_run(&self->team);
	self->team.disabled = !on;
	return recording_ioctl(&self->rec, 0, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			       0);
}

TEST_F(inherit, disable_and_enable_keep_counts_and_periods)
{
	int i;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 2, 0);
	for (i = 0; i < 6; i++) {
		team_take_turns(&self->team, 7);
		ASSERT_EQ(0, switch_event(self, i % 2));
		spawn_thread(self->first);
	}
	team_take_turns(&self->team, 7);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, reset_zeroes_live_threads_only)
{
	int i;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 4, 0);
	spawn_threads(self->first, 2, 1);
	for (i = 1; i <= 3; i++) {
		team_take_turns(&self->team, 9);
		worker_exit(self->first + i);
		ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_RESET,
					     PERF_IOC_FLAG_GROUP));
		team_reset_counts(&self->team);
		EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
		spawn_thread(self->first);
	}
	team_take_turns(&self->team, 9);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, RESETS));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, reset_of_one_member_leaves_the_others)
{
	const int rounds = 10;
	struct worker *w;
	struct record *r;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, rounds);
	team_run(&self->team);
	ASSERT_EQ(0, recording_ioctl(&self->rec, 1, PERF_EVENT_IOC_RESET, 0));
	team_take_turns(&self->team, rounds);
	team_run(&self->team);

	ASSERT_EQ(0, check_streams(&self->rec, 0, RESETS));
	for_each_worker(w, &self->team) {
		r = last_record(&self->rec, PERF_RECORD_SAMPLE, w->tid);
		ASSERT_NE(NULL, r);
		EXPECT_EQ(w->count[0], r->counts.member[0].value);
		EXPECT_EQ(w->count[0] / 2 - 1, r->counts.member[1].value);
	}
}

TEST_F_PER_CPU(inherit, period_changes_the_first_thread_and_later_ones)
{
	__u64 period = 5;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 2, 0);
	team_take_turns(&self->team, 13);
	team_run(&self->team);

	ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_PERIOD, (long)&period));
	self->first->period = period;
	self->first->progress[0] = 0;
	spawn_threads(self->first, 2, 0);
	team_take_turns(&self->team, 30);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
}

TEST_F(inherit, refresh_is_refused)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	EXPECT_EQ(-EINVAL, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_REFRESH, 1));
}

TEST_HARNESS_MAIN
