// SPDX-License-Identifier: GPL-2.0
/* A counter that its driver restarts after idle is still held to the limit. */
#define _GNU_SOURCE

#include "lib/fixture_hw.h"
#include "lib/plain.h"

#define LIMIT	2000

TEST_F(inherit, throttled_counter_stays_under_the_limit_through_idle)
{
	struct perf_event_attr attr;
	struct plain p;
	int i;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_max_sample_rate(LIMIT));
	attr = plain_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 10000);
	attr.exclude_kernel = 0;
	plain_open(&p, attr, -1, 0, -1, 64);
	for (i = 0; i < 100; i++) {
		usleep(500);
		spin_for(500 * NSEC_PER_USEC);
		plain_drain(&p);
	}
	plain_ioctl(&p, PERF_EVENT_IOC_DISABLE, 0);
	plain_drain(&p);

	/* It is throttled again within a tick's worth of samples, at any HZ. */
	EXPECT_GT(p.throttles, 0);
	EXPECT_LE(p.samples, (p.throttles + 1) * (LIMIT / 100));
}

TEST_HARNESS_MAIN
