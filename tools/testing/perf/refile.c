// SPDX-License-Identifier: GPL-2.0
/*
 * Edit a recording in perf's pipe format, from stdin to stdout, into one that
 * perf record does not write on demand. All events must have one sample_type.
 * The edits of counts want a group in PERF_SAMPLE_READ as its last field.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECORD_HEADER_ATTR	64	/* The first type that is perf's own. */
#define RECORD_HEADER_FEATURE	80
#define PIPE_HEADER_SIZE	16
#define NEWER_ATTR_SIZE		160
#define CONTEXT_USER_DEFERRED	-640

#define BEFORE_STREAM_ID	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
				 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID)
#define BEFORE_READ		(BEFORE_STREAM_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
				 PERF_SAMPLE_PERIOD)
#define TIMES			(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

static struct {
	struct perf_event_header header;
	union {
		uint64_t words[UINT16_MAX / sizeof(uint64_t)];
		struct perf_event_attr attr;
	};
} rec;

static struct perf_event_attr attr;

static int fields(uint64_t mask)
{
	return __builtin_popcountll(attr.sample_type & mask);
}

static int nr_words(void)
{
	return (rec.header.size - sizeof(rec.header)) / sizeof(uint64_t);
}

static void remove_words(int at, int nr)
{
	memmove(&rec.words[at], &rec.words[at + nr], (nr_words() - at - nr) * sizeof(uint64_t));
	rec.header.size -= nr * sizeof(uint64_t);
}

static bool no_stream_id(uint64_t arg)
{
	if (rec.header.type == RECORD_HEADER_ATTR)
		rec.attr.sample_type &= ~PERF_SAMPLE_STREAM_ID;
	else if (!fields(PERF_SAMPLE_STREAM_ID) && rec.header.type < RECORD_HEADER_ATTR)
		errx(1, "there is no stream id");
	else if (rec.header.type == PERF_RECORD_SAMPLE)
		remove_words(fields(BEFORE_STREAM_ID), 1);
	else if (rec.header.type < RECORD_HEADER_ATTR)
		remove_words(nr_words() - 1 - fields(PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER), 1);
	return true;
}

static bool no_forks(uint64_t arg)
{
	return rec.header.type != PERF_RECORD_FORK;
}

static bool no_totals(uint64_t arg)
{
	return rec.header.type != PERF_RECORD_READ || rec.words[0] != UINT64_MAX;
}

