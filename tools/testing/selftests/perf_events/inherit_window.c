// SPDX-License-Identifier: GPL-2.0
/* A clock's periods alternate with short windows, and what PERF_EVENT_IOC_SET_WINDOW refuses. */
#define _GNU_SOURCE

#include "lib/fixture.h"
#include "lib/path.h"
#include "lib/window.h"

#define LONG_PERIOD	(1000 * NSEC_PER_USEC)
#define WINDOW		(300 * NSEC_PER_USEC)
#define MIN_WINDOW	10000

static struct perf_event_attr clock_sampler(__u64 config)
{
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_SOFTWARE, config, LONG_PERIOD);

	attr.disabled = 1;
	return attr;
}

static int sample_windows(FIXTURE_DATA(inherit) * self, struct perf_event_attr attr)
{
	long mark = fast_switches();

	if (open_with_window(&self->rec, attr, WINDOW))
		return -1;
	spawn_thread(spawn_thread(self->first));
	return run_windows(&self->rec, &self->team, WINDOW, act_burn, 2) ?:
	       check_windows(&self->rec, &self->team, WINDOW) ?: check_path(&self->rec, mark);
}

TEST_F(inherit, cpu_clock_takes_windows)
{
	EXPECT_EQ(0, sample_windows(self, clock_sampler(PERF_COUNT_SW_CPU_CLOCK)));
}

TEST_F(inherit, task_clock_takes_windows)
{
	EXPECT_EQ(0, sample_windows(self, clock_sampler(PERF_COUNT_SW_TASK_CLOCK)));
}

TEST_F(inherit, clock_in_frequency_mode_takes_windows)
{
	struct perf_event_attr attr = clock_sampler(PERF_COUNT_SW_CPU_CLOCK);

	attr.freq = 1;
	attr.sample_freq = NSEC_PER_SEC / LONG_PERIOD;
	EXPECT_EQ(0, sample_windows(self, attr));
}

TEST_F(inherit, windows_need_no_privilege)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, start_over_unprivileged(self));
	EXPECT_EQ(0, sample_windows(self, clock_sampler(PERF_COUNT_SW_TASK_CLOCK)));
}

TEST_F(inherit, window_must_fit_the_period)
{
	ASSERT_EQ(0, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK), NO_GROUP));
	EXPECT_EQ(-EINVAL, set_window(&self->rec, 0, 0));
	EXPECT_EQ(-EINVAL, set_window(&self->rec, 0, LONG_PERIOD));
	EXPECT_EQ(-EINVAL, set_window(&self->rec, 0, ~0ULL));
	EXPECT_EQ(-ERANGE, set_window(&self->rec, 0, MIN_WINDOW - 1));
	EXPECT_EQ(-EFAULT, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_SET_WINDOW, 0));
	EXPECT_EQ(0, set_window(&self->rec, 0, MIN_WINDOW));
	EXPECT_EQ(0, set_window(&self->rec, 0, LONG_PERIOD - 1));
}

TEST_F(inherit, new_period_must_be_longer_than_the_window)
{
	__u64 period = WINDOW;

	ASSERT_EQ(0, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK), NO_GROUP));
	ASSERT_EQ(0, set_window(&self->rec, 0, WINDOW));
	EXPECT_EQ(-EINVAL, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_PERIOD, (long)&period));
	period++;
	EXPECT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_PERIOD, (long)&period));
}

TEST_F(inherit, counters_and_other_software_events_take_no_window)
{
	struct perf_event_attr counter = clock_sampler(PERF_COUNT_SW_CPU_CLOCK);

	counter.sample_period = 0;
	ASSERT_EQ(0, recording_add(&self->rec, counter, NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_PAGE_FAULTS), NO_GROUP));
	EXPECT_EQ(-EINVAL, set_window(&self->rec, 0, WINDOW));
	EXPECT_EQ(-EOPNOTSUPP, set_window(&self->rec, 1, WINDOW));
}

TEST_F(inherit, precise_event_takes_no_window)
{
	struct perf_event_attr attr = clock_sampler(PERF_COUNT_SW_CPU_CLOCK);

	attr.precise_ip = 1;
	ASSERT_EQ(0, recording_add(&self->rec, attr, NO_GROUP));
	EXPECT_EQ(-EOPNOTSUPP, set_window(&self->rec, 0, WINDOW));
}

TEST_F(inherit, window_comes_before_enabling)
{
	ASSERT_EQ(0, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK), NO_GROUP));
	ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_EQ(-EBUSY, set_window(&self->rec, 0, WINDOW));
	worker_do(self->first, act_burn, 1);
	team_run(&self->team);
	ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_EQ(-EBUSY, set_window(&self->rec, 0, WINDOW));
}

TEST_F(inherit, window_comes_before_children)
{
	ASSERT_EQ(0, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK), NO_GROUP));
	spawn_thread(self->first);
	EXPECT_EQ(-EBUSY, set_window(&self->rec, 0, WINDOW));
}

TEST_HARNESS_MAIN
