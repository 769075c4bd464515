// SPDX-License-Identifier: GPL-2.0
/* One event for all CPUs writes to the buffer of the CPU that it is on, or counts a loss. */
#define _GNU_SOURCE

#include <sys/epoll.h>

#include "lib/fixture_routed.h"

#define FAULTS	7

static __u64 nr_lost(FIXTURE_DATA(inherit) * self, int event)
{
	struct counts counts;

	team_run(&self->team);
	if (recording_read(&self->rec, event, 0, &counts))
		die("read");
	return counts.member[0].lost;
}

static size_t nr_written(FIXTURE_DATA(inherit) * self, __u32 type, int cpu)
{
	struct record *r;
	size_t nr = 0;

	team_run(&self->team);
	if (recording_drain(&self->rec))
		die("cannot read the rings");
	for_each_record(r, &self->rec, type)
		nr += r->cpu == cpu_id(cpu);
	return nr;
}

static void touch_on_both_cpus(struct worker *w)
{
	worker_do(w, act_move, 1);
	worker_do(w, act_touch, FAULTS);
	worker_do(w, act_move, 0);
	worker_do(w, act_touch, FAULTS);
	team_run(w->team);
}

static int map_again(struct recording *rec, int cpu)
{
	return ring_map(&rec->ring[cpu], rec->output[cpu], rec->ring_size);
}

/* No thread stays on a CPU for a whole period. */
TEST_F(inherit, period_runs_on_through_migrations)
{
	struct worker *w;
	int round;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 3, 0);
	for (round = 0; round < 30; round++) {
		for_each_worker(w, &self->team)
			worker_do(w, act_move, (round + w->index / 2) % nr_cpus());
		team_take_turns(&self->team, 1);
	}
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
	for_each_worker(w, &self->team)
		EXPECT_EQ(w->nr_touches / PERIOD,
			  count_records(&self->rec, PERF_RECORD_SAMPLE, w->tid));
}

TEST_F(inherit, exit_record_is_written_where_the_thread_exits)
{
	struct worker *w;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	spawn_threads(self->first, 3, 0);
	for_each_worker(w, &self->team) {
		touch_on_both_cpus(w);
		worker_do(w, act_move, w->index % 2);
	}
	team_exit(&self->team);

	ASSERT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
	for_each_worker(w, &self->team)
		EXPECT_EQ(cpu_id(w->cpu), last_record(&self->rec, PERF_RECORD_READ, w->tid)->cpu);
}

/* The second sampler shares the buffers of the first, also one that comes later. */
TEST_F(inherit, records_on_a_cpu_without_a_buffer_are_counted_as_lost)
{
	struct worker *child, *unheard;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(1))));
	ASSERT_EQ(3, recording_add(&self->rec, fault_sampler(1), NO_GROUP));
	ring_unmap(&self->rec.ring[1]);
	child = spawn_thread(self->first);
	touch_on_both_cpus(child);
	unheard = spawn_thread(self->first);
	worker_do(unheard, act_move, 1);
	worker_exit(unheard);
	EXPECT_EQ(FAULTS + 1, nr_lost(self, 0));
	EXPECT_EQ(FAULTS, nr_lost(self, 3));
	EXPECT_EQ(2 * FAULTS, nr_written(self, PERF_RECORD_SAMPLE, 0));
	EXPECT_EQ(2 * FAULTS, self->rec.nr_records);

	ASSERT_EQ(0, map_again(&self->rec, 1));
	ASSERT_EQ(0, set_cpu_output(self->rec.event[0].fd[0], self->rec.output[1]));
	touch_on_both_cpus(child);
	EXPECT_EQ(2 * FAULTS, nr_written(self, PERF_RECORD_SAMPLE, 1));
	EXPECT_EQ(FAULTS + 1, nr_lost(self, 0));
	EXPECT_EQ(FAULTS, nr_lost(self, 3));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_PERIOD));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 3, ANY_PERIOD));
}

TEST_F(inherit, records_for_an_unmapped_buffer_are_counted_as_lost)
{
	struct worker *child;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	child = spawn_thread(self->first);
	ring_unmap(&self->rec.ring[1]);
	touch_on_both_cpus(child);
	EXPECT_EQ(FAULTS, nr_lost(self, 0));

	ASSERT_EQ(0, map_again(&self->rec, 1));
	touch_on_both_cpus(child);
	EXPECT_EQ(2 * FAULTS, nr_written(self, PERF_RECORD_SAMPLE, 0));
	EXPECT_EQ(FAULTS, nr_written(self, PERF_RECORD_SAMPLE, 1));
	EXPECT_EQ(FAULTS, nr_lost(self, 0));
	EXPECT_EQ(0, count_records(&self->rec, PERF_RECORD_LOST, 0));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_PERIOD));
}

/* The mapping keeps the buffer's event open. */
TEST_F(inherit, buffer_of_a_closed_event_lasts_until_it_is_unmapped)
{
	struct worker *child;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	child = spawn_thread(self->first);
	close(self->rec.output[1]);
	self->rec.output[1] = -1;
	touch_on_both_cpus(child);
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));

	ring_unmap(&self->rec.ring[1]);
	touch_on_both_cpus(child);
	EXPECT_EQ(FAULTS, nr_lost(self, 0));
	EXPECT_EQ(2 * FAULTS, nr_written(self, PERF_RECORD_SAMPLE, 0));
}

static void start_churn(FIXTURE_DATA(inherit) * self)
{
	self->team.max_touches = SPARE_TOUCHES + 300;
	spawn_threads(self->first, 3, 1);
	team_churn(&self->team, 20000);
}

