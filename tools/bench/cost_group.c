// SPDX-License-Identifier: GPL-2.0
/* Open a group as perf record does, with buffers that overwrite themselves. */
#include <err.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "cost.h"

#define RING_PAGES	16

static struct perf_event_mmap_page *first_ring;
static int last_member;

static void choose_event(struct perf_event_attr *attr, const char *leader, bool leads)
{
	if (!strcmp(leader, "cycles")) {
		attr->type = PERF_TYPE_HARDWARE;
		attr->config = leads ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
		return;
	}

	attr->type = PERF_TYPE_SOFTWARE;
	if (!strcmp(leader, "cpu-clock"))
		attr->config = leads ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
	else if (!strcmp(leader, "page-faults"))
		attr->config = leads ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_PAGE_FAULTS_MIN;
	else
		errx(1, "unknown leader '%s'", leader);
}

static int open_member(const struct group *group, int cpu, int leader_fd)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.inherit	= 1,
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				  PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID,
		.read_format	= PERF_FORMAT_ID | PERF_FORMAT_GROUP | PERF_FORMAT_LOST,
		.sample_period	= leader_fd < 0 ? group->period : 0,
		.freq		= leader_fd < 0 && group->freq,
	};

	if (group->read)
		attr.sample_type |= PERF_SAMPLE_READ;
	if (group->gator) {
		attr.read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		attr.inherit_stat = 1;
	}
	choose_event(&attr, group->leader, leader_fd < 0);
	return syscall(SYS_perf_event_open, &attr, 0, cpu, leader_fd, 0);
}

bool group_open(const struct group *group)
{
	int cpu, i, fd;
	void *ring;

	for (cpu = 0; group->size && cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		fd = open_member(group, cpu, -1);
		if (fd < 0 && errno == EINVAL && group->read)
			return false;
		if (fd < 0)
			err(1, "cannot open %s", group->leader);

		ring = mmap(NULL, (RING_PAGES + 1) * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
		if (ring == MAP_FAILED)
			err(1, "mmap");
		if (!cpu)
			first_ring = ring;

		for (i = 1; i < group->size; i++) {
			int member = open_member(group, cpu, fd);

			if (member < 0)
				err(1, "cannot open member %d", i);
			if (!cpu)
				last_member = member;
		}
	}
	return true;
}

int group_last_member(void)
{
	return last_member;
}

/* All records are samples of one size. The buffer has not wrapped when this is first called. */
long group_samples(void)
{
	static size_t size;

	if (!size) {
		struct perf_event_header *first = (void *)first_ring + first_ring->data_offset;

		size = first->size;
	}
	return size ? __atomic_load_n(&first_ring->data_head, __ATOMIC_ACQUIRE) / size : 0;
}
