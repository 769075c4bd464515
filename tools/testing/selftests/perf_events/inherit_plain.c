// SPDX-License-Identifier: GPL-2.0
/* Beside each fix to the core, the case of a program that never met the bug. */
#define _GNU_SOURCE

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "lib/fixture.h"
#include "lib/plain.h"

static struct perf_event_attr faults(__u64 period)
{
	return plain_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, period);
}

static char *take_faults(int nr)
{
	char *pages = map_fresh(nr);
	int i;

	for (i = 0; i < nr; i++)
		touch_page(pages + i * page_size());
	return pages;
}

/* The stream id after a loss, and the lost count of inherited events */
TEST_F(inherit, plain_ring_that_overflows_accounts_for_every_sample)
{
	struct perf_event_attr attr = plain_calls(1);
	const struct record *r;
	struct plain p;

	if (geteuid())
		SKIP(return, "needs root");
	attr.read_format |= PERF_FORMAT_GROUP;
	plain_open(&p, attr, 0, -1, -1, 1);
	make_calls(page_size());
	plain_drain(&p);
	make_calls(3);
	while ((r = plain_next(&p)))
		EXPECT_EQ(event_id(p.fd), r->stream_id);

	EXPECT_GT(p.lost, 0);
	EXPECT_EQ(page_size() + 3, p.samples + p.lost);
	EXPECT_EQ(p.lost, plain_read(&p).member[0].lost);
}

/* Preparing each software event's sample afresh */
TEST_F(inherit, plain_fault_sample_has_its_address_and_period)
{
	struct perf_event_attr attr = faults(1);
	const struct record *r;
	struct plain p;
	__u64 first;
	int nr = 0;

	attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD;
	plain_open(&p, attr, 0, -1, -1, 16);
	first = (unsigned long)take_faults(100);
	plain_ioctl(&p, PERF_EVENT_IOC_DISABLE, 0);
	while ((r = plain_next(&p))) {
		EXPECT_EQ(1, r->period);
		EXPECT_EQ(event_id(p.fd), r->id);
		nr += r->addr == first + nr * page_size();
	}
	EXPECT_GE(nr, 100);
	EXPECT_EQ(plain_count(&p), p.samples);
}

static void child_makes_calls(int nr)
{
	pid_t pid = fork();

	if (!pid) {
		make_calls(nr);
		_exit(0);
	}
	if (waitpid(pid, NULL, 0) != pid)
		die("fork");
}

/* A fork during ENABLE or DISABLE */
TEST_F(inherit, plain_child_is_born_in_the_state_of_its_parent)
{
	struct perf_event_attr attr = plain_calls(0);
	struct plain p;

	if (geteuid())
		SKIP(return, "needs root");
	attr.inherit = 1;
	attr.disabled = 1;
	plain_open(&p, attr, 0, -1, -1, 0);
	child_makes_calls(1);
	plain_ioctl(&p, PERF_EVENT_IOC_ENABLE, 0);
	child_makes_calls(20);
	plain_ioctl(&p, PERF_EVENT_IOC_DISABLE, 0);
	child_makes_calls(300);
	EXPECT_EQ(20, plain_count(&p));
}

/* No sample past the limit of REFRESH */
TEST_F(inherit, plain_refresh_gives_as_many_samples_as_it_asks_for)
{
	struct perf_event_attr attr = faults(3);
	int limit, expected = 0;
	struct plain p;

	attr.disabled = 1;
	plain_open(&p, attr, 0, -1, -1, 16);
	for (limit = 1; limit <= 5; limit++) {
		plain_ioctl(&p, PERF_EVENT_IOC_REFRESH, limit);
		take_faults(50);
		plain_drain(&p);
		expected += limit;
		EXPECT_EQ(expected, p.samples);
	}
}

/* Dropping a sample that interrupts a change of its group */
TEST_F(inherit, plain_group_loses_no_sample_between_changes)
{
	struct perf_event_attr attr = plain_calls(1);
	struct plain leader, sibling;
	int i;

	if (geteuid())
		SKIP(return, "needs root");
	attr.sample_type |= PERF_SAMPLE_READ;
	attr.read_format |= PERF_FORMAT_GROUP;
	plain_open(&leader, attr, 0, -1, -1, 16);
	for (i = 0; i < 20; i++) {
		plain_open(&sibling, faults(0), 0, -1, leader.fd, 0);
		make_calls(2);
		plain_close(&sibling);
		make_calls(3);
	}
	plain_drain(&leader);
	EXPECT_EQ(100, leader.samples);
	EXPECT_EQ(0, plain_read(&leader).member[0].lost);
}

/* The tick's visit to every member */
TEST_F(inherit, plain_fixed_period_is_left_alone_by_the_tick)
{
	struct perf_event_attr attr = faults(100);
	struct plain leader, sibling;
	int i;

	if (geteuid())
		SKIP(return, "needs root");
	attr.freq = 1;
	plain_open(&leader, attr, 0, -1, -1, 16);
	plain_open(&sibling, plain_calls(7), 0, -1, leader.fd, 16);
	usleep(1000);
	for (i = 0; i < 70; i++) {
		make_calls(3);
		spin_for(NSEC_PER_MSEC);
	}
	plain_drain(&sibling);
	EXPECT_EQ(210, plain_count(&sibling));
	EXPECT_EQ(30, sibling.samples);
}

