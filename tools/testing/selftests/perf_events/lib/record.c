// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <string.h>

#include "record.h"
#include "sys.h"

#define TRAILER_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
			 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

struct cursor {
	const char *pos;
	size_t left;
	bool bad;
};

static const void *take(struct cursor *c, __u64 size)
{
	const void *start = c->pos;

	if (size > c->left) {
		c->bad = true;
		return NULL;
	}
	c->pos += size;
	c->left -= size;
	return start;
}

static __u32 take_u32(struct cursor *c)
{
	const __u32 *field = take(c, sizeof(*field));

	return field ? *field : 0;
}

static __u64 take_u64(struct cursor *c)
{
	const __u64 *field = take(c, sizeof(*field));

	return field ? *field : 0;
}

static __u64 take_u64_if(struct cursor *c, bool present)
{
	return present ? take_u64(c) : 0;
}

static void take_times(struct cursor *c, __u64 format, struct counts *counts)
{
	counts->enabled = take_u64_if(c, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	counts->running = take_u64_if(c, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

static void take_counts(struct cursor *c, __u64 format, struct counts *counts)
{
	bool group = format & PERF_FORMAT_GROUP;
	struct member member;
	__u64 i;

	counts->nr = group ? take_u64(c) : 1;
	if (!counts->nr)
		c->bad = true;
	if (group)
		take_times(c, format, counts);

	for (i = 0; i < counts->nr && !c->bad; i++) {
		member.value = take_u64(c);
		if (!group)
			take_times(c, format, counts);
		member.id = take_u64_if(c, format & PERF_FORMAT_ID);
		member.lost = take_u64_if(c, format & PERF_FORMAT_LOST);
		if (i < MAX_MEMBERS)
			counts->member[i] = member;
	}
}

/* PERF_SAMPLE_ID and PERF_SAMPLE_IDENTIFIER hold the same value. */
static void take_id(struct cursor *c, bool present, struct record *r)
{
	__u64 id;

	if (!present)
		return;
	id = take_u64(c);
	if (r->id && r->id != id)
		c->bad = true;
	r->id = id;
}

/* The run of fields that samples and trailers share. */
static void take_origin(struct cursor *c, __u64 type, struct record *r)
{
	if (type & PERF_SAMPLE_TID) {
		r->pid = take_u32(c);
		r->tid = take_u32(c);
	}
	r->time = take_u64_if(c, type & PERF_SAMPLE_TIME);
	r->addr = take_u64_if(c, type & PERF_SAMPLE_ADDR);
	take_id(c, type & PERF_SAMPLE_ID, r);
	r->stream_id = take_u64_if(c, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU) {
		r->cpu = take_u32(c);
		if (take_u32(c))
			c->bad = true;
	}
}

static void take_callchain(struct cursor *c, struct record *r)
{
	__u64 i, ip;

	r->nr_ips = take_u64(c);
	for (i = 0; i < r->nr_ips && !c->bad; i++) {
		ip = take_u64(c);
		if (!r->first_ip && ip < (__u64)PERF_CONTEXT_MAX)
			r->first_ip = ip;
	}
}

static void take_raw(struct cursor *c, struct record *r)
{
	const void *data;

	r->raw_size = take_u32(c);
	data = take(c, r->raw_size);
	if (data)
		memcpy(r->raw, data, r->raw_size < sizeof(r->raw) ? r->raw_size : sizeof(r->raw));
}

static void take_sample(struct cursor *c, const struct perf_event_attr *attr, struct record *r)
{
	__u64 type = attr->sample_type;

	take_id(c, type & PERF_SAMPLE_IDENTIFIER, r);
	r->ip = take_u64_if(c, type & PERF_SAMPLE_IP);
	take_origin(c, type, r);
	r->period = take_u64_if(c, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		take_counts(c, attr->read_format, &r->counts);
	if (type & PERF_SAMPLE_CALLCHAIN)
		take_callchain(c, r);
	if (type & PERF_SAMPLE_RAW)
		take_raw(c, r);
}

/* A name, padded to 8 bytes, and then counts that have only values and ids. */
static void take_command(struct cursor *c, struct record *r)
{
	size_t len = strnlen(c->pos, c->left);
	const char *comm = take(c, len / 8 * 8 + 8);

	if (comm && len < sizeof(r->body.comm))
		memcpy(r->body.comm, comm, len);
	take_counts(c, PERF_FORMAT_GROUP | PERF_FORMAT_ID, &r->counts);
}

static void take_side_band(struct cursor *c, const struct perf_event_attr *attr, struct record *r)
{
	__u64 trailer = attr->sample_id_all ? attr->sample_type & TRAILER_FIELDS : 0;

	switch (r->header.type) {
	case PERF_RECORD_READ:
		r->body.pid = take_u32(c);
		r->body.tid = take_u32(c);
		take_counts(c, attr->read_format, &r->counts);
		break;
	case PERF_RECORD_COMM:
		r->body.pid = take_u32(c);
		r->body.tid = take_u32(c);
		take_command(c, r);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		take_u64(c);	/* time */
		r->body.id = take_u64(c);
		r->body.stream_id = take_u64(c);
		break;
	case PERF_RECORD_LOST:
		r->body.id = take_u64(c);
		r->body.lost = take_u64(c);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take(c, 4 * sizeof(__u32) + sizeof(__u64));
		break;
	case PERF_RECORD_SWITCH:
		break;
	default:
		c->bad = true;
	}
	take_origin(c, trailer, r);
	take_id(c, trailer & PERF_SAMPLE_IDENTIFIER, r);
}

size_t counts_size(__u64 read_format, __u64 nr)
{
	size_t times = __builtin_popcountll(read_format & FORMAT_TIMES);
	size_t member = 1 + !!(read_format & PERF_FORMAT_ID) + !!(read_format & PERF_FORMAT_LOST);

	if (read_format & PERF_FORMAT_GROUP)
		return (1 + times + nr * member) * sizeof(__u64);
	return (times + member) * sizeof(__u64);
}

int parse_counts(const void *data, size_t size, __u64 read_format, struct counts *counts)
{
	struct cursor c = { .pos = data, .left = size };

	memset(counts, 0, sizeof(*counts));
	take_counts(&c, read_format, counts);
	if (c.bad || c.left)
		return complain("%zu bytes do not fit read_format %#llx", size, read_format);
	return 0;
}

int parse_record(const struct perf_event_header *header, const struct perf_event_attr *attr,
		 struct record *record)
{
	struct cursor c = { .pos = (const char *)header, .left = header->size };

	memset(record, 0, sizeof(*record));
	record->header = *header;
	take(&c, sizeof(*header));

	if (header->type == PERF_RECORD_SAMPLE)
		take_sample(&c, attr, record);
	else
		take_side_band(&c, attr, record);

	if (c.bad || c.left)
		return complain("malformed record: type %u, size %u, nr %llu, attr %#llx/%#llx",
				header->type, header->size, record->counts.nr,
				attr->sample_type, attr->read_format);
	return 0;
}

__u64 record_identifier(const struct perf_event_header *header)
{
	const __u64 *words = (const __u64 *)header;

	return words[header->type == PERF_RECORD_SAMPLE ? 1 : header->size / sizeof(*words) - 1];
}
