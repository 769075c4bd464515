/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture, for programs whose events are always routed. */
#ifndef PERF_EVENTS_LIB_FIXTURE_ROUTED_H
#define PERF_EVENTS_LIB_FIXTURE_ROUTED_H

#include "fixture.h"

/* Returns 0 or -errno. */
static inline int set_cpu_output(int fd, long output)
{
	return ioctl(fd, PERF_EVENT_IOC_SET_CPU_OUTPUT, output) ? -errno : 0;
}

static __constructor(203) void always_route(void)
{
	routed = true;
}

#endif /* PERF_EVENTS_LIB_FIXTURE_ROUTED_H */
