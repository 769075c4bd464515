// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "event.h"
#include "ring.h"
#include "sys.h"

struct perf_event_attr counter_attr(__u32 type, __u64 config)
{
	return (struct perf_event_attr) {
		.size		= sizeof(struct perf_event_attr),
		.type		= type,
		.config		= config,
		.sample_type	= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
		.read_format	= PERF_FORMAT_ID | PERF_FORMAT_LOST,
		.inherit	= 1,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
		.sample_id_all	= 1,
		.use_clockid	= 1,
		.clockid	= CLOCK_MONOTONIC,
	};
}

struct perf_event_attr sampler_attr(__u32 type, __u64 config, __u64 period)
{
	struct perf_event_attr attr = counter_attr(type, config);

	/* No PERF_SAMPLE_PERIOD: it makes a software event sample every time. */
	attr.sample_period = period;
	attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_READ;
	attr.read_format |= PERF_FORMAT_GROUP;
	return attr;
}

struct perf_event_attr sw_counter(__u64 config)
{
	return counter_attr(PERF_TYPE_SOFTWARE, config);
}

struct perf_event_attr fault_sampler(__u64 period)
{
	return sampler_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, period);
}

struct perf_event_attr output_attr(void)
{
	struct perf_event_attr attr = sw_counter(PERF_COUNT_SW_DUMMY);

	attr.inherit = 0;
	attr.disabled = 1;
	return attr;
}

struct perf_event_attr reporting(struct perf_event_attr attr)
{
	attr.inherit_stat = 1;
	return attr;
}

bool is_software(const struct perf_event_attr *attr, __u64 config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

int event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd)
{
	int fd = syscall(SYS_perf_event_open, attr, tid, cpu < 0 ? -1 : cpu_id(cpu), group_fd,
			 PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int event_probe(const struct perf_event_attr *attr)
{
	int fd = event_open(attr, 0, 0, -1);

	return fd < 0 ? fd : close(fd);
}

__u64 event_id(int fd)
{
	__u64 id;

	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		die("PERF_EVENT_IOC_ID");
	return id;
}

int event_read(int fd, __u64 read_format, struct counts *counts)
{
	union record_buffer buf;
	ssize_t size = read(fd, &buf, sizeof(buf));

	if (size < 0)
		return -errno;
	return parse_counts(&buf, size, read_format, counts) ? -EBADMSG : 0;
}
