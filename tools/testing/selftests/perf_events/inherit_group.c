// SPDX-License-Identifier: GPL-2.0
/* Groups of every shape, and groups that change while threads hold them. */
#define _GNU_SOURCE

#include <sys/mman.h>

#include "lib/fixture.h"

TEST_F(inherit, sample_read_without_a_group)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);

	attr.read_format &= ~PERF_FORMAT_GROUP;
	ASSERT_EQ(0, recording_add(&self->rec, attr, NO_GROUP));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 20);
	worker_exit(self->first + 3);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

/* The shape of Intel's TopDown, where the slots counter must lead. */
TEST_F(inherit, counting_leader_with_sampling_sibling)
{
	ASSERT_EQ(0, recording_add_group(&self->rec, sw_counter(PERF_COUNT_SW_TASK_CLOCK)));
	ASSERT_EQ(3, recording_add(&self->rec, fault_sampler(PERIOD), 0));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 40);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 3, EXACT));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 3));
}

TEST_F(inherit, two_samplers_in_one_group)
{
	struct perf_event_attr minor = fault_sampler(PERIOD - 4);

	minor.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
	ASSERT_EQ(0, recording_add(&self->rec, fault_sampler(PERIOD), NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, minor, 0));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 40);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 1, EXACT));
}

TEST_F(inherit, pinned_and_flexible_groups)
{
	struct perf_event_attr pinned = fault_sampler(PERIOD - 4);

	pinned.pinned = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add_group(&self->rec, pinned));
	spawn_thread(spawn_thread(spawn_thread(self->first)));
	team_take_turns(&self->team, 40);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 3, EXACT));
}

TEST_F(inherit, read_of_one_member_gives_its_own_total)
{
	int event;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 2, 0);
	spawn_threads(self->first, 2, 1);
	team_take_turns(&self->team, 20);
	worker_exit(self->first + 1);
	worker_exit(self->first + 4);

	for (event = 0; event < self->rec.nr_events; event++)
		EXPECT_EQ(0, check_totals(&self->rec, &self->team, event));
}

TEST_F_PER_CPU(inherit, member_added_while_children_live)
{
	struct worker *late;
	struct record *r;

	ASSERT_EQ(0, recording_add(&self->rec, fault_sampler(PERIOD), NO_GROUP));
	spawn_threads(self->first, 2, 0);
	ASSERT_EQ(1, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), 0));
	late = spawn_thread(self->first);
	spawn_thread(late);
	team_take_turns(&self->team, 30);
	team_run(&self->team);

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_MEMBERS));
	for_each_sample(r, &self->rec) {
		bool early = r->tid == self->first[1].tid || r->tid == self->first[2].tid;

		ASSERT_EQ(early ? 1 : 2, r->counts.nr);
	}
}

#define FAULTS	8

/*
 * What a sibling of the running @clock counts of the caller's next faults, or -1.
 * The caller does not sleep, as a switch would schedule the whole group anew.
 */
static long late_sibling_count(__u64 clock, bool opened_disabled)
{
	struct perf_event_attr attr = sw_counter(clock);
	char *pages = map_fresh(FAULTS);
	int leader, sibling, err, i;
	struct counts counts;

	leader = event_open(&attr, 0, -1, -1);
	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	attr.disabled = opened_disabled;
	sibling = event_open(&attr, 0, -1, leader);
	if (leader < 0 || sibling < 0)
		die("cannot open the group");
	if (opened_disabled && ioctl(sibling, PERF_EVENT_IOC_ENABLE, 0))
		die("cannot enable the sibling");

	for (i = 0; i < FAULTS; i++)
		touch_page(pages + i * page_size());
	err = event_read(sibling, attr.read_format, &counts);

	close(sibling);
	close(leader);
	munmap(pages, FAULTS * page_size());
	return err ? -1 : (long)counts.member[0].value;
}

TEST_F_PER_CPU(inherit, sibling_enabled_under_a_clock_counts_at_once)
{
	EXPECT_LE(FAULTS, late_sibling_count(PERF_COUNT_SW_TASK_CLOCK, true));
	EXPECT_LE(FAULTS, late_sibling_count(PERF_COUNT_SW_CPU_CLOCK, true));
}

TEST_F_PER_CPU(inherit, sibling_opened_under_a_clock_counts_at_once)
{
	EXPECT_LE(FAULTS, late_sibling_count(PERF_COUNT_SW_TASK_CLOCK, false));
	EXPECT_LE(FAULTS, late_sibling_count(PERF_COUNT_SW_CPU_CLOCK, false));
}

