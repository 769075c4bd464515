// SPDX-License-Identifier: GPL-2.0
/* A sample that is taken inside the kernel's change of its own group. */
#define _GNU_SOURCE

#include <linux/hw_breakpoint.h>

#include "lib/fixture.h"

/* The address of a kernel function, or 0. */
static unsigned long kernel_symbol(const char *wanted)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	unsigned long address, found = 0;
	char name[128];

	while (file && !found && fscanf(file, "%lx %*c %127s%*[^\n]", &address, name) == 2) {
		if (!strcmp(name, wanted))
			found = address;
	}
	if (file)
		fclose(file);
	return found;
}

/*
 * The function is called for each member, after the group has its new size and
 * before the records have theirs. Only a CPU's event can have a kernel breakpoint.
 */
TEST_F_PER_CPU(inherit, sample_inside_a_change_of_its_group_is_lost)
{
	struct perf_event_attr attr = sampler_attr(PERF_TYPE_BREAKPOINT, 0, 1);
	struct perf_event_attr member = sw_counter(PERF_COUNT_SW_DUMMY);
	struct counts opened, closed;
	int fd;

	attr.inherit = 0;
	attr.exclude_kernel = 0;
	attr.disabled = 1;
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_len = sizeof(long);
	attr.bp_addr = kernel_symbol("perf_event__header_size");
	member.inherit = 0;
	self->rec.target = -1;
	if (!attr.bp_addr || recording_add(&self->rec, attr, NO_GROUP))
		SKIP(return, "needs a breakpoint on perf_event__header_size()");

	ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_ENABLE, 0));
	ASSERT_EQ(1, recording_add(&self->rec, member, 0));
	ASSERT_EQ(0, recording_drain(&self->rec));
	ASSERT_EQ(0, recording_read(&self->rec, 0, 0, &opened));
	EXPECT_GT(opened.member[0].lost, 0);

	recording_close(&self->rec, 1);
	/* An event of its own sets the breakpoint off outside any change. */
	fd = event_open(&member, 0, 0, -1);
	ASSERT_GE(fd, 0);
	ASSERT_EQ(0, recording_ioctl(&self->rec, 0, PERF_EVENT_IOC_DISABLE, 0));
	close(fd);
	ASSERT_EQ(0, recording_drain(&self->rec));
	ASSERT_EQ(0, recording_read(&self->rec, 0, 0, &closed));
	EXPECT_GT(closed.member[0].lost, opened.member[0].lost);
	EXPECT_GT(count_records(&self->rec, PERF_RECORD_LOST, 0), 0);

	/* Each hit is a sample or a loss. */
	for (int cpu = 1; cpu < nr_cpus(); cpu++) {
		ASSERT_EQ(0, recording_read(&self->rec, 0, cpu, &opened));
		closed.member[0].value += opened.member[0].value;
		closed.member[0].lost += opened.member[0].lost;
	}
	EXPECT_EQ(closed.member[0].value,
		  closed.member[0].lost + count_records(&self->rec, PERF_RECORD_SAMPLE, 0));
}

TEST_HARNESS_MAIN
