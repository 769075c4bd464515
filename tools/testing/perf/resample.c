// SPDX-License-Identifier: GPL-2.0
/*
 * resample PID IN OUT stored|plain [ARCH CPUID]: copy a recording with its events, groups
 * and header, but with the samples of a program with known counts. Each line of stdin is
 *
 *   FUNCTION COUNT...
 *
 * with a letter, and a count for each event but a dummy. The functions take turns, and
 * count that much in each turn. Their symbols, fn_a to fn_z, go to /tmp/perf-PID.map.
 *
 * Only the right source has the right numbers: in a group with windows those, and else
 * each event's own samples. What is read over a whole period is that of other code.
 *
 * With "plain", the notes that perf record -M has left are dropped. ARCH and CPUID
 * replace those of the header.
 */
#define _GNU_SOURCE
#include <elf.h>
#include <err.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "output.h"

#define MAX_EVENTS		32
#define NR_FUNCTIONS		26
#define NR_TURNS		200
#define TEXT			0x100000
#define FUNCTION_SIZE		0x100
#define WINDOW_TAG		0x57494e44
#define RECORD_HEADER_ATTR	64	/* The first type that is perf's own. */
#define RECORD_FINISHED_INIT	82

enum feature {
	HEADER_ARCH		= 6,
	HEADER_CPUID		= 9,
	HEADER_GROUP_DESC	= 17,
	HEADER_E_MACHINE	= 33,
};

struct section {
	uint64_t offset, size;
};

static struct {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, unused;
	uint64_t features;
} *header;

static struct event {
	struct perf_event_attr *attr;
	uint64_t id, count;
	/* Its group is from the first up to the second. */
	struct event *leader, *end;
} events[MAX_EVENTS];

static char *file;
static size_t file_size;
static uint64_t pid, now;
static int nr_events;

static void load(const char *path)
{
	FILE *in = fopen(path, "r");
	struct stat st;

	if (!in || fstat(fileno(in), &st))
		err(1, "%s", path);

	file_size = st.st_size;
	file = malloc(file_size);
	if (!file || fread(file, file_size, 1, in) != 1)
		err(1, "%s", path);
	header = (void *)file;
	fclose(in);
}

static struct section *feature_table(void)
{
	return (void *)(file + header->data.offset + header->data.size);
}

static uint32_t *feature(enum feature bit)
{
	int idx = __builtin_popcountll(header->features & ((1ULL << bit) - 1));

	if (!(header->features >> bit & 1))
		errx(1, "the header lacks section %d", bit);
	return (void *)(file + feature_table()[idx].offset);
}

static void find_events(void)
{
	uint32_t *desc = feature(HEADER_GROUP_DESC);

	nr_events = header->attrs.size / header->attr_size;
	if (nr_events > MAX_EVENTS)
		errx(1, "too many events");

	for (int i = 0; i < nr_events; i++) {
		char *attr = file + header->attrs.offset + i * header->attr_size;
		struct section *ids = (struct section *)(attr + header->attr_size) - 1;

		events[i].attr = (void *)attr;
		events[i].id = *(uint64_t *)(file + ids->offset);
		events[i].leader = &events[i];
		events[i].end = &events[i + 1];
	}

	/* Each is the size of a name, the name, the leader and the number of members. */
	for (uint32_t nr = *desc++; nr--; desc += 2) {
		desc += 1 + *desc / sizeof(*desc);
		for (uint32_t i = desc[0]; i < desc[0] + desc[1]; i++) {
			events[i].leader = &events[desc[0]];
			events[i].end = &events[desc[0] + desc[1]];
		}
	}
}

static void set_string(enum feature bit, const char *text)
{
	uint32_t *size = feature(bit);

	strncpy((char *)(size + 1), text, *size - 1);
}

static void add_if(bool wanted, uint64_t word)
{
	if (wanted)
		add(word);
}

/* What perf record itself has written before the command began. */
static void put_preamble(bool plain)
{
	struct perf_event_header *head;

	for (uint64_t at = 0; at < header->data.size; at += head->size) {
		head = (void *)(file + header->data.offset + at);
		if (head->type >= RECORD_HEADER_ATTR &&
		    !(plain && memmem(head, head->size, "ratios.", 7)))
			put(head, head->size);
		if (head->type == RECORD_FINISHED_INIT)
			break;
	}
}

/* The fields that a sample has in common with other records. */
static void add_origin(struct event *event)
{
	uint64_t type = event->attr->sample_type;

	add_if(type & PERF_SAMPLE_TID, pid | pid << 32);
	add_if(type & PERF_SAMPLE_TIME, ++now);
	add_if(type & PERF_SAMPLE_ID, event->id);
	add_if(type & PERF_SAMPLE_STREAM_ID, event->id);
	add_if(type & PERF_SAMPLE_CPU, 0);
}

