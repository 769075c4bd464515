// SPDX-License-Identifier: GPL-2.0
/* Random schedules give the true counts when a hardware group is throttled or loses the PMU. */
#define _GNU_SOURCE

#include "lib/differential.h"
#include "lib/fixture_hw.h"

TEST_F_TIMEOUT(inherit, schedule_with_throttled_cycles, 300)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, play_schedules(&self->team, &self->rec, THROTTLED_CYCLES, routed ? 1 : 2));
}

TEST_F_TIMEOUT(inherit, schedule_with_a_starved_pinned_group, 300)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, play_schedules(&self->team, &self->rec, STARVED_CYCLES, routed ? 1 : 2));
}

TEST_HARNESS_MAIN
