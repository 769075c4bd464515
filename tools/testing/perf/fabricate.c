// SPDX-License-Identifier: GPL-2.0
/*
 * fabricate PID WINDOW MODE FILE: write a recording of the group
 * {cycles,instructions,cache-misses}:Su that holds exactly what stdin says. MODE is
 * "thread" or "cpu"; or "precise" or "skid", in which the members sample too.
 *
 *   sample THREAD STACK PERIOD CYCLES INSTRUCTIONS MISSES
 *   unseen ...		the same, but the record is not in the file
 *   own THREAD STACK PERIOD EVENT	a sample of event 0, 1 or 2, for that period
 *   entry ...		the same, at the function's first instruction
 *   name THREAD COMM
 *   file FUNCTION PATH	its addresses are of that file, and have no symbol
 *   lost | throttle | unthrottle
 *   resumed		this is a later file of --switch-output
 *
 * Threads are numbered from 0. A stack is a letter for each function, the caller
 * first; their symbols, fn_a to fn_z, go to /tmp/perf-PID.map.
 * The counts are deltas.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

#define NR_EVENTS		3
#define NR_THREADS		8
#define TEXT			0x100000
#define FUNCTION_SIZE		0x100
#define HEADER_NRCPUS		7
#define HEADER_GROUP_DESC	17
#define WINDOW_TAG		0x57494e44ULL

struct section {
	uint64_t offset, size;
};

static struct {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, unused;
	uint64_t features[4];
} header = {
	.magic		= "PERFILE2",
	.size		= sizeof(header),
	.features	= { 1 << HEADER_NRCPUS | 1 << HEADER_GROUP_DESC },
};

static const uint64_t ids[NR_EVENTS] = { 1, 2, 3 };
static uint64_t pid, now;
static uint64_t counts[NR_THREADS][NR_EVENTS];
static bool per_cpu, precise, members_sample;

static void add_thread(int thread)
{
	add(pid | (pid + thread) << 32);
}

static void add_name(const char *name)
{
	strncpy((char *)&words[nr_words], name, 2 * sizeof(words[0]));
	nr_words += 2;
}

static void add_id_of(int thread, int event)
{
	add_thread(thread);
	add(++now);
	add(ids[event]);
	if (per_cpu)
		add(0);
}

static void add_sample_id(int thread)
{
	add_id_of(thread, 0);
}

static void put_attrs(uint64_t window)
{
	static const int configs[NR_EVENTS] = {
		PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_MISSES,
	};

	put(ids, sizeof(ids));
	header.attrs.offset = ftell(out);

	for (int i = 0; i < NR_EVENTS; i++) {
		struct section id = { sizeof(header) + i * sizeof(ids[0]), sizeof(ids[0]) };
		struct perf_event_attr attr = {
			.size		= PERF_ATTR_SIZE_VER7,
			.config		= configs[i],
			.sample_period	= i && !members_sample ? 0 : 10000,
			.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					  PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ |
					  PERF_SAMPLE_CALLCHAIN | (per_cpu ? PERF_SAMPLE_CPU : 0),
			.read_format	= PERF_FORMAT_ID |
					  (i && members_sample ? 0 : PERF_FORMAT_GROUP),
			.precise_ip	= precise,
			.inherit	= !per_cpu,
			.exclude_kernel	= 1,
			.exclude_hv	= 1,
			.sample_id_all	= 1,
			.sig_data	= window && !i ? WINDOW_TAG << 32 | window : 0,
		};

		put(&attr, attr.size);
		put(&id, sizeof(id));
	}

	header.attr_size = PERF_ATTR_SIZE_VER7 + sizeof(struct section);
	header.attrs.size = NR_EVENTS * header.attr_size;
}

static void put_features(void)
{
	struct {
		uint32_t nr_groups, name_size;
		char name[16];
		uint32_t leader, nr_members;
	} group = { 1, sizeof(group.name), "{anon_group}", 0, NR_EVENTS };
	uint32_t nr_cpus[] = { 1, 1 };
	uint64_t offset = ftell(out) + 2 * sizeof(struct section);
	struct section features[] = {
		{ offset, sizeof(nr_cpus) },
		{ offset + sizeof(nr_cpus), sizeof(group) },
	};

	put(features, sizeof(features));
	put(nr_cpus, sizeof(nr_cpus));
	put(&group, sizeof(group));
}

static uint64_t address(char function)
{
	return TEXT + (function - 'a') * FUNCTION_SIZE;
}

static void put_mapping(char first, int nr_functions, const char *name)
{
	add_thread(0);
	add(address(first));
	add(nr_functions * FUNCTION_SIZE);
	add(address(first) - TEXT);
	add_name(name);
	add_sample_id(0);
	put_record(PERF_RECORD_MMAP);
}

static void put_functions(void)
{
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%lu.map", pid);
	map = fopen(path, "w");
	if (!map)
		err(1, "%s", path);
	for (char c = 'a'; c <= 'z'; c++)
		fprintf(map, "%lx %x fn_%c\n", address(c), FUNCTION_SIZE, c);
	fclose(map);

	put_mapping('a', 26, "//anon");
}

static void put_sample(int thread, const char *stack, uint64_t period, int event, bool at_entry)
{
	uint64_t *count = counts[per_cpu ? 0 : thread];
	int depth = strlen(stack);

	/* Move about in the function, as a real program does. */
	add(address(stack[depth - 1]) + (at_entry ? 0 : 1 + now % 16));
	add_id_of(thread, event);
	add(period);

	if (!event)
		add(NR_EVENTS);
	for (int i = event; i < (event ? event + 1 : NR_EVENTS); i++) {
		add(count[i]);
		add(ids[i]);
	}

	add(depth + 1);
	add(PERF_CONTEXT_USER);
	add(words[0]);
	while (--depth)
		add(address(stack[depth - 1]) + 32);
	put_record(PERF_RECORD_SAMPLE);
}

