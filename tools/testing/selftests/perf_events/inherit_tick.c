// SPDX-License-Identifier: GPL-2.0
/* The limit on the sample rate is the same on a CPU that has no tick. */
#define _GNU_SOURCE

#include "lib/fixture.h"
#include "lib/plain.h"

/* The second CPU is left idle. With nohz_full=1, it has no tick while busy either. */
#define TICKLESS_CPU	1

static void sample_idle_cpu(struct plain *p, long limit, __u64 period)
{
	struct perf_event_attr attr = plain_clock(PERF_COUNT_SW_CPU_CLOCK, period);

	if (set_max_sample_rate(limit))
		die("cannot set the limit");
	/* Throttled before it has a ring, it would wait for a tick that need not come. */
	attr.disabled = 1;
	plain_open(p, attr, -1, TICKLESS_CPU, -1, 64);
	plain_ioctl(p, PERF_EVENT_IOC_ENABLE, 0);
	usleep(500 * 1000);
	plain_ioctl(p, PERF_EVENT_IOC_DISABLE, 0);
	plain_drain(p);
}

TEST_F(inherit, slow_sampler_on_an_idle_cpu_is_not_throttled)
{
	struct plain p;

	if (geteuid())
		SKIP(return, "needs root");
	sample_idle_cpu(&p, 10000, NSEC_PER_MSEC);
	EXPECT_EQ(0, p.throttles);
	EXPECT_GT(plain_count(&p), 400 * NSEC_PER_MSEC);
}

/* On a busy host, a guest's timer can be too slow to be throttled at all. */
TEST_F(inherit, fast_sampler_on_an_idle_cpu_is_held_to_the_limit)
{
	struct plain p;

	if (geteuid())
		SKIP(return, "needs root");
	sample_idle_cpu(&p, 500, 100 * NSEC_PER_USEC);
	EXPECT_GT(p.samples, 0);
	EXPECT_LE(p.samples * NSEC_PER_SEC, 2 * 500 * plain_read(&p).enabled);
}

TEST_F(inherit, group_of_a_lone_busy_thread_misses_nothing)
{
	struct plain sampler, calls;
	int i;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_max_sample_rate(10000));
	pin_to(TICKLESS_CPU);
	plain_open(&sampler, plain_clock(PERF_COUNT_SW_TASK_CLOCK, NSEC_PER_MSEC), 0, -1, -1, 64);
	plain_open(&calls, plain_calls(0), 0, -1, sampler.fd, 0);
	usleep(1000);
	for (i = 0; i < 1000; i++) {
		make_calls(1);
		spin_for(300 * NSEC_PER_USEC);
	}
	plain_drain(&sampler);
	EXPECT_GT(sampler.samples, 0);
	EXPECT_EQ(0, sampler.throttles);
	EXPECT_EQ(1000, plain_count(&calls));
}

TEST_HARNESS_MAIN
