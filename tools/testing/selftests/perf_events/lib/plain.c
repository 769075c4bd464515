// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "event.h"
#include "plain.h"
#include "sys.h"

struct perf_event_attr plain_attr(__u32 type, __u64 config, __u64 period)
{
	struct perf_event_attr attr = counter_attr(type, config);

	attr.inherit = 0;
	attr.sample_period = period;
	attr.read_format |= FORMAT_TIMES;
	return attr;
}

struct perf_event_attr plain_clock(__u64 config, __u64 period)
{
	struct perf_event_attr attr = plain_attr(PERF_TYPE_SOFTWARE, config, period);

	attr.exclude_kernel = 0;
	return attr;
}

struct perf_event_attr plain_calls(__u64 period)
{
	return plain_attr(PERF_TYPE_TRACEPOINT, tracepoint_id("syscalls/sys_enter_getppid"),
			  period);
}

void make_calls(int nr)
{
	while (nr--)
		syscall(SYS_getppid);
}

void plain_open(struct plain *p, struct perf_event_attr attr, pid_t tid, int cpu, int group_fd,
		size_t pages)
{
	*p = (struct plain) { .attr = attr, .fd = event_open(&attr, tid, cpu, group_fd) };
	errno = -p->fd;
	if (p->fd < 0)
		die("perf_event_open");
	if (pages && ring_map(&p->ring, p->fd, pages * page_size()))
		die("mmap");
}

void plain_close(struct plain *p)
{
	ring_unmap(&p->ring);
	close(p->fd);
}

void plain_ioctl(struct plain *p, unsigned long request, unsigned long arg)
{
	if (ioctl(p->fd, request, arg))
		die("ioctl %#lx", request);
}

struct counts plain_read(const struct plain *p)
{
	struct counts counts;

	if (event_read(p->fd, p->attr.read_format, &counts))
		die("read");
	return counts;
}

__u64 plain_count(const struct plain *p)
{
	return plain_read(p).member[0].value;
}

const struct record *plain_next(struct plain *p)
{
	static union record_buffer buf;
	static struct record record;
	int ret = ring_next(&p->ring, &buf);

	if (!ret)
		return NULL;
	if (ret < 0 || parse_record(&buf.header, &p->attr, &record))
		die("malformed record");

	p->samples += record.header.type == PERF_RECORD_SAMPLE;
	p->throttles += record.header.type == PERF_RECORD_THROTTLE;
	p->lost += record.body.lost;
	return &record;
}

void plain_drain(struct plain *p)
{
	while (plain_next(p))
		;
}

void spin_for(__u64 nsecs)
{
	__u64 until = clock_ns(CLOCK_MONOTONIC) + nsecs;

	while (clock_ns(CLOCK_MONOTONIC) < until)
		;
}
