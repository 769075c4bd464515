// SPDX-License-Identifier: GPL-2.0
/* Samplers that are driven by a timer, and their throttling. */
#define _GNU_SOURCE

#include "lib/fixture.h"
#include "lib/plain.h"
#include "lib/scenario.h"

static struct perf_event_attr clock_sampler(__u64 config)
{
	return sampler_attr(PERF_TYPE_SOFTWARE, config, 500 * NSEC_PER_USEC);
}

TEST_F(inherit, cpu_clock_leader)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK)));
	EXPECT_EQ(0, sample_short_turns(&self->rec, &self->team, 0));
}

TEST_F(inherit, task_clock_leader)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, clock_sampler(PERF_COUNT_SW_TASK_CLOCK)));
	EXPECT_EQ(0, sample_short_turns(&self->rec, &self->team, 0));
}

TEST_F(inherit, cpu_clock_leader_in_frequency_mode)
{
	struct perf_event_attr attr = clock_sampler(PERF_COUNT_SW_CPU_CLOCK);

	attr.freq = 1;
	attr.sample_freq = 1000;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	EXPECT_EQ(0, sample_short_turns(&self->rec, &self->team, 0));
}

/*
 * A timer never fires early, so the n-th sample of a thread has a count of n
 * periods or more. One that ran on another thread's timer would have less.
 */
static void expect_period_follows_thread(struct __test_metadata *_metadata,
					 FIXTURE_DATA(inherit) * self, __u64 config)
{
	struct perf_event_attr attr = clock_sampler(config);
	struct worker *w;
	struct record *r;

	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	ASSERT_EQ(0, sample_short_turns(&self->rec, &self->team, 0));
	for_each_worker(w, &self->team) {
		__u64 due = 0;

		for_each_sample(r, &self->rec) {
			if (r->tid != w->tid)
				continue;
			/* The timer runs for a little longer than the count, at each switch. */
			due += attr.sample_period / 2;
			ASSERT_GE(r->counts.member[0].value, due);
		}
	}
}

TEST_F(inherit, cpu_clock_period_follows_the_thread)
{
	expect_period_follows_thread(_metadata, self, PERF_COUNT_SW_CPU_CLOCK);
}

TEST_F(inherit, task_clock_period_follows_the_thread)
{
	expect_period_follows_thread(_metadata, self, PERF_COUNT_SW_TASK_CLOCK);
}

TEST_F(inherit, throttled_leader_is_unthrottled)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK)));
	EXPECT_EQ(0, sample_throttled(&self->rec, &self->team, 0));
}

TEST_F(inherit, throttled_sibling_is_unthrottled)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS)));
	ASSERT_EQ(3, recording_add(&self->rec, clock_sampler(PERF_COUNT_SW_CPU_CLOCK), 0));
	EXPECT_EQ(0, sample_throttled(&self->rec, &self->team, 3));
}

/*
 * The sibling is a clock that needs no context time. The two are not read at one
 * instant, so allow plenty: restarting from a stale time counts the thread's
 * whole turn again at each tick.
 */
TEST_F(inherit, throttled_task_clock_does_not_run_ahead)
{
	struct record *r;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, clock_sampler(PERF_COUNT_SW_TASK_CLOCK)));
	ASSERT_EQ(3, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_CPU_CLOCK), 0));
	ASSERT_EQ(0, sample_throttled(&self->rec, &self->team, 0));
	r = last_record(&self->rec, PERF_RECORD_SAMPLE, self->first[1].tid);
	ASSERT_NE(NULL, r);
	EXPECT_LE(r->counts.member[0].value, r->counts.member[3].value * 3 / 2);
}

/* The ioctl stops and starts the event, which each sample in between has read. */
TEST_F_PER_CPU(inherit, new_period_does_not_count_task_clock_twice)
{
	struct perf_event_attr attr = clock_sampler(PERF_COUNT_SW_TASK_CLOCK);
	__u64 begin = clock_ns(CLOCK_MONOTONIC);
	struct counts counts;
	int fd, i;

	fd = event_open(&attr, 0, -1, -1);
	ASSERT_GE(fd, 0);
	for (i = 0; i < 50; i++) {
		spin_for(4 * attr.sample_period);
		ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_PERIOD, &attr.sample_period));
	}
	ASSERT_EQ(0, event_read(fd, attr.read_format, &counts));
	EXPECT_LE(counts.member[0].value, (clock_ns(CLOCK_MONOTONIC) - begin) * 3 / 2);
	close(fd);
}

TEST_HARNESS_MAIN