static void put_read(const char *line, bool seen)
{
	uint64_t period, deltas[NR_EVENTS];
	unsigned int thread;
	char stack[32];

	if (sscanf(line, "%*s %u %31[a-z] %lu %lu %lu %lu", &thread, stack, &period,
		   &deltas[0], &deltas[1], &deltas[2]) != 6 || thread >= NR_THREADS)
		errx(1, "bad sample: %s", line);

	for (int i = 0; i < NR_EVENTS; i++)
		counts[per_cpu ? 0 : thread][i] += deltas[i];
	if (seen)
		put_sample(thread, stack, period, 0, false);
}

static void put_own(const char *line, bool at_entry)
{
	unsigned int thread, event;
	uint64_t period;
	char stack[32];

	if (sscanf(line, "%*s %u %31[a-z] %lu %u", &thread, stack, &period, &event) != 4 ||
	    thread >= NR_THREADS || event >= NR_EVENTS)
		errx(1, "bad sample: %s", line);

	counts[thread][event] += period;
	put_sample(thread, stack, period, event, at_entry);
}

static void put_line(const char *line)
{
	char name[16], function;
	int thread;

	if (!strncmp(line, "sample ", 7) || !strncmp(line, "unseen ", 7)) {
		put_read(line, *line == 's');
	} else if (!strncmp(line, "own ", 4) || !strncmp(line, "entry ", 6)) {
		put_own(line, *line == 'e');
	} else if (sscanf(line, "name %d %15s", &thread, name) == 2) {
		add_thread(thread);
		add_name(name);
		add_sample_id(thread);
		put_record(PERF_RECORD_COMM);
	} else if (sscanf(line, "file %c %15s", &function, name) == 2) {
		put_mapping(function, 1, name);
	} else if (!strcmp(line, "lost\n")) {
		add(ids[0]);
		add(1);
		add_sample_id(0);
		put_record(PERF_RECORD_LOST);
	} else if (!strcmp(line, "resumed\n")) {
		add(0);
		add_sample_id(0);
		put_record(PERF_RECORD_LOST_SAMPLES);
	} else if (!strcmp(line, "throttle\n") || !strcmp(line, "unthrottle\n")) {
		add(now);
		add(ids[0]);
		add(ids[0]);
		add_sample_id(0);
		put_record(*line == 't' ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE);
	} else {
		errx(1, "bad line: %s", line);
	}
}

int main(int argc, char **argv)
{
	char line[256];

	if (argc != 5)
		errx(2, "usage: fabricate PID WINDOW thread|cpu|precise|skid FILE");

	pid = atoi(argv[1]);
	per_cpu = !strcmp(argv[3], "cpu");
	precise = !strcmp(argv[3], "precise");
	members_sample = precise || !strcmp(argv[3], "skid");
	out = fopen(argv[4], "w");
	if (!out)
		err(1, "%s", argv[4]);

	put(&header, sizeof(header));
	put_attrs(atoi(argv[2]));

	header.data.offset = ftell(out);
	put_functions();
	while (fgets(line, sizeof(line), stdin))
		put_line(line);
	header.data.size = ftell(out) - header.data.offset;
	put_features();

	rewind(out);
	put(&header, sizeof(header));
	if (fclose(out))
		err(1, "%s", argv[4]);
	return 0;
}
