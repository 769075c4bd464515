// SPDX-License-Identifier: GPL-2.0
/* With inherit_stat, each thread reports its own final counts. */
#define _GNU_SOURCE

#include <signal.h>

#include "lib/brood.h"
#include "lib/exec.h"
#include "lib/fixture.h"

static struct perf_event_attr reporting_group(__u64 config)
{
	struct perf_event_attr attr = reporting(sw_counter(config));

	attr.read_format |= PERF_FORMAT_GROUP;
	return attr;
}

/* Threads and processes take turns, some on two CPUs, and exit one by one. */
static void live_and_exit(FIXTURE_DATA(inherit) * self)
{
	struct worker *roamer;

	spawn_threads(self->first, 3, 0);
	roamer = spawn_process(self->first + 1);
	spawn_thread(roamer);
	team_take_turns(&self->team, 15);
	worker_do(roamer, act_move, 1);
	spawn_thread(roamer);
	team_take_turns(&self->team, 15);
	worker_exit(self->first + 2);
	team_take_turns(&self->team, 15);
	/* Too short a life to be sampled, and one with nothing to count. */
	worker_do(spawn_thread(self->first), act_touch, 1);
	spawn_process(self->first);
	team_exit(&self->team);
}

static int check_reports(FIXTURE_DATA(inherit) * self, int event)
{
	return check_exit_records(&self->rec, &self->team, event) ?:
	       check_balance(&self->rec, event);
}

static size_t count_reports(FIXTURE_DATA(inherit) * self, int event)
{
	struct record *r;
	size_t nr = 0;

	for_each_record(r, &self->rec, PERF_RECORD_READ)
		nr += r->event == event;
	return nr;
}

TEST_F(inherit, every_thread_reports_its_group)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	ASSERT_EQ(3, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_TASK_CLOCK), 0));
	live_and_exit(self);
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_reports(self, 0));
}

TEST_F(inherit, reports_hold_own_times)
{
	struct perf_event_attr group = reporting(fault_sampler(PERIOD));
	struct perf_event_attr lone = reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS));
	struct record *r;

	group.read_format |= FORMAT_TIMES;
	lone.read_format |= FORMAT_TIMES;
	ASSERT_EQ(0, recording_add_group(&self->rec, group));
	ASSERT_EQ(3, recording_add(&self->rec, lone, NO_GROUP));
	live_and_exit(self);

	EXPECT_EQ(0, check_reports(self, 0));
	EXPECT_EQ(0, check_reports(self, 3));
	for_each_record(r, &self->rec, PERF_RECORD_READ) {
		EXPECT_GT(r->counts.running, 0);
		EXPECT_GE(r->counts.enabled, r->counts.running);
	}
}

TEST_F(inherit, several_events_without_sample_read)
{
	static const __u64 configs[] = {
		PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_TASK_CLOCK,
		PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_CPU_CLOCK,
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(configs); i++)
		ASSERT_EQ(i, recording_add(&self->rec, reporting(sw_counter(configs[i])),
					   NO_GROUP));
	live_and_exit(self);
	for (i = 0; i < ARRAY_SIZE(configs); i++)
		EXPECT_EQ(0, check_reports(self, i));
}

TEST_F(inherit, group_without_sample_read)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting_group(PERF_COUNT_SW_PAGE_FAULTS)));
	live_and_exit(self);
	EXPECT_EQ(0, check_reports(self, 0));
}

TEST_F_PER_CPU(inherit, group_is_reported_once_by_the_first_member_that_can)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add(&self->rec, reporting_group(PERF_COUNT_SW_DUMMY), 0));
	ASSERT_EQ(4, recording_add(&self->rec, reporting_group(PERF_COUNT_SW_DUMMY), 0));
	ASSERT_EQ(5, recording_add(&self->rec, reporting_group(PERF_COUNT_SW_DUMMY), 0));
	ASSERT_EQ(0, recording_ioctl(&self->rec, 3, PERF_EVENT_IOC_SET_OUTPUT, -1));
	live_and_exit(self);

	EXPECT_EQ(0, check_reports(self, 4));
	EXPECT_EQ(count_reports(self, 4), count_records(&self->rec, PERF_RECORD_READ, 0));
}

