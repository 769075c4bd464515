/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture of the inherit_* tests: a team of one, and an empty recording of it. */
#ifndef PERF_EVENTS_LIB_FIXTURE_H
#define PERF_EVENTS_LIB_FIXTURE_H

#include <errno.h>
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "check.h"
#include "user.h"

/* Shares no factor with the number of faults in a turn, for the first few workers. */
#define PERIOD	11

FIXTURE(inherit)
{
	struct team team;
	struct worker *first;
	struct recording rec;
};

static inline void set_up(FIXTURE_DATA(inherit) * self)
{
	self->first = team_init(&self->team, &self->rec);
}

static inline void tear_down(FIXTURE_DATA(inherit) * self)
{
	team_free(&self->team);
	recording_free(&self->rec);
}

/* Start again with a new team and no events. */
static inline void start_over(FIXTURE_DATA(inherit) * self)
{
	tear_down(self);
	set_up(self);
}

static inline int start_over_unprivileged(FIXTURE_DATA(inherit) * self)
{
	tear_down(self);
	if (drop_privilege())
		return -1;
	set_up(self);
	return 0;
}

FIXTURE_SETUP(inherit)
{
	restore_settings();
	ASSERT_GE(nr_cpus(), 2);
	/* Slow interrupts would lower the rate limit, and a throttled group misses faults. */
	if (!geteuid())
		ASSERT_EQ(0, change_setting(SYSCTL("perf_cpu_time_max_percent"), 0));
	set_up(self);
}

FIXTURE_TEARDOWN(inherit)
{
	tear_down(self);
	restore_settings();
}

static const char *per_cpu_tests[16];
static int nr_per_cpu_tests;

/* A test that does not apply to routed events, and is left out of a routed run. */
#define TEST_F_PER_CPU(fixture, name)						\
	static __constructor(204) void name##_is_per_cpu(void)			\
	{									\
		if (nr_per_cpu_tests == ARRAY_SIZE(per_cpu_tests))		\
			die("too many tests to leave out");			\
		per_cpu_tests[nr_per_cpu_tests++] = #name;			\
	}									\
	TEST_F(fixture, name)

static inline void register_if_it_applies(struct __test_metadata *test)
{
	int i;

	for (i = 0; i < nr_per_cpu_tests && routed; i++) {
		if (!strcmp(per_cpu_tests[i], test->name))
			return;
	}
	__register_test(test);
}

/* The harness can skip a test, but has no other way to leave one out. */
#define __register_test(test)	register_if_it_applies(test)

static __constructor(202) void require_perf_events(void)
{
	struct perf_event_attr attr = sw_counter(PERF_COUNT_SW_DUMMY);

	if (geteuid() && event_probe(&attr) == -EACCES)
		ksft_exit_skip("perf_event_paranoid allows only root to open events\n");
}

#endif /* PERF_EVENTS_LIB_FIXTURE_H */