static void put_functions(void)
{
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%lu.map", pid);
	map = fopen(path, "w");
	if (!map)
		err(1, "%s", path);
	for (int i = 0; i < NR_FUNCTIONS; i++)
		fprintf(map, "%x %x fn_%c\n", TEXT + i * FUNCTION_SIZE, FUNCTION_SIZE, 'a' + i);
	fclose(map);

	add(pid | pid << 32);
	add(TEXT);
	add(NR_FUNCTIONS * FUNCTION_SIZE);
	add(0);
	strncpy((char *)&words[nr_words++], "//anon", sizeof(words[0]));
	add_origin(events);
	add_if(events->attr->sample_type & PERF_SAMPLE_IDENTIFIER, events->id);
	put_record(PERF_RECORD_MMAP);
}

static void add_read(struct event *event)
{
	uint64_t format = event->attr->read_format;
	bool group = format & PERF_FORMAT_GROUP;
	struct event *pos = group ? event->leader : event, *end = group ? event->end : event + 1;

	add(group ? end - pos : event->count);
	add_if(format & PERF_FORMAT_TOTAL_TIME_ENABLED, now);
	add_if(format & PERF_FORMAT_TOTAL_TIME_RUNNING, now);
	for (; pos < end; pos++) {
		add_if(group, pos->count);
		add_if(format & PERF_FORMAT_ID, pos->id);
		add_if(format & PERF_FORMAT_LOST, 0);
	}
}

static void put_sample(struct event *event, int function, uint64_t period)
{
	uint64_t type = event->attr->sample_type;

	if (!(type & PERF_SAMPLE_PERIOD))
		errx(1, "event %td has samples without a period", event - events);

	add_if(type & PERF_SAMPLE_IDENTIFIER, event->id);
	add(TEXT + function * FUNCTION_SIZE + 1 + now % 16);
	add_origin(event);
	add(period);
	if (type & PERF_SAMPLE_READ)
		add_read(event);
	put_record(PERF_RECORD_SAMPLE);
}

static void put_window(struct event *sampler, int function, const uint64_t *counts)
{
	uint64_t window = (uint32_t)sampler->attr->sig_data, rest = 20 * window;

	for (struct event *pos = sampler->leader; pos < sampler->end; pos++)
		pos->count += rest;
	put_sample(sampler, function, rest);

	for (struct event *pos = sampler->leader; pos < sampler->end; pos++)
		pos->count += counts[pos - events];
	put_sample(sampler, function, window);
}

/* A group's reader comes first, and so reads what the others counted in the previous function. */
static void put_turn(int function, const uint64_t *counts)
{
	for (int i = 0; i < nr_events; i++) {
		struct event *event = &events[i];

		if (counts[i] && event->attr->sig_data >> 32 == WINDOW_TAG) {
			put_window(event, function, counts);
			continue;
		}

		event->count += counts[i];
		if (counts[i] && event->attr->sample_period)
			put_sample(event, function, counts[i]);
	}
}

static bool is_dummy(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

static void put_program(void)
{
	static uint64_t counts[NR_FUNCTIONS][MAX_EVENTS];
	char name[2];

	while (scanf(" %1[a-z]", name) == 1) {
		for (int i = 0; i < nr_events; i++) {
			if (!is_dummy(events[i].attr) && scanf("%lu", &counts[*name - 'a'][i]) != 1)
				errx(1, "%s lacks a count for event %d", name, i);
		}
	}

	for (int i = 0; i < NR_TURNS * NR_FUNCTIONS; i++)
		put_turn(i % NR_FUNCTIONS, counts[i % NR_FUNCTIONS]);
}

/* They follow the data, and so have moved. */
static void put_features(void)
{
	struct section *table = feature_table();
	uint64_t old = (char *)table - file, new = ftell(out);

	for (int i = 0; i < __builtin_popcountll(header->features); i++)
		table[i].offset += new - old;
	put(table, file_size - old);
	header->data.size = new - header->data.offset;
}

int main(int argc, char **argv)
{
	if (argc != 5 && argc != 7)
		errx(2, "usage: resample PID IN OUT stored|plain [x86_64|aarch64 CPUID]");

	pid = atoi(argv[1]);
	load(argv[2]);
	find_events();
	if (argc == 7) {
		set_string(HEADER_ARCH, argv[5]);
		set_string(HEADER_CPUID, argv[6]);
		*feature(HEADER_E_MACHINE) = strcmp(argv[5], "aarch64") ? EM_X86_64 : EM_AARCH64;
	}

	out = fopen(argv[3], "w");
	if (!out)
		err(1, "%s", argv[3]);

	put(file, header->data.offset);
	put_preamble(!strcmp(argv[4], "plain"));
	put_functions();
	put_program();
	put_features();

	rewind(out);
	put(header, sizeof(*header));
	if (fclose(out))
		err(1, "%s", argv[3]);
	return 0;
}