TEST_F(inherit, members_without_format_group_report_themselves)
{
	struct perf_event_attr sibling = reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN));

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	ASSERT_EQ(3, recording_add(&self->rec, sibling, 0));
	live_and_exit(self);
	EXPECT_EQ(0, check_reports(self, 0));
	EXPECT_EQ(0, check_reports(self, 3));
}

TEST_F(inherit, no_reports_without_inherit_stat)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	live_and_exit(self);
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, count_records(&self->rec, PERF_RECORD_READ, 0));
}

TEST_F_PER_CPU(inherit, first_thread_reports_without_inherit)
{
	struct perf_event_attr attr = reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS));

	attr.inherit = 0;
	ASSERT_EQ(0, recording_add(&self->rec, attr, NO_GROUP));
	worker_do(self->first, act_touch, 5);
	worker_do(self->first, act_move, 1);
	worker_do(self->first, act_touch, 7);
	team_exit(&self->team);
	EXPECT_EQ(0, check_reports(self, 0));
}

TEST_F(inherit, killed_threads_report)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	spawn_threads(self->first, 3, 0);
	spawn_threads(self->first, 3, 1);
	team_take_turns(&self->team, 10);
	team_run(&self->team);
	ASSERT_EQ(0, kill(self->first->pid, SIGKILL));
	process_wait(self->first);
	EXPECT_EQ(0, check_reports(self, 0));
}

TEST_F(inherit, reused_tid_reports_twice)
{
	struct worker *old;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	old = spawn_thread(self->first);
	team_take_turns(&self->team, 10);
	worker_exit(old);
	spawn_thread_with_tid(self->first, old->tid);
	team_take_turns(&self->team, 10);
	team_exit(&self->team);

	EXPECT_EQ(0, check_reports(self, 0));
	EXPECT_EQ(2, count_records(&self->rec, PERF_RECORD_READ, old->tid));
}

TEST_F(inherit, reports_count_from_the_last_reset)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 10);
	team_run(&self->team);
	ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP));
	team_reset_counts(&self->team);
	worker_exit(self->first + 1);
	team_take_turns(&self->team, 3);
	team_exit(&self->team);
	EXPECT_EQ(0, check_reports(self, 0));
}

TEST_F(inherit, remove_on_exec_reports_at_the_exec)
{
	struct perf_event_attr attr = reporting(fault_sampler(PERIOD));
	struct worker *child;

	attr.remove_on_exec = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_process(self->first);
	child = spawn_process(self->first);
	team_take_turns(&self->team, 10);
	worker_do(child, act_move, 1);
	team_take_turns(&self->team, 10);
	worker_exec(child, 1);
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));

	worker_exec(self->first, 0);
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
}

TEST_F(inherit, group_that_loses_a_member_at_exec_reports_twice)
{
	struct perf_event_attr sibling = sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN);
	struct record_iter reports = { &self->rec, PERF_RECORD_READ };
	struct record *at_exec, *at_exit;
	struct worker *child;
	struct counts total;

	sibling.remove_on_exec = 1;
	ASSERT_EQ(0, recording_add(&self->rec, reporting(fault_sampler(PERIOD)), NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, sibling, 0));
	child = spawn_process(self->first);
	worker_do(child, act_touch, 30);
	worker_exec(child, 0);

	ASSERT_EQ(0, recording_drain(&self->rec));
	ASSERT_EQ(2, count_records(&self->rec, PERF_RECORD_READ, child->tid));
	at_exec = next_record(&reports);
	at_exit = next_record(&reports);
	EXPECT_EQ(2, at_exec->counts.nr);
	EXPECT_EQ(30, at_exec->counts.member[0].value);
	EXPECT_EQ(30, at_exec->counts.member[1].value);
	EXPECT_EQ(1, at_exit->counts.nr);
	EXPECT_EQ(at_exec->stream_id, at_exit->stream_id);

	ASSERT_EQ(0, recording_read(&self->rec, 0, 0, &total));
	EXPECT_GE(total.member[0].value, 30 + EXEC_PAGES);
	EXPECT_EQ(total.member[0].value, at_exit->counts.member[0].value);
	EXPECT_EQ(30, total.member[1].value);
}

