// SPDX-License-Identifier: GPL-2.0
/* The layout of a record follows from its attr alone. */
#define _GNU_SOURCE

#include <sys/syscall.h>

#include "lib/fixture.h"

/* In a sys_enter_* tracepoint's data, after the common fields. */
struct syscall_payload {
	__u16 type;
	__u8 flags, preempt_count;
	__s32 pid;
	__s32 nr;
};

TEST_F(inherit, every_read_format)
{
	struct perf_event_attr attr = fault_sampler(3);
	struct record *r;

	for (attr.read_format = 0; attr.read_format < PERF_FORMAT_LOST << 1; attr.read_format++) {
		start_over(self);
		self->rec.ring_size = 16 * 1024;
		ASSERT_EQ(0, recording_add_group(&self->rec, attr));
		self->team.max_touches = 64;
		spawn_threads(self->first, 2, 0);
		team_take_turns(&self->team, 4);
		worker_exit(self->first + 2);
		team_take_turns(&self->team, 2);
		team_run(&self->team);

		ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT) ?:
			  check_totals(&self->rec, &self->team, 0))
			TH_LOG("read_format %#llx", attr.read_format);
		for_each_sample(r, &self->rec) {
			ASSERT_EQ(!(attr.read_format & PERF_FORMAT_TOTAL_TIME_ENABLED),
				  !r->counts.enabled);
			ASSERT_EQ(!(attr.read_format & PERF_FORMAT_TOTAL_TIME_RUNNING),
				  !r->counts.running);
			ASSERT_EQ(0, r->counts.member[0].lost);
		}
	}
}

TEST_F(inherit, only_tid_and_read)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);
	struct worker *w;
	struct record *r;

	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ;
	attr.sample_id_all = 0;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 30);
	team_run(&self->team);
	ASSERT_EQ(0, recording_drain(&self->rec));

	for_each_worker(w, &self->team) {
		__u64 nr = 0;

		for_each_sample(r, &self->rec) {
			if (r->tid == w->tid) {
				nr++;
				ASSERT_EQ(nr * PERIOD, r->counts.member[0].value);
			}
		}
		EXPECT_EQ(w->count[0] / PERIOD, nr);
	}
}

static void act_getppid(struct worker *w, long calls)
{
	while (calls--)
		syscall(SYS_getppid);
}

TEST_F(inherit, tracepoint_leader_with_callchain_and_raw)
{
	long id = tracepoint_id("syscalls/sys_enter_getppid");
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_TRACEPOINT, id, 3);
	struct syscall_payload payload;
	const int rounds = 12;
	struct worker *w;
	struct record *r;
	int round;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_GT(id, 0);
	attr.exclude_kernel = 0;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
	/* Walking a user stack without frame pointers could fault. */
	attr.sample_max_stack = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	self->team.timed = true;
	spawn_threads(self->first, 3, 0);
	for (round = 0; round < rounds; round++) {
		team_take_turns(&self->team, 1);
		for_each_worker(w, &self->team)
			worker_do(w, act_getppid, w->index + 1);
	}
	team_run(&self->team);
	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));

	for_each_worker(w, &self->team) {
		__u64 calls = 0;

		for_each_sample(r, &self->rec) {
			if (r->tid != w->tid)
				continue;
			calls += attr.sample_period;
			ASSERT_EQ(calls, r->counts.member[0].value);
			ASSERT_EQ(r->ip, r->first_ip);
			ASSERT_GE(r->raw_size, sizeof(payload));
			memcpy(&payload, r->raw, sizeof(payload));
			ASSERT_EQ(id, payload.type);
			ASSERT_EQ(SYS_getppid, payload.nr);
		}
		EXPECT_EQ(rounds * (w->index + 1), calls);
	}
}

TEST_F(inherit, raw_is_present_when_there_is_no_raw_data)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);
	const __u32 padding = 0;
	struct record *r;

	attr.sample_type |= PERF_SAMPLE_RAW;
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	spawn_threads(self->first, 2, 0);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	ASSERT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	for_each_sample(r, &self->rec) {
		ASSERT_EQ(sizeof(padding), r->raw_size);
		ASSERT_EQ(0, memcmp(r->raw, &padding, sizeof(padding)));
	}
}

TEST_F(inherit, different_sample_types_share_a_ring)
{
	struct perf_event_attr lone = fault_sampler(5), plain = fault_sampler(1);
	struct perf_event_attr tracker = sw_counter(PERF_COUNT_SW_DUMMY);
	struct record *r;
	__u64 nr = 0;

	lone.sample_type |= PERF_SAMPLE_ID | PERF_SAMPLE_RAW;
	lone.sample_type &= ~PERF_SAMPLE_IP;
	lone.read_format = 0;
	plain.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_PERIOD;
	tracker.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME;
	tracker.task = 1;
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add(&self->rec, lone, NO_GROUP));
	ASSERT_EQ(4, recording_add(&self->rec, plain, NO_GROUP));
	ASSERT_EQ(5, recording_add(&self->rec, tracker, NO_GROUP));
	spawn_threads(self->first, 3, 0);
	team_take_turns(&self->team, 20);
	team_run(&self->team);

	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, EXACT));
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 3, EXACT));
	for_each_sample(r, &self->rec)
		nr += r->event == 4 ? r->period : 0;
	EXPECT_EQ(team_count(&self->team, 0), nr);
	EXPECT_EQ(3, count_records(&self->rec, PERF_RECORD_FORK, 0));
}

TEST_HARNESS_MAIN
