// SPDX-License-Identifier: GPL-2.0
/* Operations on a group whose leader's overflow, an NMI where there is one, can interrupt them. */
#define _GNU_SOURCE

#include "lib_brood.h"
#include "lib_fixture_hw.h"
#include "lib_race.h"

#define CYCLES_PERIOD	200000
#define REPEATS		3

static int race_cycles(FIXTURE_DATA(inherit) * self, const struct race *race)
{
	int i;

	for (i = 0; i < REPEATS; i++) {
		if (run_race(&self->rec, &self->team, cycles_sampler(CYCLES_PERIOD), race))
			return -1;
		start_over(self);
	}
	return 0;
}

TEST_F(inherit, read_races_with_switches)
{
	EXPECT_EQ(0, race_cycles(self, &race_read));
}

TEST_F(inherit, migration_races_with_switches)
{
	EXPECT_EQ(0, race_cycles(self, &race_migration));
}

TEST_F(inherit, reset_races_with_switches)
{
	EXPECT_EQ(0, race_cycles(self, &race_reset));
}

TEST_F(inherit, period_races_with_switches)
{
	EXPECT_EQ(0, race_cycles(self, &race_period));
}

TEST_F(inherit, disable_races_with_switches)
{
	EXPECT_EQ(0, race_cycles(self, &race_disable));
}

TEST_F(inherit, close_races_with_switches)
{
	EXPECT_EQ(0, race_cycles(self, &race_close));
}

TEST_F(inherit, exit_records_race_with_overflows)
{
	struct perf_event_attr attr = reporting(cycles_sampler(CYCLES_PERIOD));

	/* Sample the exits themselves. */
	if (geteuid())
		SKIP(return, "needs root");
	attr.exclude_kernel = 0;
	self->rec.ring_size *= 16;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	EXPECT_EQ(0, run_broods(&self->rec, &self->team, 600, 1));
	EXPECT_EQ(0, check_streams(&self->rec, 0, EXACT));
}

TEST_HARNESS_MAIN