/* Drop the last member from the samples of one thread. */
static bool short_group(uint64_t tid)
{
	int size = 1 + __builtin_popcountll(attr.read_format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	uint32_t task[2];

	memcpy(task, &rec.words[fields(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)], sizeof(task));

	if (rec.header.type == PERF_RECORD_SAMPLE && task[1] == tid) {
		rec.words[fields(BEFORE_READ)]--;
		remove_words(nr_words() - size, size);
	}
	return true;
}

/* Overwrite the leader's count in every seventh sample. */
static bool set_count(uint64_t count)
{
	int at = fields(BEFORE_READ) + 1 + __builtin_popcountll(attr.read_format & TIMES);
	static int samples;

	if (rec.header.type == PERF_RECORD_SAMPLE && ++samples % 7 == 0)
		rec.words[at] = count;
	return true;
}

static bool set_sample_nr(uint64_t nr)
{
	if (rec.header.type == PERF_RECORD_SAMPLE)
		rec.words[fields(BEFORE_READ)] = nr;
	return true;
}

static bool set_read_nr(uint64_t nr)
{
	if (rec.header.type == PERF_RECORD_READ)
		rec.words[1] = nr;
	return true;
}

/* Make the attrs larger, and set one bit, counted from their start. */
static bool newer_attr(uint64_t bit)
{
	char *bytes = (char *)rec.words;
	int extra = NEWER_ATTR_SIZE - attr.size;

	if (rec.header.type != RECORD_HEADER_ATTR)
		return true;
	if (extra < 0 || bit >= NEWER_ATTR_SIZE * 8)
		errx(1, "the attr or the bit is too large");

	memmove(bytes + NEWER_ATTR_SIZE, bytes + attr.size,
		nr_words() * sizeof(uint64_t) - attr.size);
	memset(bytes + attr.size, 0, extra);
	rec.header.size += extra;
	rec.attr.size = NEWER_ATTR_SIZE;
	rec.words[bit / 64] |= 1ULL << bit % 64;
	return true;
}

/* As if each event had been opened on many more CPUs and threads. */
static bool more_ids(uint64_t nr)
{
	static uint64_t next = 1ULL << 32;

	for (; rec.header.type == RECORD_HEADER_ATTR && nr; nr--) {
		if (rec.header.size > UINT16_MAX - sizeof(uint64_t))
			errx(1, "too many ids");
		rec.words[nr_words()] = next++;
		rec.header.size += sizeof(uint64_t);
	}
	return true;
}

/* Give the feature with the host's name another number. */
static bool renumber_hostname(uint64_t feature)
{
	if (rec.header.type == RECORD_HEADER_FEATURE && rec.words[0] == 3)
		rec.words[0] = feature;
	return true;
}

/* An exit record is as large as a throttle record, and larger than a lost one. */
static bool retype_exits(uint64_t type)
{
	if (rec.header.type == PERF_RECORD_EXIT)
		rec.header.type = type;
	return true;
}

/* Keep only the header of each record of one type. */
static bool cut_records(uint64_t type)
{
	if (rec.header.type == type)
		rec.header.size = sizeof(rec.header);
	return true;
}

/* Readers then take the sample id of other records for padding. */
static bool no_sample_id(uint64_t arg)
{
	if (rec.header.type == RECORD_HEADER_ATTR)
		rec.attr.sample_id_all = 0;
	return true;
}

/* As if perf had enabled the events itself. */
static bool no_enable_on_exec(uint64_t arg)
{
	if (rec.header.type == RECORD_HEADER_ATTR)
		rec.attr.enable_on_exec = 0;
	return true;
}

/* Halve the running time of a group in the exit records of one thread. */
static bool half_running(uint64_t tid)
{
	uint32_t task[2];

	memcpy(task, rec.words, sizeof(task));
	if (rec.header.type == PERF_RECORD_READ && task[1] == tid)
		rec.words[3] /= 2;
	return true;
}

/* Make a lone pinned event one of the PMU's, which lost its counter halfway. */
static bool fail_pinned(uint64_t arg)
{
	static uint64_t first_id, last_id;

	if (rec.header.type == RECORD_HEADER_ATTR && rec.attr.pinned) {
		rec.attr.type = PERF_TYPE_RAW;
		first_id = rec.words[rec.attr.size / sizeof(uint64_t)];
		last_id = rec.words[nr_words() - 1];
	} else if (rec.header.type == PERF_RECORD_READ &&
		   rec.words[4] >= first_id && rec.words[4] <= last_id) {
		rec.words[2] /= 2;
		rec.words[3] /= 2;
	}
	return true;
}

/* Make the events the PMU's, and take a ten-thousandth off a group's running times. */
static bool wait_for_counter(uint64_t arg)
{
	if (rec.header.type == RECORD_HEADER_ATTR)
		rec.attr.type = PERF_TYPE_RAW;
	else if (rec.header.type == PERF_RECORD_READ)
		rec.words[3] -= rec.words[3] / 10000;
	return true;
}

/* End each callchain as if more were to come. */
static bool defer_callchains(uint64_t cookie)
{
	if (rec.header.type == PERF_RECORD_SAMPLE) {
		uint64_t *nr = &rec.words[fields(BEFORE_READ)], *end = nr + 1 + *nr;

		/* On arm64 the link register follows. */
		memmove(end + 2, end, (rec.words + nr_words() - end) * sizeof(*end));
		end[0] = CONTEXT_USER_DEFERRED;
		end[1] = cookie;
		*nr += 2;
		rec.header.size += 2 * sizeof(uint64_t);
	}
	return true;
}

/* An edit changes rec, and returns whether to keep it. */
static const struct edit {
	const char *name;
	bool (*apply)(uint64_t arg);
} edits[] = {
	{ "no-stream-id", no_stream_id },
	{ "no-forks", no_forks },
	{ "no-totals", no_totals },
	{ "short-group", short_group },
	{ "set-count", set_count },
	{ "set-sample-nr", set_sample_nr },
	{ "set-read-nr", set_read_nr },
	{ "newer-attr", newer_attr },
	{ "more-ids", more_ids },
	{ "renumber-hostname", renumber_hostname },
	{ "retype-exits", retype_exits },
	{ "cut-records", cut_records },
	{ "no-sample-id", no_sample_id },
	{ "no-enable-on-exec", no_enable_on_exec },
	{ "half-running", half_running },
	{ "fail-pinned", fail_pinned },
	{ "wait-for-counter", wait_for_counter },
	{ "defer-callchains", defer_callchains },
	{}
};

static void get(void *buf, size_t size)
{
	if (fread(buf, 1, size, stdin) != size)
		errx(1, "the input is cut short");
}

int main(int argc, char **argv)
{
	uint64_t arg = argc > 2 ? strtoull(argv[2], NULL, 0) : 0;
	const struct edit *edit = edits;

	while (argc > 1 && edit->name && strcmp(edit->name, argv[1]))
		edit++;
	if (argc < 2 || !edit->name)
		errx(2, "usage: refile EDIT [NUMBER] <in >out");

	get(&rec, PIPE_HEADER_SIZE);
	fwrite(&rec, 1, PIPE_HEADER_SIZE, stdout);

	while (fread(&rec.header, sizeof(rec.header), 1, stdin)) {
		if (rec.header.size < sizeof(rec.header))
			errx(1, "a record is smaller than its header");
		get(rec.words, rec.header.size - sizeof(rec.header));

		if (rec.header.type == RECORD_HEADER_ATTR)
			attr = rec.attr;
		if (edit->apply(arg))
			fwrite(&rec, 1, rec.header.size, stdout);
	}

	if (fflush(stdout) || ferror(stdout))
		err(1, "write");
	return 0;
}
