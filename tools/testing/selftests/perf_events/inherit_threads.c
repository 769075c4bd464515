// SPDX-License-Identifier: GPL-2.0
/* A sample holds the counts of the thread that took it, wherever that runs. */
#define _GNU_SOURCE

#include "lib/fixture.h"

static int play_and_check(FIXTURE_DATA(inherit) * self, int rounds)
{
	team_take_turns(&self->team, rounds);
	team_run(&self->team);
	if (check_samples(&self->rec, &self->team, 0, EXACT))
		return -1;
	return check_totals(&self->rec, &self->team, 0);
}

TEST_F(inherit, threads_take_turns_on_one_cpu)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 4, 0);
	EXPECT_EQ(0, play_and_check(self, 50));
}

TEST_F(inherit, every_fault_sampled)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	spawn_threads(self->first, 3, 0);
	EXPECT_EQ(0, play_and_check(self, 20));
}

TEST_F(inherit, threads_yield_to_each_other_on_every_cpu)
{
	int cpu;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	self->team.max_touches = SPARE_TOUCHES + 300;
	for (cpu = 0; cpu < nr_cpus(); cpu++)
		spawn_threads(self->first, 3, cpu);
	team_churn(&self->team, 0);
	team_wait(&self->team);
	EXPECT_EQ(0, play_and_check(self, 0));
}

TEST_F_PER_CPU(inherit, migration_keeps_a_count_for_each_cpu)
{
	struct worker *w;
	int round;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 4, 0);
	for (round = 0; round < 30; round++) {
		for_each_worker(w, &self->team)
			worker_do(w, act_move, round / (w->index % 2 + 1) % nr_cpus());
		team_take_turns(&self->team, 2);
	}
	EXPECT_EQ(0, play_and_check(self, 0));
}

/* Each is born when its parent is part of the way through a period. */
TEST_F(inherit, grandchildren_start_from_zero)
{
	struct worker *w = self->first;
	int generation;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	for (generation = 0; generation < 5; generation++) {
		team_take_turns(&self->team, 5);
		w = generation % 2 ? spawn_thread(w) : spawn_process(w);
	}
	EXPECT_EQ(0, play_and_check(self, 20));
}

TEST_F(inherit, children_outlive_the_first_thread)
{
	struct worker *child;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	child = spawn_process(self->first);
	spawn_thread(child);
	team_take_turns(&self->team, 10);
	worker_exit(self->first);
	spawn_thread(child);
	EXPECT_EQ(0, play_and_check(self, 20));
}

TEST_F(inherit, dead_children_stay_out_of_samples)
{
	int i;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 4, 0);
	for (i = 4; i > 0; i--) {
		team_take_turns(&self->team, 10);
		worker_exit(self->first + i);
	}
	EXPECT_EQ(0, play_and_check(self, 20));
}

TEST_F(inherit, reused_tid_gets_a_new_stream)
{
	struct worker *old;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_thread(self->first);
	old = spawn_thread(self->first);
	team_take_turns(&self->team, 20);
	worker_exit(old);
	spawn_thread_with_tid(self->first, old->tid);
	EXPECT_EQ(0, play_and_check(self, 20));
}

TEST_F(inherit, inherit_thread_leaves_processes_out)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);
	struct worker *process, *its_thread;

	attr.inherit_thread = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_thread(spawn_thread(self->first));
	team_take_turns(&self->team, 20);
	process = spawn_process(self->first);
	its_thread = spawn_thread(process);

	self->team.disabled = true;
	worker_do(process, act_touch, 3 * PERIOD);
	worker_do(its_thread, act_touch, 3 * PERIOD);
	worker_exit(its_thread);
	worker_exit(process);
	self->team.disabled = false;
	EXPECT_EQ(0, play_and_check(self, 20));
}

/* Threads and processes of one parent then hold different sets of events. */
TEST_F(inherit, inherit_thread_beside_inherit)
{
	struct perf_event_attr attr = fault_sampler(PERIOD - 4);
	struct worker *process;
	struct record *r;

	attr.inherit_thread = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	ASSERT_EQ(3, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_thread(self->first);
	process = spawn_process(self->first);
	spawn_thread(self->first);
	spawn_process(process);
	team_take_turns(&self->team, 30);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 3, EXACT));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_PERIOD));
	EXPECT_EQ(0, check_streams(&self->rec, 0, EXACT));
	for_each_sample(r, &self->rec)
		ASSERT_TRUE(r->event == 3 || r->pid == self->first->pid);
}

TEST_F(inherit, frequency_mode)
{
	struct perf_event_attr attr = fault_sampler(0);
	struct worker *w;

	attr.freq = 1;
	attr.sample_freq = 1000;
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 80);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_PERIOD));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
	for_each_worker(w, &self->team)
		EXPECT_GT(count_records(&self->rec, PERF_RECORD_SAMPLE, w->tid), 0);
}

TEST_HARNESS_MAIN
