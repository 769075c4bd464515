// SPDX-License-Identifier: GPL-2.0
/* With PERF_EVENT_IOC_REPORT_EXEC a thread writes its name and its counts at each exec. */
#define _GNU_SOURCE

#include <sys/prctl.h>

#include "lib/exec.h"
#include "lib/fixture.h"

#ifndef PERF_EVENT_IOC_REPORT_EXEC
#define PERF_EVENT_IOC_REPORT_EXEC	_IO('$', 115)
#endif

static int report_execs(struct recording *rec, int event, unsigned long on)
{
	return recording_ioctl(rec, event, PERF_EVENT_IOC_REPORT_EXEC, on);
}

static void act_rename(struct worker *w, long name)
{
	prctl(PR_SET_NAME, name);
}

/*
 * Exec in @w. Each lane that it ran in has one record of @event, with its name and
 * with @nr members, whose first has the faults of that lane. Returns 0 or -1.
 */
static int check_exec(struct recording *rec, struct worker *w, int event, __u64 nr)
{
	int seen[MAX_CPUS] = {}, lane;
	struct record *r;

	worker_do(w, act_rename, (long)"eight ch");
	worker_exec(w, 1);
	if (recording_drain(rec))
		return -1;

	for_each_record(r, rec, PERF_RECORD_COMM) {
		if (r->event != event || r->body.pid != w->pid)
			continue;

		/* A thread has taken over its leader's tid by then. */
		if (r->body.tid != w->pid || r->tid != w->pid || r->header.misc ||
		    strcmp(r->body.comm, "eight ch"))
			return complain("the record is of %u, %s", r->body.tid, r->body.comm);

		if (r->counts.nr != nr || r->counts.member[0].value != w->count[r->lane] ||
		    r->counts.member[0].id != rec->event[event].id[r->lane])
			return complain("lane %d has %llu members and %llu faults, not %llu and %u",
					r->lane, r->counts.nr, r->counts.member[0].value, nr,
					w->count[r->lane]);
		seen[r->lane]++;
	}

	for (lane = 0; lane < nr_lanes(); lane++) {
		if (seen[lane] != w->ran_on[lane])
			return complain("lane %d has %d records", lane, seen[lane]);
	}
	return 0;
}

TEST_F(inherit, exec_reports_the_own_counts_of_each_cpu)
{
	struct worker *child;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	child = spawn_process(self->first);
	spawn_threads(self->first, 2, 0);
	team_take_turns(&self->team, 10);
	team_run(&self->team);

	/* It holds for the children that are there already. */
	ASSERT_EQ(0, report_execs(&self->rec, 0, 1));
	worker_do(child, act_move, 1);
	team_take_turns(&self->team, 10);
	EXPECT_EQ(0, check_exec(&self->rec, child, 0, 3));
}

TEST_F(inherit, exec_by_a_thread_reports_that_thread)
{
	struct worker *thread;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	ASSERT_EQ(0, report_execs(&self->rec, 0, 1));
	thread = spawn_thread(spawn_process(self->first));
	team_take_turns(&self->team, 10);
	EXPECT_EQ(0, check_exec(&self->rec, thread, 0, 3));
}

TEST_F(inherit, exec_leaves_the_exit_records_whole)
{
	struct worker *child;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	ASSERT_EQ(0, report_execs(&self->rec, 0, 1));
	child = spawn_process(self->first);
	team_take_turns(&self->team, 10);
	worker_exit(child);

	/* The first thread's counts are without those of that child. */
	EXPECT_EQ(0, check_exec(&self->rec, self->first, 0, 3));
	EXPECT_EQ(0, check_balance(&self->rec, 0));
}

TEST_F(inherit, exec_reports_a_sibling_alone_without_the_group_format)
{
	struct perf_event_attr attr = reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS));

	attr.read_format &= ~PERF_FORMAT_GROUP;
	ASSERT_EQ(0, recording_add(&self->rec, attr, NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, attr, 0));
	ASSERT_EQ(0, report_execs(&self->rec, 1, 1));
	team_take_turns(&self->team, 10);
	EXPECT_EQ(0, check_exec(&self->rec, self->first, 1, 1));
	EXPECT_EQ(1, count_records(&self->rec, PERF_RECORD_COMM, 0));
}

TEST_F(inherit, exec_that_enables_an_event_reports_zero)
{
	struct perf_event_attr attr = reporting(fault_sampler(PERIOD));

	attr.disabled = 1;
	attr.enable_on_exec = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	ASSERT_EQ(0, report_execs(&self->rec, 0, 1));
	self->team.disabled = true;
	team_take_turns(&self->team, 10);
	EXPECT_EQ(0, check_exec(&self->rec, self->first, 0, 3));
	EXPECT_EQ(1, count_records(&self->rec, PERF_RECORD_COMM, 0));
}

TEST_F(inherit, exec_reports_only_while_that_is_on)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	worker_exec(spawn_process(self->first), 0);
	ASSERT_EQ(0, report_execs(&self->rec, 0, 1));
	ASSERT_EQ(0, report_execs(&self->rec, 0, 0));
	worker_exec(spawn_process(self->first), 0);

	ASSERT_EQ(0, recording_drain(&self->rec));
	EXPECT_EQ(2, count_records(&self->rec, PERF_RECORD_READ, 0));
	EXPECT_EQ(0, count_records(&self->rec, PERF_RECORD_COMM, 0));
}

TEST_F(inherit, exec_reports_need_counts_that_stay_with_the_thread)
{
	struct perf_event_attr attr = sw_counter(PERF_COUNT_SW_PAGE_FAULTS);

	attr.sample_type &= ~PERF_SAMPLE_READ;
	ASSERT_EQ(0, recording_add(&self->rec, reporting(attr), NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, attr, NO_GROUP));
	EXPECT_EQ(-EINVAL, report_execs(&self->rec, 0, 2));
	EXPECT_EQ(-EINVAL, report_execs(&self->rec, 1, 1));
}

TEST_HARNESS_MAIN