static void expect_one_report_lost(struct __test_metadata *_metadata, FIXTURE_DATA(inherit) * self,
				   int cpu, size_t written)
{
	struct counts counts;

	ASSERT_EQ(0, check_totals(&self->rec, &self->team, 0));
	ASSERT_EQ(written, count_records(&self->rec, PERF_RECORD_READ, 0));
	ASSERT_EQ(0, recording_read(&self->rec, 0, cpu, &counts));
	EXPECT_EQ(1, counts.member[0].lost);
}

TEST_F(inherit, report_to_a_paused_ring_is_counted_as_lost)
{
	struct worker *child;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting_group(PERF_COUNT_SW_PAGE_FAULTS)));
	child = spawn_thread(self->first);
	worker_do(child, act_touch, 5);
	ASSERT_EQ(0, recording_pause(&self->rec, true));
	worker_exit(child);
	expect_one_report_lost(_metadata, self, 0, 0);
}

/* CPU 1 writes both records, and must not name the task that it is running. */
TEST_F_PER_CPU(inherit, loss_in_front_of_a_report_names_the_same_thread)
{
	struct worker *unheard, *roamer;
	struct record *lost;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting_group(PERF_COUNT_SW_PAGE_FAULTS)));
	unheard = spawn_thread(self->first);
	roamer = spawn_thread(self->first);
	worker_do(unheard, act_move, 1);
	worker_do(roamer, act_move, 1);
	worker_do(roamer, act_move, 0);
	team_run(&self->team);

	ASSERT_EQ(0, recording_pause(&self->rec, true));
	worker_exit(unheard);
	ASSERT_EQ(0, recording_pause(&self->rec, false));
	worker_exit(roamer);

	ASSERT_EQ(0, recording_drain(&self->rec));
	lost = last_record(&self->rec, PERF_RECORD_LOST, 0);
	ASSERT_NE(NULL, lost);
	EXPECT_EQ(1, lost->cpu);
	EXPECT_EQ(roamer->tid, lost->tid);
}

TEST_F_PER_CPU(inherit, report_for_an_offline_cpu_is_counted_as_lost)
{
	struct worker *child;
	int err;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting_group(PERF_COUNT_SW_PAGE_FAULTS)));
	child = spawn_thread(self->first);
	worker_do(child, act_move, 1);
	worker_do(child, act_touch, 5);
	worker_do(child, act_move, 0);
	worker_do(child, act_touch, 7);
	team_run(&self->team);

	err = set_cpu_online(1, false);
	if (err == -ENOENT)
		SKIP(return, "needs CPU hotplug");
	ASSERT_EQ(0, err);
	worker_exit(child);
	ASSERT_EQ(0, set_cpu_online(1, true));

	expect_one_report_lost(_metadata, self, 1, 1);
	EXPECT_EQ(7, last_record(&self->rec, PERF_RECORD_READ, 0)->counts.member[0].value);
}

TEST_F_TIMEOUT(inherit, thousands_of_tasks_balance, 110)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(3))));
	EXPECT_EQ(0, run_broods(&self->rec, &self->team, routed ? 2000 : 10000, 50));
}

/* Each task exits on one CPU and reports to another, where other tasks are being sampled. */
TEST_F(inherit, reports_while_other_cpus_sample)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(1))));
	EXPECT_EQ(0, run_broods(&self->rec, &self->team, 600, 1));
	EXPECT_EQ(0, check_streams(&self->rec, 0, EXACT));
}

TEST_HARNESS_MAIN
