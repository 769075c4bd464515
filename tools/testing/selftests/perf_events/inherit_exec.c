// SPDX-License-Identifier: GPL-2.0
/* Inherited sampling across fork() and exec. */
#define _GNU_SOURCE

#include "lib/exec.h"
#include "lib/fixture.h"

TEST_F(inherit, stream_continues_across_exec)
{
	struct worker *child;
	struct record *r;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	child = spawn_process(self->first);
	team_take_turns(&self->team, 5);
	worker_exec(child, 0);

	ASSERT_EQ(0, check_streams(&self->rec, 0, EXACT));
	EXPECT_EQ(EXEC_PAGES, count_exec_samples(&self->rec, child->tid));
	r = last_record(&self->rec, PERF_RECORD_SAMPLE, child->tid);
	ASSERT_NE(NULL, r);
	EXPECT_EQ(count_records(&self->rec, PERF_RECORD_SAMPLE, child->tid),
		  r->counts.member[0].value);
}

TEST_F(inherit, forked_descendants_have_their_own_streams)
{
	struct counts total;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	worker_exec(self->first, 3);

	ASSERT_EQ(0, check_streams(&self->rec, 0, EXACT));
	EXPECT_EQ(4 * EXEC_PAGES, count_exec_samples(&self->rec, 0));
	ASSERT_EQ(0, recording_read(&self->rec, 0, 0, &total));
	EXPECT_EQ(count_records(&self->rec, PERF_RECORD_SAMPLE, 0), total.member[0].value);
}

TEST_F(inherit, exec_by_a_thread_changes_its_tid_but_not_its_stream)
{
	struct record *before, *after;
	struct worker *thread;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	thread = spawn_thread(spawn_process(self->first));
	team_take_turns(&self->team, 5);
	worker_exec(thread, 0);

	ASSERT_EQ(0, check_streams(&self->rec, 0, NEW_TID));
	EXPECT_EQ(EXEC_PAGES, count_exec_samples(&self->rec, thread->pid));
	before = last_record(&self->rec, PERF_RECORD_SAMPLE, thread->tid);
	after = last_record(&self->rec, PERF_RECORD_SAMPLE, thread->pid);
	ASSERT_TRUE(before && after);
	EXPECT_EQ(before->stream_id, after->stream_id);
}

TEST_F(inherit, enable_on_exec_in_the_first_thread)
{
	struct perf_event_attr attr = fault_sampler(1);

	attr.disabled = 1;
	attr.enable_on_exec = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	worker_do(self->first, act_touch, 10);
	worker_exec(self->first, 2);

	ASSERT_EQ(0, check_streams(&self->rec, 0, EXACT));
	EXPECT_EQ(3 * EXEC_PAGES, count_exec_samples(&self->rec, 0));
}

TEST_F(inherit, enable_on_exec_enables_only_the_child_that_execs)
{
	struct perf_event_attr attr = fault_sampler(1);
	struct worker *child;

	attr.disabled = 1;
	attr.enable_on_exec = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_process(self->first);
	child = spawn_process(self->first);
	team_take_turns(&self->team, 5);
	worker_exec(child, 0);
	team_take_turns(&self->team, 5);
	team_run(&self->team);

	ASSERT_EQ(0, check_streams(&self->rec, 0, EXACT));
	EXPECT_EQ(EXEC_PAGES, count_exec_samples(&self->rec, child->tid));
	EXPECT_EQ(count_records(&self->rec, PERF_RECORD_SAMPLE, 0),
		  count_records(&self->rec, PERF_RECORD_SAMPLE, child->tid));
}

TEST_F(inherit, remove_on_exec_ends_only_the_child_that_execs)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);
	struct worker *child;

	attr.remove_on_exec = 1;
	ASSERT_EQ(0, recording_add(&self->rec, attr, NO_GROUP));
	spawn_threads(self->first, 2, 0);
	child = spawn_process(self->first);
	team_take_turns(&self->team, 20);
	worker_exec(child, 1);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, remove_on_exec_of_a_sibling_shortens_the_group)
{
	struct perf_event_attr sibling = sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN);
	struct worker *child;
	struct record *r;
	size_t whole = 0;

	sibling.remove_on_exec = 1;
	ASSERT_EQ(0, recording_add(&self->rec, fault_sampler(1), NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, sibling, 0));
	child = spawn_process(self->first);
	worker_do(child, act_touch, 10);
	worker_exec(child, 1);

	ASSERT_EQ(0, check_streams(&self->rec, 0, EXACT));
	EXPECT_EQ(2 * EXEC_PAGES, count_exec_samples(&self->rec, 0));
	for_each_sample(r, &self->rec)
		whole += r->counts.nr == 2;
	EXPECT_EQ(10, whole);
}

/* Some kernels leave the removed events in their groups, for children to inherit. */
TEST_F(inherit, first_thread_forks_after_exec_removed_a_leader_and_a_sibling)
{
	struct perf_event_attr stays = sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), goes = stays;

	goes.remove_on_exec = 1;
	ASSERT_EQ(0, recording_add(&self->rec, fault_sampler(1), NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, goes, 0));
	ASSERT_EQ(2, recording_add(&self->rec, goes, NO_GROUP));
	ASSERT_EQ(3, recording_add(&self->rec, stays, 2));
	worker_exec(self->first, 2);

	ASSERT_EQ(0, check_streams(&self->rec, 0, EXACT));
	EXPECT_EQ(3 * EXEC_PAGES, count_exec_samples(&self->rec, 0));
}

TEST_HARNESS_MAIN
