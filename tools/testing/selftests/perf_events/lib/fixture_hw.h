/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture, for programs that need a hardware PMU. */
#ifndef PERF_EVENTS_LIB_FIXTURE_HW_H
#define PERF_EVENTS_LIB_FIXTURE_HW_H

#include "fixture.h"

static inline struct perf_event_attr cycles_sampler(__u64 period)
{
	return sampler_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, period);
}

static __constructor(203) void require_pmu(void)
{
	struct perf_event_attr attr = cycles_sampler(1000000);
	int err;

	/* So that a kernel without the feature fails the tests instead. */
	attr.inherit = 0;
	err = event_probe(&attr);
	if (err == -ENOENT || err == -EOPNOTSUPP)
		ksft_exit_skip("needs a hardware PMU that can sample\n");
	keep_counting_cpus();
}

#endif /* PERF_EVENTS_LIB_FIXTURE_HW_H */