/* A clock that is never throttled counts the time for which it has run. */
static void expect_count_is_time(struct __test_metadata *_metadata, __u64 config)
{
	__u64 period = 2 * NSEC_PER_MSEC, last = 0;
	struct counts counts;
	struct plain p;
	int i;

	plain_open(&p, plain_clock(config, period), 0, -1, -1, 16);
	for (i = 0; i < 40; i++) {
		spin_for(5 * NSEC_PER_MSEC);
		if (i % 4 == 1)
			usleep(1000);
		if (i % 4 == 3)
			plain_ioctl(&p, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
		ASSERT_GE(plain_count(&p), last);
		last = plain_count(&p);
	}
	plain_ioctl(&p, PERF_EVENT_IOC_DISABLE, 0);
	counts = plain_read(&p);
	EXPECT_GE(counts.member[0].value, counts.running * 3 / 4);
	EXPECT_LE(counts.member[0].value, counts.running * 5 / 4);

	spin_for(NSEC_PER_MSEC);
	EXPECT_EQ(counts.member[0].value, plain_count(&p));
}

/* The context time at an unthrottling, and reading task-clock from an NMI */
TEST_F(inherit, plain_task_clock_counts_its_running_time)
{
	if (geteuid())
		SKIP(return, "needs root");
	expect_count_is_time(_metadata, PERF_COUNT_SW_TASK_CLOCK);
}

TEST_F(inherit, plain_cpu_clock_counts_its_running_time)
{
	if (geteuid())
		SKIP(return, "needs root");
	expect_count_is_time(_metadata, PERF_COUNT_SW_CPU_CLOCK);
}

static int signals, rearmed_fd;

static void rearm(int signal)
{
	if (++signals < 1000)
		ioctl(rearmed_fd, PERF_EVENT_IOC_REFRESH, 1);
}

/* Stopped clocks. This is how async-profiler samples. A timer is never early. */
TEST_F(inherit, plain_clock_that_its_signal_rearms_keeps_its_period)
{
	__u64 config, period = 10 * NSEC_PER_MSEC;
	struct plain p;

	if (geteuid())
		SKIP(return, "needs root");
	signal(SIGIO, rearm);
	for (config = PERF_COUNT_SW_CPU_CLOCK; config <= PERF_COUNT_SW_TASK_CLOCK; config++) {
		struct perf_event_attr attr = plain_clock(config, period);
		__u64 begin = clock_ns(CLOCK_MONOTONIC), passed;

		attr.disabled = 1;
		plain_open(&p, attr, 0, -1, -1, 0);
		ASSERT_EQ(0, fcntl(p.fd, F_SETOWN, getpid()));
		ASSERT_EQ(0, fcntl(p.fd, F_SETFL, O_ASYNC));
		rearmed_fd = p.fd;
		signals = 0;
		plain_ioctl(&p, PERF_EVENT_IOC_REFRESH, 1);
		do {
			passed = clock_ns(CLOCK_MONOTONIC) - begin;
		} while (__atomic_load_n(&signals, __ATOMIC_RELAXED) < 10 &&
			 passed < 5 * NSEC_PER_SEC);
		plain_close(&p);

		EXPECT_GE(signals, 10);
		EXPECT_GE(clock_ns(CLOCK_MONOTONIC) - begin, 9 * period);
	}
}

/* Stopped clocks. With one sample a tick, it is throttled nearly all the time. */
TEST_F(inherit, plain_clock_with_no_group_counts_while_throttled)
{
	struct counts counts;
	struct plain p;
	__u64 config;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_max_sample_rate(1));
	for (config = PERF_COUNT_SW_CPU_CLOCK; config <= PERF_COUNT_SW_TASK_CLOCK; config++) {
		plain_open(&p, plain_clock(config, 100 * NSEC_PER_USEC), 0, -1, -1, 16);
		spin_for(200 * NSEC_PER_MSEC);
		plain_ioctl(&p, PERF_EVENT_IOC_DISABLE, 0);
		counts = plain_read(&p);
		plain_drain(&p);
		plain_close(&p);

		EXPECT_GT(p.throttles, 0);
		EXPECT_GE(counts.member[0].value, counts.running * 3 / 4);
		EXPECT_LE(counts.member[0].value, counts.running * 5 / 4);
	}
}

/* Throttling a group as a whole */
TEST_F(inherit, plain_counter_is_not_throttled_with_another_group)
{
	struct plain sampler, sibling, calls;
	int i;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_max_sample_rate(1));
	plain_open(&sampler, plain_clock(PERF_COUNT_SW_CPU_CLOCK, 100 * NSEC_PER_USEC), 0, -1, -1,
		   16);
	plain_open(&sibling, plain_calls(0), 0, -1, sampler.fd, 0);
	plain_open(&calls, plain_calls(0), 0, -1, -1, 0);
	for (i = 0; i < 100; i++) {
		make_calls(1);
		spin_for(500 * NSEC_PER_USEC);
	}
	plain_drain(&sampler);
	EXPECT_GT(sampler.throttles, 0);
	EXPECT_EQ(100, plain_count(&calls));
}

/* Rescheduling every PMU for a software sibling */
TEST_F(inherit, plain_sampler_keeps_its_phase_while_a_sibling_starts)
{
	struct plain leader, sibling, calls;
	struct counts counts;
	int i;

	if (geteuid())
		SKIP(return, "needs root");
	plain_open(&calls, plain_calls(7), 0, -1, -1, 16);
	plain_open(&leader, plain_clock(PERF_COUNT_SW_TASK_CLOCK, 0), 0, -1, -1, 0);
	plain_open(&sibling, faults(0), 0, -1, leader.fd, 0);
	for (i = 0; i < 70; i++) {
		plain_ioctl(&sibling, PERF_EVENT_IOC_DISABLE, 0);
		make_calls(3);
		plain_ioctl(&sibling, PERF_EVENT_IOC_ENABLE, 0);
	}
	counts = plain_read(&calls);
	plain_drain(&calls);
	EXPECT_EQ(210, counts.member[0].value);
	EXPECT_EQ(30, calls.samples);
	EXPECT_EQ(counts.enabled, counts.running);
}

TEST_HARNESS_MAIN
