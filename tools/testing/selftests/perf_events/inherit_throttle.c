// SPDX-License-Identifier: GPL-2.0
/* A group is throttled as a whole, for one thread only, and comes back as a whole. */
#define _GNU_SOURCE

#include <sys/syscall.h>

#include "lib/fixture.h"
#include "lib/throttle.h"

static struct perf_event_attr clock_sampler(__u64 config)
{
	return reporting(sampler_attr(PERF_TYPE_SOFTWARE, config, 500 * NSEC_PER_USEC));
}

static void expect_stopped_together(struct __test_metadata *_metadata,
				    FIXTURE_DATA(inherit) * self, __u64 config)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, clock_sampler(config)));
	ASSERT_EQ(3, recording_add(&self->rec, sw_counter(config), 0));
	ASSERT_EQ(0, run_throttled(&self->rec, &self->team));
	team_exit(&self->team);
	EXPECT_EQ(0, check_throttled_faults(&self->rec, &self->team, 0, 1));
	EXPECT_EQ(0, check_balance(&self->rec, 0));
	EXPECT_EQ(0, check_twin_periods(&self->rec, &self->team, 0, 3));
}

TEST_F(inherit, throttled_cpu_clock_stops_its_group)
{
	expect_stopped_together(_metadata, self, PERF_COUNT_SW_CPU_CLOCK);
}

TEST_F(inherit, throttled_task_clock_stops_its_group)
{
	expect_stopped_together(_metadata, self, PERF_COUNT_SW_TASK_CLOCK);
}

TEST_F(inherit, throttled_sibling_stops_its_leader)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS)));
	ASSERT_EQ(3, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK), 0));
	ASSERT_EQ(0, run_throttled(&self->rec, &self->team));
	team_exit(&self->team);
	EXPECT_EQ(0, check_throttled_faults(&self->rec, &self->team, 3, 0));
}

/* Whichever overflows first stops the other's timer. */
TEST_F(inherit, two_samplers_are_throttled_together)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, clock_sampler(PERF_COUNT_SW_TASK_CLOCK)));
	ASSERT_EQ(3, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_TASK_CLOCK), 0));
	ASSERT_EQ(0, run_throttled(&self->rec, &self->team));
	team_exit(&self->team);
	EXPECT_EQ(0, check_twin_periods(&self->rec, &self->team, 0, 3));
}

/*
 * The rest count the caller's own getppid() calls with a tracepoint, in a group
 * whose sampler is throttled and will not overflow again for a while.
 */
struct stopped_group {
	int sampler, calls;
};

static __u64 calls_counted(const struct stopped_group *group)
{
	struct counts before, after;

	if (event_read(group->calls, PERF_FORMAT_ID, &before))
		die("read");
	syscall(SYS_getppid);
	if (event_read(group->calls, PERF_FORMAT_ID, &after))
		die("read");
	return after.member[0].value - before.member[0].value;
}

/* Returns with the group stopped, unless a tick has come since. */
static int stop_group(struct stopped_group *group)
{
	struct perf_event_attr attr = clock_sampler(PERF_COUNT_SW_CPU_CLOCK);
	__u64 until = clock_ns(CLOCK_MONOTONIC) + 5 * NSEC_PER_SEC;

	attr.inherit = 0;
	attr.exclude_kernel = 0;
	attr.read_format = PERF_FORMAT_ID;
	attr.sample_period *= 2;
	group->sampler = event_open(&attr, 0, -1, -1);

	attr = counter_attr(PERF_TYPE_TRACEPOINT, tracepoint_id("syscalls/sys_enter_getppid"));
	attr.inherit = 0;
	attr.exclude_kernel = 0;
	attr.read_format = PERF_FORMAT_ID;
	group->calls = event_open(&attr, 0, -1, group->sampler);
	if (group->sampler < 0 || group->calls < 0 || set_max_sample_rate(1))
		return complain("cannot set up the group");

	/* A switch puts the new member on the PMU. */
	usleep(1000);
	while (calls_counted(group)) {
		if (clock_ns(CLOCK_MONOTONIC) > until)
			return complain("the group never stops");
	}
	return 0;
}

/* After @revive the group must count at once. A tick could do its work, but not each time. */
static void expect_revived(struct __test_metadata *_metadata,
			   void (*revive)(struct stopped_group *group))
{
	struct stopped_group group;
	int i, revived = 0;

	if (geteuid())
		SKIP(return, "needs root");
	for (i = 0; i < 20; i++) {
		ASSERT_EQ(0, stop_group(&group));
		/* Or a caller that is held up for a period would be throttled again. */
		ASSERT_EQ(0, set_max_sample_rate(100000));
		revive(&group);
		revived += calls_counted(&group);
		close(group.calls);
		close(group.sampler);
	}
	EXPECT_GE(revived, 16);
}

/* A tick may come between the two readings, but not often. */
TEST_F_PER_CPU(inherit, stopped_clock_stands_still)
{
	struct counts before, after;
	struct stopped_group group;
	int i, still = 0;

	if (geteuid())
		SKIP(return, "needs root");
	for (i = 0; i < 20; i++) {
		ASSERT_EQ(0, stop_group(&group));
		ASSERT_EQ(0, event_read(group.sampler, PERF_FORMAT_ID, &before));
		ASSERT_EQ(0, event_read(group.sampler, PERF_FORMAT_ID, &after));
		still += before.member[0].value == after.member[0].value;
		close(group.calls);
		close(group.sampler);
	}
	EXPECT_GE(still, 10);
}

static void switch_away(struct stopped_group *group)
{
	/* A shorter sleep can be over before the thread has left the CPU. */
	usleep(2000);
}

static void lengthen_period(struct stopped_group *group)
{
	__u64 period = NSEC_PER_SEC;

	if (ioctl(group->sampler, PERF_EVENT_IOC_PERIOD, &period))
		die("PERF_EVENT_IOC_PERIOD");
}

static void close_sampler_and_wait_for_ticks(struct stopped_group *group)
{
	struct worker scratch = {};

	close(group->sampler);
	group->sampler = -1;
	act_burn(&scratch, 25);
}

TEST_F_PER_CPU(inherit, stopped_tracepoint_counts_after_a_switch)
{
	expect_revived(_metadata, switch_away);
}

TEST_F_PER_CPU(inherit, new_period_restarts_the_whole_group)
{
	expect_revived(_metadata, lengthen_period);
}

TEST_F_PER_CPU(inherit, stopped_member_outlives_its_sampler)
{
	expect_revived(_metadata, close_sampler_and_wait_for_ticks);
}

TEST_HARNESS_MAIN