TEST_F(inherit, member_closed_while_children_live)
{
	struct record *r;
	__u64 closed;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 20);
	team_run(&self->team);
	closed = clock_ns(CLOCK_MONOTONIC);
	recording_close(&self->rec, 1);
	spawn_thread(self->first + 1);
	spawn_threads(self->first, 2, 0);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_MEMBERS));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
	for_each_sample(r, &self->rec)
		ASSERT_EQ(r->time < closed ? 3 : 2, r->counts.nr);
}

TEST_F(inherit, sampler_outlives_its_leader)
{
	ASSERT_EQ(0, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_DUMMY), NO_GROUP));
	ASSERT_EQ(1, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN),
				   NO_GROUP));
	ASSERT_EQ(2, recording_add(&self->rec, fault_sampler(PERIOD), 1));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 20);
	team_run(&self->team);
	recording_close(&self->rec, 1);
	spawn_thread(self->first);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 2, ANY_MEMBERS));
	EXPECT_EQ(1, last_record(&self->rec, PERF_RECORD_SAMPLE, 0)->counts.nr);
}

/* The two then hold different events, though one context was cloned from the other. */
TEST_F(inherit, event_opened_on_a_child)
{
	struct worker *child;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_thread(self->first);
	child = spawn_thread(self->first);
	team_take_turns(&self->team, 10);
	team_run(&self->team);
	self->rec.target = child->tid;
	ASSERT_EQ(3, recording_add_group(&self->rec, fault_sampler(PERIOD - 4)));
	spawn_threads(child, 2, 0);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_streams(&self->rec, 3, EXACT));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

/* It is hit in the waker, and counts into an event that is not scheduled in. */
TEST_F_PER_CPU(inherit, wakeup_tracepoint_counts_for_a_sleeping_child)
{
	struct perf_event_attr attr;
	struct counts total;
	char filter[32];
	struct worker *child;
	int i, runs = 50;

	if (geteuid())
		SKIP(return, "needs root");
	attr = counter_attr(PERF_TYPE_TRACEPOINT, tracepoint_id("sched/sched_waking"));
	attr.exclude_kernel = 0;
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add(&self->rec, attr, NO_GROUP));
	child = spawn_thread(self->first);
	snprintf(filter, sizeof(filter), "pid == %d", child->tid);
	ASSERT_EQ(0, recording_ioctl(&self->rec, 3, PERF_EVENT_IOC_SET_FILTER,
				     (unsigned long)filter));

	for (i = 0; i < runs; i++) {
		usleep(2000);
		worker_do(child, act_touch, 1);
		team_run(&self->team);
	}
	ASSERT_EQ(0, recording_read(&self->rec, 3, 0, &total));
	/* Now and then it has not yet gone to sleep. */
	EXPECT_GT(total.member[0].value, runs / 2);
}

static void touch_evenly(struct worker *w, long times, __u64 gap)
{
	while (times--) {
		__u64 until = clock_ns(CLOCK_THREAD_CPUTIME_ID) + gap;

		act_touch(w, 1);
		while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < until)
			;
	}
}

static void act_touch_briskly(struct worker *w, long times)
{
	touch_evenly(w, times, 100 * NSEC_PER_USEC);
}

static void act_touch_slowly(struct worker *w, long times)
{
	touch_evenly(w, times, 8 * NSEC_PER_MSEC);
}

/* The first phase leaves a period of some 50 faults, which only the tick can then shorten. */
static void expect_retuning(struct __test_metadata *_metadata, FIXTURE_DATA(inherit) * self,
			    __u64 leader)
{
	struct perf_event_attr attr = fault_sampler(200);
	struct worker *child;
	size_t before;

	attr.freq = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, sw_counter(leader)));
	ASSERT_EQ(3, recording_add(&self->rec, attr, 0));
	self->team.max_touches = 4000;
	child = spawn_thread(self->first);
	worker_do(child, act_touch_briskly, 3000);
	team_run(&self->team);
	ASSERT_EQ(0, recording_drain(&self->rec));
	before = count_records(&self->rec, PERF_RECORD_SAMPLE, child->tid);

	worker_do(child, act_touch_slowly, 200);
	team_run(&self->team);
	ASSERT_EQ(0, recording_drain(&self->rec));
	EXPECT_GE(count_records(&self->rec, PERF_RECORD_SAMPLE, child->tid) - before, 40);
}

TEST_F(inherit, sibling_in_frequency_mode_is_retuned)
{
	expect_retuning(_metadata, self, PERF_COUNT_SW_PAGE_FAULTS);
}

TEST_F(inherit, sibling_in_frequency_mode_is_retuned_under_a_clock)
{
	expect_retuning(_metadata, self, PERF_COUNT_SW_TASK_CLOCK);
}

TEST_HARNESS_MAIN
