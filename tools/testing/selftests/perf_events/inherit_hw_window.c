// SPDX-License-Identifier: GPL-2.0
/* A hardware sampler's periods alternate with short windows, in each thread's own phase. */
#define _GNU_SOURCE

#include "lib/fixture_hw.h"
#include "lib/path.h"
#include "lib/window.h"

#define LONG_PERIOD	200000
/* So long that many a turn ends in one. */
#define WINDOW		40000
#define MIN_WINDOW	100

/* With a few cycles to a spin, turns are shorter than a long period, or else hold many. */
#define SHORT_TURN	(LONG_PERIOD / 8)
#define LONG_TURN	(LONG_PERIOD * 2)

static int sample_windows(FIXTURE_DATA(inherit) * self, struct perf_event_attr attr, int children,
			  long spins)
{
	if (open_with_window(&self->rec, attr, WINDOW))
		return -1;
	spawn_threads(self->first, children, 0);
	return run_windows(&self->rec, &self->team, WINDOW, act_spin, spins) ?:
	       check_windows(&self->rec, &self->team, WINDOW);
}

static struct perf_event_attr cycles_at(__u64 frequency)
{
	struct perf_event_attr attr = cycles_sampler(frequency);

	attr.freq = 1;
	return attr;
}

TEST_F(inherit, windows_alternate_with_varied_periods)
{
	EXPECT_EQ(0, sample_windows(self, cycles_sampler(LONG_PERIOD), 0, LONG_TURN));
}

TEST_F(inherit, each_thread_keeps_its_phase_and_no_window_holds_a_switch)
{
	long mark = fast_switches();

	EXPECT_EQ(0, sample_windows(self, cycles_sampler(LONG_PERIOD), 3, SHORT_TURN));
	EXPECT_EQ(0, check_path(&self->rec, mark));
}

TEST_F(inherit, windows_are_the_same_on_the_slow_switch)
{
	int err;

	if (geteuid())
		SKIP(return, "needs root");
	err = change_setting(FAST_SWITCH, FAST_OFF);
	ASSERT_TRUE(!err || err == -ENOENT);
	EXPECT_EQ(0, sample_windows(self, cycles_sampler(LONG_PERIOD), 3, SHORT_TURN));
}

/* The threads do little but switch, so overflows come in the midst of that. */
TEST_F(inherit, no_window_in_the_kernel_holds_a_switch)
{
	struct perf_event_attr attr = cycles_sampler(LONG_PERIOD / 4);
	const __u64 window = WINDOW / 20;

	if (geteuid())
		SKIP(return, "needs root");
	attr.exclude_kernel = 0;
	ASSERT_EQ(0, open_with_window(&self->rec, attr, window));
	spawn_threads(self->first, 2, 0);
	ASSERT_EQ(0, run_windows(&self->rec, &self->team, window, act_spin, 0));
	EXPECT_EQ(0, check_windows(&self->rec, &self->team, window));
}

TEST_F(inherit, frequency_mode_takes_windows)
{
	EXPECT_EQ(0, sample_windows(self, cycles_at(2000), 2, LONG_TURN));
}

/* No counter gets to two of these windows in a thousandth of a second. */
TEST_F(inherit, frequency_with_short_periods_takes_no_windows)
{
	const __u64 window = 1000 * 1000 * 1000;
	struct worker *child;
	struct record *r;

	ASSERT_EQ(0, open_with_window(&self->rec, cycles_at(1000), window));
	self->team.timed = true;
	child = spawn_thread(self->first);
	worker_do(child, act_burn, 30);
	team_run(&self->team);

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_GE(count_records(&self->rec, PERF_RECORD_SAMPLE, child->tid), 10);
	for_each_sample(r, &self->rec)
		ASSERT_LT(r->period, window);
}

TEST_F(inherit, window_has_a_least_length)
{
	struct perf_event_attr attr = cycles_sampler(LONG_PERIOD);

	attr.disabled = 1;
	ASSERT_EQ(0, recording_add(&self->rec, attr, NO_GROUP));
	EXPECT_EQ(-ERANGE, set_window(&self->rec, 0, MIN_WINDOW - 1));
	EXPECT_EQ(0, set_window(&self->rec, 0, 10 * MIN_WINDOW));
}

TEST_HARNESS_MAIN
