// SPDX-License-Identifier: GPL-2.0
/* Operations on a software group while its threads switch to each other. */
#define _GNU_SOURCE

#include "lib/fixture.h"
#include "lib/race.h"

static int race_faults_and_clock(FIXTURE_DATA(inherit) * self, const struct race *race)
{
	struct perf_event_attr clock = sampler_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
						    250 * NSEC_PER_USEC);

	if (run_race(&self->rec, &self->team, fault_sampler(PERIOD), race))
		return complain("with a page-faults leader");
	start_over(self);
	if (run_race(&self->rec, &self->team, clock, race))
		return complain("with a task-clock leader");
	return 0;
}

TEST_F(inherit, read_races_with_switches)
{
	EXPECT_EQ(0, race_faults_and_clock(self, &race_read));
}

TEST_F(inherit, migration_races_with_switches)
{
	EXPECT_EQ(0, race_faults_and_clock(self, &race_migration));
}

TEST_F(inherit, reset_races_with_switches)
{
	EXPECT_EQ(0, race_faults_and_clock(self, &race_reset));
}

TEST_F_PER_CPU(inherit, period_races_with_switches)
{
	EXPECT_EQ(0, race_faults_and_clock(self, &race_period));
}

TEST_F(inherit, disable_races_with_switches)
{
	EXPECT_EQ(0, race_faults_and_clock(self, &race_disable));
}

TEST_F(inherit, close_races_with_switches)
{
	EXPECT_EQ(0, race_faults_and_clock(self, &race_close));
}

TEST_HARNESS_MAIN
