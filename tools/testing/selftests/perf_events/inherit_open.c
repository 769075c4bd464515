// SPDX-License-Identifier: GPL-2.0
/* Which inherited events with PERF_SAMPLE_READ can be opened. */
#define _GNU_SOURCE

#include "lib/fixture.h"

TEST_F(inherit, accepted_with_tid)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);

	attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
	EXPECT_EQ(0, event_probe(&attr));
	attr.read_format = 0;
	EXPECT_EQ(0, event_probe(&attr));
}

TEST_F(inherit, accepted_with_inherit_stat)
{
	struct perf_event_attr attr = reporting(fault_sampler(PERIOD));

	EXPECT_EQ(0, event_probe(&attr));
}

TEST_F(inherit, refused_without_tid)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);

	attr.sample_type &= ~PERF_SAMPLE_TID;
	EXPECT_EQ(-EINVAL, event_probe(&attr));
	attr.read_format = 0;
	EXPECT_EQ(-EINVAL, event_probe(&attr));

	ASSERT_EQ(0, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_DUMMY), NO_GROUP));
	EXPECT_EQ(-EINVAL, recording_add(&self->rec, attr, 0));
}

TEST_F(inherit, no_tid_needed_without_inherit)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);

	attr.inherit = 0;
	attr.sample_type &= ~PERF_SAMPLE_TID;
	EXPECT_EQ(0, event_probe(&attr));
}

/* A sample's size depends on its group, so a group is inherited whole or not at all. */
TEST_F_PER_CPU(inherit, sibling_must_inherit_like_its_leader)
{
	struct perf_event_attr sibling = sw_counter(PERF_COUNT_SW_DUMMY);
	struct perf_event_attr sampler = fault_sampler(PERIOD);

	sibling.inherit = 0;
	ASSERT_EQ(0, recording_add_group(&self->rec, sampler));
	EXPECT_EQ(-EINVAL, recording_add(&self->rec, sibling, 0));

	ASSERT_EQ(3, recording_add(&self->rec, sibling, NO_GROUP));
	EXPECT_EQ(-EINVAL, recording_add(&self->rec, sampler, 3));

	spawn_threads(self->first, 2, 0);
	team_take_turns(&self->team, 20);
	team_run(&self->team);
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
}

/* Threads on different CPUs must not write to one ring. */
TEST_F(inherit, no_ring_for_all_cpus)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);
	int fd = event_open(&attr, self->first->tid, -1, -1);
	struct ring ring;

	ASSERT_GE(fd, 0);
	EXPECT_EQ(-EINVAL, ring_map(&ring, fd, 0));
}

TEST_F_PER_CPU(inherit, group_too_large_for_a_record_is_refused)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);
	struct perf_event_attr sibling = sw_counter(PERF_COUNT_SW_DUMMY);
	/* The kernel gives the counts 16 KiB of a record; nr and the times take three words. */
	const __u64 limit = (16 * 1024 / sizeof(__u64) - 3) / 3;
	union record_buffer buf;
	struct record record;
	struct worker *child;
	struct ring ring;
	int leader, fd;
	__u64 nr = 1;

	attr.read_format |= FORMAT_TIMES;
	attr.inherit_stat = 1;
	leader = event_open(&attr, self->first->tid, 0, -1);
	ASSERT_GE(leader, 0);
	while ((fd = event_open(&sibling, self->first->tid, 0, leader)) >= 0)
		nr++;
	ASSERT_EQ(-E2BIG, fd);
	ASSERT_EQ(limit, nr);

	/* The largest group works. */
	ASSERT_EQ(0, ring_map(&ring, leader, sizeof(buf)));
	child = spawn_thread(self->first);
	worker_do(child, act_touch, PERIOD);
	worker_exit(child);

	for (nr = 0; ring_next(&ring, &buf) > 0; nr++) {
		ASSERT_EQ(0, parse_record(&buf.header, &attr, &record));
		EXPECT_EQ(nr ? PERF_RECORD_READ : PERF_RECORD_SAMPLE, record.header.type);
		EXPECT_EQ(limit, record.counts.nr);
		EXPECT_EQ(PERIOD, record.counts.member[0].value);
	}
	EXPECT_EQ(2, nr);
}

TEST_HARNESS_MAIN
