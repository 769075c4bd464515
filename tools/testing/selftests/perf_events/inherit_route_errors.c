// SPDX-License-Identifier: GPL-2.0
/* What PERF_EVENT_IOC_SET_CPU_OUTPUT refuses, and what an event refuses after it. */
#define _GNU_SOURCE

#include <fcntl.h>

#include "lib/fixture_routed.h"

static int open_on_self(struct perf_event_attr attr, int cpu)
{
	int fd = event_open(&attr, 0, cpu, -1);

	if (fd < 0)
		die("cannot open an event");
	return fd;
}

/* Without a ring if @size is negative; with only the user page if it is 0. */
static int open_output(struct perf_event_attr attr, int cpu, long size)
{
	int fd = open_on_self(attr, cpu);

	if (size >= 0 && mmap(NULL, page_size() + size, PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED)
		die("mmap");
	return fd;
}

TEST_F(inherit, event_must_be_inherited_and_for_all_cpus)
{
	int output = open_output(output_attr(), 0, page_size());
	struct perf_event_attr attr = fault_sampler(PERIOD);

	EXPECT_EQ(-EINVAL, set_cpu_output(open_on_self(attr, 0), output));
	EXPECT_EQ(0, set_cpu_output(open_on_self(attr, -1), output));
	attr.inherit = 0;
	EXPECT_EQ(-EINVAL, set_cpu_output(open_on_self(attr, -1), output));
}

TEST_F(inherit, output_must_have_a_buffer_of_the_same_kind)
{
	struct perf_event_attr other_clock = output_attr(), backward = output_attr();
	int fd = open_on_self(fault_sampler(PERIOD), -1);

	other_clock.clockid = CLOCK_MONOTONIC_RAW;
	backward.write_backward = 1;
	EXPECT_EQ(-EINVAL, set_cpu_output(fd, open_output(output_attr(), 0, -1)));
	EXPECT_EQ(-EINVAL, set_cpu_output(fd, open_output(other_clock, 0, page_size())));
	EXPECT_EQ(-EINVAL, set_cpu_output(fd, open_output(backward, 0, page_size())));
	/* Threads on different CPUs must not write to one ring. */
	EXPECT_EQ(-EINVAL, set_cpu_output(fd, open_output(output_attr(), -1, page_size())));
	EXPECT_EQ(-EINVAL, set_cpu_output(fd, fd));

	/* None of that has left a trace. */
	EXPECT_EQ(0, set_cpu_output(fd, open_output(output_attr(), 0, page_size())));
}

TEST_F(inherit, cpu_takes_one_buffer)
{
	int one = open_on_self(fault_sampler(PERIOD), -1);
	int other = open_on_self(fault_sampler(PERIOD), -1);
	int output = open_output(output_attr(), 0, page_size());

	ASSERT_EQ(0, set_cpu_output(one, output));
	EXPECT_EQ(-EBUSY, set_cpu_output(one, output));
	EXPECT_EQ(-EBUSY, set_cpu_output(one, open_output(output_attr(), 0, page_size())));

	ASSERT_EQ(0, set_cpu_output(other, one));
	EXPECT_EQ(-EBUSY, set_cpu_output(other, one));
	EXPECT_EQ(-EBUSY, set_cpu_output(one, other));
	EXPECT_EQ(-EBUSY, set_cpu_output(other, output));

	output = open_output(output_attr(), 1, page_size());
	EXPECT_EQ(0, set_cpu_output(other, output));
	EXPECT_EQ(-EBUSY, set_cpu_output(one, output));
}

TEST_F(inherit, event_with_a_single_buffer_is_refused)
{
	int fd = open_on_self(fault_sampler(PERIOD), -1);

	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT,
			   open_output(output_attr(), -1, page_size())));
	EXPECT_EQ(-EBUSY, set_cpu_output(fd, open_output(output_attr(), 0, page_size())));
}

/* Root's buffer stays mapped, and can be named, but only its descriptor will do. */
TEST_F(inherit, buffer_takes_a_descriptor)
{
	struct perf_event_attr attr = output_attr();
	int output, named, fd;
	char path[32];

	if (geteuid())
		SKIP(return, "needs root");
	tear_down(self);
	output = open_output(attr, 0, page_size());
	snprintf(path, sizeof(path), "/proc/self/fd/%d", output);
	named = open(path, O_PATH | O_CLOEXEC);
	ASSERT_GE(named, 0);
	ASSERT_EQ(0, drop_privilege());
	fd = open_on_self(fault_sampler(PERIOD), -1);
	close(output);

	EXPECT_EQ(-EBADF, set_cpu_output(fd, output));
	EXPECT_EQ(-EBADF, set_cpu_output(fd, named));
	EXPECT_EQ(-EBADF, set_cpu_output(fd, -1));
	EXPECT_EQ(-EBADF, set_cpu_output(fd, STDERR_FILENO));
	EXPECT_EQ(-EACCES, event_open(&attr, -1, 0, -1));
	EXPECT_EQ(0, set_cpu_output(fd, open_output(attr, 0, page_size())));
}

TEST_F(inherit, buffer_with_no_room_counts_every_record_as_lost)
{
	struct perf_event_attr attr = fault_sampler(1);
	int fd = event_open(&attr, self->first->tid, -1, -1);
	struct counts counts;

	ASSERT_EQ(0, set_cpu_output(fd, open_output(output_attr(), 0, 0)));
	worker_do(spawn_thread(self->first), act_touch, PERIOD);
	team_run(&self->team);
	ASSERT_EQ(0, event_read(fd, attr.read_format, &counts));
	EXPECT_EQ(PERIOD, counts.member[0].lost);
}

TEST_F(inherit, routed_event_takes_no_new_sibling_period_or_buffer)
{
	struct recording *rec = &self->rec;
	__u64 period = 5;
	struct ring ring;

	ASSERT_EQ(0, recording_add_group(rec, fault_sampler(PERIOD)));
	recording_route(rec);
	EXPECT_EQ(-EBUSY, recording_add(rec, sw_counter(PERF_COUNT_SW_DUMMY), 0));
	EXPECT_EQ(-EBUSY, recording_ioctl(rec, 0, PERF_EVENT_IOC_PERIOD, (unsigned long)&period));
	EXPECT_EQ(-EBUSY, recording_ioctl(rec, 0, PERF_EVENT_IOC_SET_OUTPUT, rec->output[0]));
	EXPECT_EQ(-EBUSY, recording_ioctl(rec, 0, PERF_EVENT_IOC_SET_OUTPUT, -1));
	EXPECT_EQ(-EINVAL, ring_map(&ring, rec->event[0].fd[0], 0));

	spawn_threads(self->first, 2, 1);
	team_take_turns(&self->team, 20);
	team_run(&self->team);
	EXPECT_EQ(0, check_samples(rec, &self->team, 0, EXACT));
}

TEST_HARNESS_MAIN
