// SPDX-License-Identifier: GPL-2.0
/* Hardware counters follow the thread. */
#define _GNU_SOURCE

#include "lib/fixture_hw.h"
#include "lib/path.h"
#include "lib/scenario.h"

/* Longer than any turn in sample_short_turns(). */
#define HW_PERIOD	250000
#define NR_RIVALS	12

static struct perf_event_attr instructions(void)
{
	return counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

static struct perf_event_attr instructions_sampler(void)
{
	return sampler_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, HW_PERIOD);
}

static __u64 instructions_per_spin(void)
{
	struct perf_event_attr attr = instructions();
	struct worker scratch = {};
	struct counts counts;
	int fd;

	attr.inherit = 0;
	fd = event_open(&attr, 0, 0, -1);
	act_spin(&scratch, 100000);
	if (fd < 0 || event_read(fd, attr.read_format, &counts))
		die("cannot count instructions");
	close(fd);
	return (counts.member[0].value + scratch.spins / 2) / scratch.spins;
}

/*
 * QEMU's Arm PMU counts every CPU's instructions on each, and even an idle one has work.
 * Real counters do not, so it is no error if the CPU has to stay online.
 */
static void silence_other_cpu(void)
{
#ifdef __aarch64__
	set_cpu_online(1, false);
#endif
}

/*
 * Nearly all of a worker's instructions are in its spins, and its faults tell
 * how far it had got. Only for workers that stay on one CPU.
 */
static int check_instructions(FIXTURE_DATA(inherit) * self, int member, int flags)
{
	__u64 cost = instructions_per_spin(), value, min, max;
	struct worker *w;
	struct record *r;
	struct touch *t;

	for_each_worker(w, &self->team) {
		t = w->touch;
		for_each_sample(r, &self->rec) {
			if (r->tid != w->tid)
				continue;
			while (t < w->touch + w->nr_touches && t->before <= r->time)
				t++;
			min = t > w->touch && !(flags & PART_TIME) ? t[-1].spins * cost : 0;
			max = (t < w->touch + w->nr_touches ? t->spins : w->spins) * cost;
			value = r->counts.member[member].value;
			if (value < min - min / 50 || value > max + max / 10 + 20000)
				return complain("worker %d: %llu instructions, not %llu to %llu",
						w->index, value, min, max);
		}
	}
	return 0;
}

static void expect_own_instructions(struct __test_metadata *_metadata,
				    FIXTURE_DATA(inherit) * self, struct perf_event_attr leader)
{
	silence_other_cpu();
	ASSERT_EQ(0, recording_add_group(&self->rec, leader));
	ASSERT_EQ(3, recording_add(&self->rec, instructions(), 0));
	ASSERT_EQ(0, sample_short_turns(&self->rec, &self->team, 0));
	EXPECT_EQ(0, check_instructions(self, 3, EXACT));
}

TEST_F(inherit, cycles_and_instructions)
{
	expect_own_instructions(_metadata, self, cycles_sampler(HW_PERIOD));
}

TEST_F(inherit, cycles_and_instructions_with_times)
{
	struct perf_event_attr attr = cycles_sampler(HW_PERIOD);

	attr.read_format |= FORMAT_TIMES;
	expect_own_instructions(_metadata, self, attr);
}

TEST_F(inherit, frequency_mode)
{
	struct perf_event_attr attr = cycles_sampler(0);

	attr.freq = 1;
	attr.sample_freq = 4000;
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	expect_own_instructions(_metadata, self, attr);
}

TEST_F(inherit, software_sampler_with_a_hardware_sibling)
{
	expect_own_instructions(_metadata, self, fault_sampler(3));
}

/* The shape of Intel's TopDown, where the slots counter must lead. */
TEST_F(inherit, counting_leader_with_sampling_sibling)
{
	silence_other_cpu();
	ASSERT_EQ(0, recording_add_group(&self->rec, instructions()));
	ASSERT_EQ(3, recording_add(&self->rec, cycles_sampler(HW_PERIOD), 0));
	ASSERT_EQ(0, sample_short_turns(&self->rec, &self->team, 3));
	EXPECT_EQ(0, check_instructions(self, 0, EXACT));
}

/*
 * Overflows skid, so a few gaps miss the period on any kernel. Most of them do
 * if the threads share what is left of it.
 */
TEST_F(inherit, period_follows_the_thread)
{
	size_t gaps = 0, misses = 0;
	struct worker *w;
	struct record *r;

	silence_other_cpu();
	ASSERT_EQ(0, recording_add_group(&self->rec, instructions_sampler()));
	ASSERT_EQ(0, sample_short_turns(&self->rec, &self->team, 0));
	EXPECT_EQ(0, check_instructions(self, 0, EXACT));

	for_each_worker(w, &self->team) {
		__u64 previous = 0;

		for_each_sample(r, &self->rec) {
			if (r->tid != w->tid)
				continue;
			gaps++;
			misses += llabs((__s64)(r->counts.member[0].value - previous - HW_PERIOD)) >
				  HW_PERIOD / 10;
			previous = r->counts.member[0].value;
		}
	}
	EXPECT_LE(misses, gaps / 4);
}

