// SPDX-License-Identifier: GPL-2.0
/* PERF_EVENT_IOC_RESET holds against a thread that is counting on another CPU. */
#define _GNU_SOURCE

#include <sys/mman.h>

#include "lib/fixture.h"

/* Fault on the same pages over and over, and keep the number of faults in *@arg. */
static void act_refault(struct worker *w, long arg)
{
	__u64 faults = 0;

	while (!__atomic_load_n(&w->team->stop, __ATOMIC_RELAXED)) {
		touch_page(w->arena + faults % w->max_touches * page_size());
		__atomic_store_n((__u64 *)arg, ++faults, __ATOMIC_SEQ_CST);
		if (!(faults % w->max_touches))
			madvise(w->arena, w->max_touches * page_size(), MADV_DONTNEED);
	}
}

/* On x86 a count is not added to atomically, so a store from another CPU can be lost. */
TEST_F(inherit, reset_is_not_undone_by_a_fault_on_another_cpu)
{
	__u64 end = clock_ns(CLOCK_MONOTONIC) + 2 * NSEC_PER_SEC;
	__u64 faults = 0, before, after = 0;
	struct counts counts;
	int undone = 0;

	ASSERT_EQ(0, recording_add(&self->rec, reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS)),
				   NO_GROUP));
	worker_do(self->first, act_move, 1);
	worker_start(self->first, act_refault, (long)&faults);
	team_run(&self->team);

	while (clock_ns(CLOCK_MONOTONIC) < end) {
		before = __atomic_load_n(&faults, __ATOMIC_SEQ_CST);
		if (before < after + 4)
			continue;
		if (recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_RESET, 0) ||
		    recording_read(&self->rec, 0, lane_of(1), &counts))
			die("cannot reset and read");
		after = __atomic_load_n(&faults, __ATOMIC_SEQ_CST);
		undone += counts.member[0].value > after - before + 1;
	}
	team_stop(&self->team);

	EXPECT_GT(after, 0);
	EXPECT_EQ(0, undone);
}

TEST_HARNESS_MAIN