/* What a buffer holds when it is unmapped goes with it, so the sum is only bounded. */
TEST_F(inherit, buffer_comes_and_goes_while_threads_write)
{
	__u64 lost, written;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	start_churn(self);
	do {
		ASSERT_EQ(0, recording_drain(&self->rec));
		ring_unmap(&self->rec.ring[1]);
		ASSERT_EQ(0, map_again(&self->rec, 1));
		usleep(200);
	} while (team_busy(&self->team));
	lost = nr_lost(self, 0);
	written = nr_written(self, PERF_RECORD_SAMPLE, 1);
	EXPECT_LE(written + lost, team_count(&self->team, 0));

	touch_on_both_cpus(self->first + 1);
	EXPECT_EQ(written + FAULTS, nr_written(self, PERF_RECORD_SAMPLE, 1));
	EXPECT_EQ(lost, nr_lost(self, 0));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_PERIOD));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, event_of_a_buffer_is_closed_while_threads_write)
{
	__u64 lost;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	start_churn(self);
	while (!nr_written(self, PERF_RECORD_SAMPLE, 1) && team_busy(&self->team))
		;
	close(self->rec.output[1]);
	self->rec.output[1] = -1;
	ring_unmap(&self->rec.ring[1]);
	team_wait(&self->team);

	lost = nr_lost(self, 0);
	touch_on_both_cpus(self->first + 1);
	EXPECT_EQ(lost + FAULTS, nr_lost(self, 0));
	EXPECT_EQ(FAULTS, nr_written(self, PERF_RECORD_SAMPLE, 0));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_PERIOD));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, buffers_outlast_the_event_that_they_were_shared_from)
{
	ASSERT_EQ(0, recording_add(&self->rec, fault_sampler(3), NO_GROUP));
	ASSERT_EQ(1, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	self->team.roam = true;
	start_churn(self);
	recording_close(&self->rec, 0);
	team_wait(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 1, EXACT));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 1));
}

TEST_F(inherit, nothing_is_lost_to_an_offline_cpu)
{
	struct worker *goes, *stays;
	int err;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(3))));
	goes = spawn_thread(self->first);
	stays = spawn_thread(self->first);
	touch_on_both_cpus(goes);
	touch_on_both_cpus(stays);

	err = set_cpu_online(1, false);
	if (err == -ENOENT)
		SKIP(return, "needs CPU hotplug");
	ASSERT_EQ(0, err);
	team_take_turns(&self->team, 2);
	worker_exit(goes);
	ASSERT_EQ(0, set_cpu_online(1, true));
	touch_on_both_cpus(stays);
	team_exit(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
	EXPECT_EQ(0, nr_lost(self, 0));
}

TEST_F(inherit, full_rings_count_all_that_they_drop)
{
	__u64 announced = 0, written;
	struct record *r;

	self->rec.ring_size = page_size();
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(1))));
	spawn_threads(self->first, 2, 0);
	spawn_threads(self->first, 2, 1);
	team_take_turns(&self->team, page_size() / 256);
	worker_exit(self->first + 2);
	worker_exit(self->first + 4);

	/* With room again, each ring tells of its own losses. */
	ASSERT_EQ(0, recording_drain(&self->rec));
	touch_on_both_cpus(self->first);
	EXPECT_EQ(1, nr_written(self, PERF_RECORD_LOST, 0));
	EXPECT_EQ(1, nr_written(self, PERF_RECORD_LOST, 1));
	for_each_record(r, &self->rec, PERF_RECORD_LOST)
		announced += r->body.lost;

	written = count_records(&self->rec, PERF_RECORD_SAMPLE, 0) +
		  count_records(&self->rec, PERF_RECORD_READ, 0);
	EXPECT_EQ(team_count(&self->team, 0) + 2 - written, nr_lost(self, 0));
	EXPECT_EQ(announced, nr_lost(self, 0));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, ANY_PERIOD));
}

/* Unlike poll(), epoll looks at a descriptor again only if it has been woken. */
static int watch(int fd)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(EPOLL_CLOEXEC);

	if (epoll < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event))
		die("epoll");
	return epoll;
}

static __u32 woken_for(int epoll, int msecs)
{
	struct epoll_event event = {};

	if (epoll_wait(epoll, &event, 1, msecs) < 0)
		die("epoll_wait");
	return event.events;
}

/* Whichever that is: the event that was opened need not outlast its children. */
TEST_F(inherit, hangup_comes_with_the_last_thread)
{
	int last, epoll, i;

	for (last = 0; last < 3; last++, start_over(self)) {
		self->rec.ring_size = page_size();
		ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
		spawn_process(self->first);
		spawn_process(self->first);
		epoll = watch(self->rec.event[0].fd[0]);
		for (i = 1; i <= 3; i++) {
			team_take_turns(&self->team, 5);
			team_run(&self->team);
			EXPECT_EQ(0, woken_for(epoll, 0));
			worker_exit(self->first + (last + i) % 3);
		}
		EXPECT_EQ(EPOLLHUP, woken_for(epoll, 5000));
		close(epoll);
	}
}

TEST_F(inherit, data_wakes_the_event_that_owns_the_buffer)
{
	struct worker *child;
	int idle, busy;

	self->rec.ring_size = page_size();
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(1)));
	child = spawn_thread(self->first);
	idle = watch(self->rec.output[0]);
	busy = watch(self->rec.output[1]);
	worker_do(child, act_move, 1);
	worker_do(child, act_touch, page_size() / 64);
	team_run(&self->team);
	EXPECT_EQ(EPOLLIN, woken_for(busy, 5000));
	EXPECT_EQ(0, woken_for(idle, 0));
}

TEST_HARNESS_MAIN
