// SPDX-License-Identifier: GPL-2.0
#include "path.h"

#if defined(__aarch64__)
#define HARDWARE_LEVEL	FAST_DEFAULT
#elif defined(__x86_64__) || defined(__i386__)
#define HARDWARE_LEVEL	FAST_X86
#else
#define HARDWARE_LEVEL	(FAST_X86 + 1)
#endif

long fast_switches(void)
{
	long count = 0;

	return read_number(FAST_SWITCH_COUNT, &count) ?: count;
}

static bool may_be_fast(const struct perf_event_attr *attr, long level)
{
	if (attr->type == PERF_TYPE_HARDWARE)
		return level >= HARDWARE_LEVEL;
	return attr->type == PERF_TYPE_SOFTWARE && level >= FAST_DEFAULT;
}

int check_path(const struct recording *rec, long mark)
{
	long level, swaps = fast_switches() - mark;
	bool fast = true;
	int i;

	if (mark < 0)
		return 0;
	if (read_number(FAST_SWITCH, &level))
		return complain("cannot read " FAST_SWITCH);

	for (i = 0; i < rec->nr_events; i++)
		fast &= may_be_fast(&rec->event[i].attr, level);
	if (fast != !!swaps)
		return complain("%ld fast switches at level %ld, expected %s", swaps, level,
				fast ? "some" : "none");
	return 0;
}
