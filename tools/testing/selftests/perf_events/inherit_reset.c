// SPDX-License-Identifier: GPL-2.0
/* PERF_EVENT_IOC_RESET finds each thread once, and leaves no trace. */
#define _GNU_SOURCE

#include <limits.h>

#include "lib/fixture.h"
#include "lib/path.h"
#include "lib/scenario.h"

static int reset(FIXTURE_DATA(inherit) * self, int event)
{
	return recording_ioctl(&self->rec, event, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
}

TEST_F(inherit, reset_reaches_every_thread_while_they_switch)
{
	struct worker *w;
	int round;

	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	spawn_threads(self->first, 12, 1);
	for (round = 0; round < 40; round++) {
		team_take_turns(&self->team, 1);
		for_each_child(w, &self->team)
			worker_start(w, act_switch, LONG_MAX);
		team_run(&self->team);

		ASSERT_EQ(0, reset(self, 0));
		team_stop(&self->team);
		team_reset_counts(&self->team);
		ASSERT_EQ(0, check_totals(&self->rec, &self->team, 0));
	}
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, RESETS));
}

/* The counter has a child from before the sampler was opened, and so without slots. */
TEST_F(inherit, reset_of_a_plain_counter_leaves_the_fast_switch_on)
{
	struct worker *a, *b;
	long mark;
	int i;

	ASSERT_EQ(0, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS), NO_GROUP));
	spawn_thread(self->first);
	ASSERT_EQ(1, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	a = spawn_thread(self->first);
	b = spawn_thread(self->first);
	worker_do(a, act_touch, 7);
	team_run(&self->team);
	ASSERT_EQ(0, reset(self, 0));
	team_reset_counts(&self->team);

	mark = fast_switches();
	for (i = 0; i < 40; i++) {
		worker_do(a, act_touch, 2);
		worker_do(b, act_touch, 3);
	}
	team_run(&self->team);
	EXPECT_EQ(0, check_path(&self->rec, mark));
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

/* The function call interrupts that @cpu has had, or -1. */
static long function_calls(int cpu)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char *line = NULL, *field;
	long count = -1;
	size_t size;
	int i;

	if (!file)
		die("/proc/interrupts");
	while (count < 0 && getline(&line, &size, file) > 0) {
		if (!strstr(line, "Function call interrupts"))
			continue;
		field = strchr(line, ':') + 1;
		for (i = 0; i <= cpu_id(cpu); i++)
			count = strtol(field, &field, 10);
	}
	free(line);
	fclose(file);
	return count;
}

/* An idle CPU may take a call without an interrupt, so the first thread keeps it busy. */
static void expect_no_calls(struct __test_metadata *_metadata, FIXTURE_DATA(inherit) * self,
			    struct perf_event_attr attr)
{
	const int sleepers = 50;
	long before;

	if (function_calls(1) < 0)
		SKIP(return, "/proc/interrupts does not count function calls");
	ASSERT_EQ(0, recording_add_group(&self->rec, attr));
	worker_do(self->first, act_move, 1);
	spawn_threads(self->first, sleepers, 1);
	team_take_turns(&self->team, 2);
	worker_start(self->first, act_burn, 200);
	team_run(&self->team);

	before = function_calls(1);
	ASSERT_EQ(0, reset(self, 0));
	EXPECT_LT(function_calls(1) - before, sleepers);
	team_wait(&self->team);
	team_reset_counts(&self->team);
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, reset_sends_no_ipi_for_a_sleeping_thread_with_slots)
{
	expect_no_calls(_metadata, self, fault_sampler(PERIOD));
}

TEST_F(inherit, reset_sends_no_ipi_for_a_sleeping_thread_without_slots)
{
	expect_no_calls(_metadata, self, sw_counter(PERF_COUNT_SW_PAGE_FAULTS));
}

TEST_HARNESS_MAIN
