/* SPDX-License-Identifier: GPL-2.0 */
/* A strict parser for ring buffer records and for the result of read(). */
#ifndef PERF_EVENTS_LIB_RECORD_H
#define PERF_EVENTS_LIB_RECORD_H

#include <stddef.h>
#include <linux/perf_event.h>

#define MAX_MEMBERS	8

#define FORMAT_TIMES	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct member {
	__u64 value;
	__u64 id;
	__u64 lost;
};

/* A struct read_format. Only the first MAX_MEMBERS of @nr members are kept. */
struct counts {
	__u64 nr;
	__u64 enabled;
	__u64 running;
	struct member member[MAX_MEMBERS];
};

/* Fields that the record does not have are zero. */
struct record {
	struct perf_event_header header;

	/* From a sample, or from the sample_id trailer of any other record. */
	__u32 pid, tid;
	__u64 time;
	__u64 id;
	__u64 stream_id;
	__u32 cpu;

	/* From the body of a READ, COMM, THROTTLE, UNTHROTTLE or LOST record. */
	struct {
		__u32 pid, tid;
		__u64 id;
		__u64 stream_id;
		__u64 lost;
		char comm[16];
	} body;

	__u64 ip;
	__u64 addr;
	__u64 period;
	struct counts counts;
	__u64 nr_ips;
	__u64 first_ip;		/* of the callchain, after its context marker */
	__u32 raw_size;
	unsigned char raw[32];	/* the start of the raw data */

	/* Where it came from; not set by the parser. */
	int event;
	int lane;
	size_t serial;		/* in the order of reading */
};

/* The size of a struct read_format for a group of @nr. */
size_t counts_size(__u64 read_format, __u64 nr);

/* These return 0, or -1 unless the data has exactly the size that its attr implies. */
int parse_counts(const void *data, size_t size, __u64 read_format, struct counts *counts);
int parse_record(const struct perf_event_header *header, const struct perf_event_attr *attr,
		 struct record *record);

/* The PERF_SAMPLE_IDENTIFIER field, which can be found without the attr. */
__u64 record_identifier(const struct perf_event_header *header);

#endif /* PERF_EVENTS_LIB_RECORD_H */
