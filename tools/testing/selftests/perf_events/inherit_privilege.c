// SPDX-License-Identifier: GPL-2.0
/* An unprivileged user can record their own threads, and learns nothing more. */
#define _GNU_SOURCE

#include <sched.h>

#include "lib/exec.h"
#include "lib/fixture.h"

static int record_own_threads(FIXTURE_DATA(inherit) * self)
{
	if (recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))))
		return complain("cannot open the group");
	spawn_threads(self->first, 2, 0);
	spawn_threads(spawn_process(self->first), 2, 1);
	team_take_turns(&self->team, 20);
	team_exit(&self->team);
	return check_samples(&self->rec, &self->team, 0, EXACT) ?:
	       check_exit_records(&self->rec, &self->team, 0);
}

TEST_F(inherit, own_threads_can_be_recorded)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, start_over_unprivileged(self));
	EXPECT_EQ(0, record_own_threads(self));
}

TEST_F(inherit, tasks_of_another_user_are_refused)
{
	struct perf_event_attr attr = reporting(fault_sampler(PERIOD));
	int leader;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, drop_privilege());
	EXPECT_EQ(-EACCES, event_open(&attr, getppid(), 0, -1));
	EXPECT_EQ(-EACCES, event_open(&attr, self->first->tid, 0, -1));
	EXPECT_EQ(-EACCES, event_open(&attr, -1, 0, -1));

	leader = event_open(&attr, 0, 0, -1);
	EXPECT_GE(leader, 0);
	/* Which of its two faults is found first depends on the kernel. */
	EXPECT_LT(event_open(&attr, self->first->tid, 0, leader), 0);

	/* It cannot be killed any more. */
	worker_exit(self->first);
}

/* The kernel faults as it reads a path name from each page. */
static void act_fault_in_kernel(struct worker *w, long pages)
{
	char *mem = map_fresh(pages);

	while (pages--) {
		if (!access(mem + pages * page_size(), F_OK))
			die("the empty path exists");
	}
}

TEST_F(inherit, nothing_is_counted_in_the_kernel)
{
	struct perf_event_attr switches = sw_counter(PERF_COUNT_SW_CONTEXT_SWITCHES);
	struct perf_event_attr attr = reporting(fault_sampler(PERIOD));
	struct worker *w;
	struct record *r;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, start_over_unprivileged(self));
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	ASSERT_EQ(3, recording_add(&self->rec, switches, 0));
	attr.exclude_kernel = 0;
	switches.exclude_kernel = 0;
	EXPECT_EQ(-EACCES, recording_add(&self->rec, attr, NO_GROUP));
	EXPECT_EQ(-EACCES, recording_add(&self->rec, switches, 0));

	spawn_threads(self->first, 3, 0);
	for_each_worker(w, &self->team)
		worker_do(w, act_fault_in_kernel, 2 * PERIOD);
	team_take_turns(&self->team, 20);
	team_exit(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
	for (r = self->rec.record; r < self->rec.record + self->rec.nr_records; r++)
		ASSERT_EQ(0, r->counts.member[3].value);
}

TEST_F(inherit, setuid_exec_reports_and_ends_the_recording)
{
	struct worker *child;
	int program;

	if (geteuid())
		SKIP(return, "needs root");
	program = open_setuid_program(OTHER_USER);
	if (program == -EOPNOTSUPP)
		SKIP(return, "needs a file system that honours setuid");
	ASSERT_EQ(0, start_over_unprivileged(self));

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(1))));
	spawn_process(self->first);
	child = spawn_process(self->first);
	team_take_turns(&self->team, 5);
	worker_do(child, act_move, 1);
	team_take_turns(&self->team, 5);
	worker_exec_setuid(child, program);
	team_take_turns(&self->team, 5);
	worker_exec_setuid(self->first, program);
	team_exit(&self->team);

	/* Exact, so with nothing that the program did. */
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, tids_from_inside_a_pid_namespace)
{
	int status;
	pid_t init;

	if (geteuid())
		SKIP(return, "needs root");
	tear_down(self);
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	init = fork();
	ASSERT_GE(init, 0);
	if (!init)
		_exit(start_over_unprivileged(self) || self->first->tid != 2 ||
		      record_own_threads(self));
	ASSERT_EQ(init, waitpid(init, &status, 0));
	EXPECT_EQ(0, status);
}

static void act_unshare_pids(struct worker *w, long arg)
{
	if (unshare(CLONE_NEWPID))
		die("unshare");
}

TEST_F(inherit, tids_from_outside_a_pid_namespace)
{
	struct worker *init;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	worker_do(self->first, act_unshare_pids, 0);
	init = spawn_process(self->first);
	spawn_process(self->first);
	team_take_turns(&self->team, 20);
	worker_do(init, act_move, 1);
	team_take_turns(&self->team, 20);
	team_exit(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
}

TEST_HARNESS_MAIN
