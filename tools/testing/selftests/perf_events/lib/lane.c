// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "event.h"
#include "lane.h"

bool routed;

static __constructor(200) void choose_lanes(void)
{
	const char *value = getenv("PERF_EVENTS_TEST_ROUTED");

	routed = value && atoi(value);
}

static bool counts_cycles(int cpu)
{
	struct perf_event_attr attr = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct counts counts;
	int fd, err;

	if (!routed)
		return true;

	pin_to(cpu);
	attr.read_format |= FORMAT_TIMES;
	fd = event_open(&attr, 0, -1, -1);
	err = event_read(fd, attr.read_format, &counts);
	close(fd);
	return err || counts.running;
}

void keep_counting_cpus(void)
{
	keep_cpus(counts_cycles);
}
