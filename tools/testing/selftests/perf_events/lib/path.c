// SPDX-License-Identifier: GPL-2.0
#include "path.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CPU_PMU		"/sys/bus/event_source/devices/cpu/"
#define SLOW_INTEL	"core2 bonnell silvermont knights-landing nehalem westmere haswell broadwell"

static bool intel_is_fast(void)
{
	FILE *file = fopen(CPU_PMU "caps/pmu_name", "re");
	char name[64] = "hybrid";
	long smt = 1;

	if (file) {
		if (fscanf(file, "%63s", name) != 1)
			name[0] = 0;
		fclose(file);
	}

	if (!strcmp(name, "sandybridge") || !strcmp(name, "ivybridge")) {
		read_number("/sys/devices/system/cpu/smt/active", &smt);
		return !smt;
	}

	return !strstr(SLOW_INTEL, name) && access(CPU_PMU "allow_tsx_force_abort", F_OK);
}

static bool pmu_is_fast(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	if (ebx == signature_INTEL_ebx)
		return intel_is_fast();
	if (ebx != signature_AMD_ebx)
		return false;

	/* Zen is family 0x17, which is 0xf and this extension. */
	__cpuid(1, eax, ebx, ecx, edx);
	return (eax >> 20 & 0xff) >= 8;
}
#elif defined(__aarch64__)
#define pmu_is_fast()	true
#else
#define pmu_is_fast()	false
#endif

long fast_switches(void)
{
	long count = 0;

	return read_number(FAST_SWITCH_COUNT, &count) ?: count;
}

static bool may_be_fast(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE ? pmu_is_fast() : attr->type == PERF_TYPE_SOFTWARE;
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
		fast &= level != FAST_OFF && may_be_fast(&rec->event[i].attr);
	if (fast != !!swaps)
		return complain("%ld fast switches at level %ld, expected %s", swaps, level,
				fast ? "some" : "none");
	return 0;
}