TEST_F(inherit, migrating_threads_report_their_instructions)
{
	__u64 cost = instructions_per_spin();
	struct worker *w;
	struct record *r;
	int i;

	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(cycles_sampler(HW_PERIOD))));
	ASSERT_EQ(3, recording_add(&self->rec, instructions(), 0));
	self->team.timed = true;
	spawn_threads(self->first, 4, 0);
	/* One at a time: an emulator may count the instructions of all CPUs on each. */
	for (i = 0; i < 40; i++) {
		for_each_child(w, &self->team) {
			worker_do(w, act_move, i / (1 + w->index / 3) % 2);
			worker_do(w, act_touch, 1);
			worker_do(w, act_spin, 20000 * w->index);
		}
		team_run(&self->team);
	}
	team_exit(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
	EXPECT_EQ(0, check_balance(&self->rec, 0));
	for_each_child(w, &self->team) {
		__u64 sum = 0;

		for_each_record(r, &self->rec, PERF_RECORD_READ)
			sum += r->tid == w->tid ? r->counts.member[3].value : 0;
		EXPECT_GE(sum, w->spins * cost * 49 / 50);
		EXPECT_LE(sum, w->spins * cost * 11 / 10);
	}
}

/* Rival groups want more counters than any PMU has. */
static void expect_multiplexed(struct __test_metadata *_metadata, FIXTURE_DATA(inherit) * self,
			       struct perf_event_attr attr)
{
	long mark = fast_switches();
	struct counts total;
	struct worker *w;
	int i, leader;

	silence_other_cpu();
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(attr)));
	ASSERT_EQ(3, recording_add(&self->rec, instructions(), 0));
	ASSERT_EQ(4, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_CPU_CLOCK), 0));
	ASSERT_EQ(5, recording_add(&self->rec, reporting(sw_counter(PERF_COUNT_SW_CPU_CLOCK)),
				   NO_GROUP));
	for (i = 0; i < NR_RIVALS; i++) {
		leader = recording_add(&self->rec, instructions(), NO_GROUP);
		ASSERT_GE(leader, 0);
		ASSERT_GE(recording_add(&self->rec, instructions(), leader), 0);
		ASSERT_GE(recording_add(&self->rec, instructions(), leader), 0);
	}

	self->team.timed = true;
	spawn_threads(self->first, 3, 0);
	do {
		for (i = 0; i < 100; i++) {
			for_each_child(w, &self->team) {
				worker_do(w, act_touch, 1);
				worker_do(w, act_spin, 50000 * w->index);
			}
		}
		team_run(&self->team);
		ASSERT_EQ(0, recording_drain(&self->rec));
		ASSERT_EQ(0, recording_read(&self->rec, 0, 0, &total));
		/* Never getting there ends the test, when the workers run out of pages. */
	} while (total.member[1].value == team_count(&self->team, 0) ||
		 self->first[1].count[0] < 200);
	team_exit(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, PART_TIME));
	EXPECT_EQ(0, check_instructions(self, 3, PART_TIME));
	EXPECT_EQ(0, check_balance(&self->rec, 0));
	EXPECT_EQ(0, check_path(&self->rec, mark));
}

TEST_F(inherit, multiplexing)
{
	expect_multiplexed(_metadata, self, cycles_sampler(HW_PERIOD));
}

/* Whenever the group is on, it sees every fault: the period stays exact. */
TEST_F(inherit, multiplexing_keeps_the_period)
{
	expect_multiplexed(_metadata, self, fault_sampler(3));
}

/* A slow switch starts the thread's time first, and then adds its events one by one. */
#define SLOW_SWITCH_NS	20000

static bool is_near(__u64 value, __u64 truth)
{
	return llabs((__s64)(value - truth)) <= truth / 20;
}

/* A clock in the group counts while that runs, and one outside it while it is enabled. */
TEST_F(inherit, multiplexing_shows_in_own_times)
{
	struct perf_event_attr attr = cycles_sampler(HW_PERIOD);
	long mark = fast_switches();
	struct worker *w;
	struct record *r;
	__u64 switch_ns;

	attr.read_format |= FORMAT_TIMES;
	expect_multiplexed(_metadata, self, attr);
	switch_ns = fast_switches() == mark ? SLOW_SWITCH_NS : 0;
	for_each_child(w, &self->team) {
		struct counts group = {};
		__u64 always = 0;

		for_each_record(r, &self->rec, PERF_RECORD_READ) {
			if (r->tid == w->tid && r->event == 0)
				group = r->counts;
			else if (r->tid == w->tid)
				always = r->counts.member[0].value;
		}
		EXPECT_LT(group.running, group.enabled);
		EXPECT_TRUE(is_near(group.running, group.member[4].value))
			TH_LOG("ran for %llu ns, not %llu", group.running, group.member[4].value);
		EXPECT_TRUE(is_near(group.enabled, always) ||
			    group.enabled - always <= w->count[0] * switch_ns)
			TH_LOG("enabled for %llu ns, not %llu", group.enabled, always);
	}
}

TEST_F(inherit, throttled_leader_is_unthrottled)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, cycles_sampler(HW_PERIOD)));
	EXPECT_EQ(0, sample_throttled(&self->rec, &self->team, 0));
}

TEST_F(inherit, throttled_sibling_is_unthrottled)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, recording_add_group(&self->rec, instructions()));
	ASSERT_EQ(3, recording_add(&self->rec, cycles_sampler(HW_PERIOD), 0));
	EXPECT_EQ(0, sample_throttled(&self->rec, &self->team, 3));
}

TEST_HARNESS_MAIN
