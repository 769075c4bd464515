// SPDX-License-Identifier: GPL-2.0
/* The thread on which routed events were opened hands them over as its children do. */
#define _GNU_SOURCE

#include "lib/fixture_routed.h"
#include "lib/path.h"

#define FAULTS	7

/* Either of the two can exit with the event that was opened. */
TEST_F(inherit, fast_between_the_first_thread_and_a_worker)
{
	struct perf_event_attr attr = reporting(fault_sampler(PERIOD));
	long mark;
	int i;

	attr.read_format |= FORMAT_TIMES;
	for (i = 0; i < 4; i++, start_over(self)) {
		mark = fast_switches();
		ASSERT_EQ(0, recording_add_group(&self->rec, attr));
		worker_do(self->first, act_touch, FAULTS);
		spawn_process(self->first);
		team_take_turns(&self->team, 20);
		if (i / 2)
			worker_do(self->first, act_touch, 1);
		worker_exit(self->first + i % 2);
		team_take_turns(&self->team, 20);
		team_exit(&self->team);

		EXPECT_EQ(0, check_path(&self->rec, mark));
		EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
		EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
		EXPECT_EQ(0, check_balance(&self->rec, 0));
	}
}

TEST_F(inherit, first_thread_keeps_a_pinned_group)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);
	long mark = fast_switches();

	attr.pinned = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_thread(self->first);
	team_take_turns(&self->team, 20);
	team_run(&self->team);
	EXPECT_EQ(mark, fast_switches());
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
}

TEST_F(inherit, reset_leaves_the_count_of_a_dead_first_thread)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_thread(spawn_process(self->first));
	team_take_turns(&self->team, 20);
	worker_exit(self->first);
	ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP));
	team_reset_counts(&self->team);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, RESETS));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_HARNESS_MAIN
