// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lane.h"

bool routed;

static __constructor(200) void choose_lanes(void)
{
	const char *value = getenv("PERF_EVENTS_TEST_ROUTED");

	routed = value && atoi(value);
}
