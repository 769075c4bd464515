// SPDX-License-Identifier: GPL-2.0
/* A random schedule gives the true counts, and the same records with the fast path as without. */
#define _GNU_SOURCE

#include "lib/differential.h"
#include "lib/fixture.h"

TEST_F_TIMEOUT(inherit, same_schedule_same_records, 300)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, play_schedules(&self->team, &self->rec, NO_EXTRA_GROUP, routed ? 2 : 6));
}

TEST_F_TIMEOUT(inherit, schedule_with_a_throttled_clock, 300)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, play_schedules(&self->team, &self->rec, THROTTLED_CLOCK, routed ? 1 : 2));
}

TEST_HARNESS_MAIN
