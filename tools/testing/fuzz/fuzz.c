// SPDX-License-Identifier: GPL-2.0
/*
 * perf fuzz SEED SECONDS RECORDING...
 *
 * A coverage-guided fuzzer that run.sh builds into perf. It mutates recordings
 * in the pipe format, record by record, and reads each result in a session that
 * computes periods, pairs windows, fills the tables of -T and --totals-by and
 * flattens the groups.
 *
 * The input at hand is always in the file "input". Those that reached new code
 * are left in corpus/.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "fuzz.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/memswap.h"
#if __has_include("util/sample.h")
#include "util/sample.h"
#endif
#include "util/ratio.h"
#include "util/sample-flatten.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/tool.h"
#include "util/totals.h"
#include "util/totals-display.h"
#include "util/totals-table.h"
#include "util/window.h"
#include "util/window-stream.h"

#define MAX_RECORDS	64
#define MAX_WORDS	48
#define MAX_SAMPLES	16	/* taken from one recording */
#define MAX_SKIP	400
#define PIPE_MAGIC	0x32454c4946524550ULL

struct record {
	struct perf_event_header header;
	union {
		u64 words[MAX_WORDS];
		struct perf_event_attr attr;
	};
};

struct input {
	/* The first nr_attrs records are the attrs. */
	int nr, nr_attrs;
	struct record records[MAX_RECORDS];
};

/* The records that the series reads. perf's other parsers are not under test. */
static const u32 types[] = {
	PERF_RECORD_SAMPLE, PERF_RECORD_READ, PERF_RECORD_FORK, PERF_RECORD_EXIT,
	PERF_RECORD_COMM, PERF_RECORD_LOST_SAMPLES, PERF_RECORD_ID_INDEX,
	PERF_RECORD_FINISHED_ROUND, PERF_RECORD_THROTTLE, PERF_RECORD_LOST,
};

static struct input corpus[MAX_CORPUS];
static int corpus_size;

static struct perf_session *session;
static struct totals totals;
static struct window_streams windows;
static u64 nr_periods, nr_windows;
static FILE *sink;

static bool edges[1 << 16];
int nr_edges;

/* The compiler calls this in each basic block of the code under test. */
void __attribute__((no_sanitize("address", "undefined"))) __sanitizer_cov_trace_pc(void)
{
	void *pc = __builtin_return_address(0);
	u16 here = ((long)pc - (long)edges) * 2654435761U >> 16;
	static u16 prev;

	nr_edges += !edges[here ^ prev];
	edges[here ^ prev] = true;
	prev = here >> 1;
}

/* Parse a flattened record as a reader of the new file would. */
static void parse_flat(struct evsel *member, union perf_event *event, struct perf_sample *sample)
{
	struct evsel flat = *member;

	flatten_attr(&flat.core.attr);
	flat.sample_size = __evsel__sample_size(flat.core.attr.sample_type);
	flat.needs_swap = false;
	if (evsel__parse_sample(&flat, event, sample))
		errx(1, "a flattened record does not parse");
}

static void free_sample(struct perf_sample *sample __maybe_unused)
{
#ifdef HAVE_SAMPLE_EXIT
	perf_sample__exit(sample);
#endif
}

static void pair_windows(struct evsel *sampler, struct perf_sample *sample)
{
	struct window_stream *stream = window_streams__advance(&windows, sampler, sample);

	nr_windows += stream && stream->ended;
}

static int flatten(union perf_event *out, struct evsel *member,
		   union perf_event *event __maybe_unused, struct perf_sample *sample)
{
	/* That of 6.12 also wants the event that took the sample. */
#if defined(HAVE_TOOL_INIT) && !defined(HAVE_SAMPLE_EVSEL)
	return flatten_sample(out, evlist__event2evsel(member->evlist, event), member, sample);
#else
	return flatten_sample(out, member, sample);
#endif
}

static void check_sample(struct evsel *evsel, union perf_event *event, struct perf_sample *sample)
{
	static u64 buf[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	struct perf_sample flat;

	if (evsel__window(evsel) && sample->read.deltas)
		pair_windows(evsel, sample);

	if (sample->read.deltas) {
		nr_periods++;
		if ((s64)sample->period <= 0)
			errx(1, "a period is %" PRIu64, sample->period);
	}

	if (flatten_changes_samples(&evsel->core.attr) &&
	    !flatten((void *)buf, evsel, event, sample)) {
		parse_flat(evsel, (void *)buf, &flat);
		if (flat.period != sample->period)
			errx(1, "flattening changed a period");
		free_sample(&flat);
	}
}

static void check_read(struct evsel *evsel, struct perf_sample *sample)
{
	static u64 buf[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	u64 format = evsel->core.attr.read_format;

	for (u64 i = 0; i < sample_read__nr(&sample->read, format); i++) {
		struct sample_read_value v = {};
		struct perf_sample flat;
		struct evsel *member;

		memcpy(&v, sample_read__value(&sample->read, format, i),
		       sample_read_value_size(format));
		member = evlist__id2evsel_strict(session->evlist, v.id) ?: evsel;

		flatten_read((void *)buf, member, sample, &v);
		parse_flat(member, (void *)buf, &flat);
		if (flat.read.one.value != v.value)
			errx(1, "flattening changed a count");
		free_sample(&flat);
	}
}

/* A newer perf has the evsel in the sample, and an older one passes it beside. */
#ifdef HAVE_SAMPLE_EVSEL
static int on_record(const struct perf_tool *tool __maybe_unused, union perf_event *event,
		     struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	if (!sample->evsel)
		return 0;

	if (event->header.type == PERF_RECORD_READ) {
		check_read(sample->evsel, sample);
		return totals__process_read(&totals, sample->evsel, event, sample);
	}
	check_sample(sample->evsel, event, sample);
	return totals__process_sample(&totals, sample->evsel, sample);
}
#else
static int on_record(const struct perf_tool *tool __maybe_unused, union perf_event *event,
		     struct perf_sample *sample, struct evsel *evsel,
		     struct machine *machine __maybe_unused)
{
	if (!evsel)
		return 0;

	if (event->header.type == PERF_RECORD_READ) {
		check_read(evsel, sample);
		return totals__process_read(&totals, evsel, event, sample);
	}
	check_sample(evsel, event, sample);
	return totals__process_sample(&totals, evsel, sample);
}
#endif

static int on_task(const struct perf_tool *tool __maybe_unused, union perf_event *event,
		   struct perf_sample *sample __maybe_unused,
		   struct machine *machine __maybe_unused)
{
	return totals__process_event(&totals, event);
}

static void print_totals(void)
{
	struct ratios none = {};
	struct totals_table_opts opts = {
		.by = TOTALS_BY_COMM + random() % 3,
		.min_percent = random() % 2 * 20,
		.ratios = &none,
		.sep = random() % 2 ? "," : NULL,
	};

	if (totals__finish(&totals))
		return;

#ifdef HAVE_TOTALS_TREE
	if (random() % 3 == 0)
		opts.by = TOTALS_BY_TREE;
	opts.sort = random() % 2 ? "sampled,tasks,comm" : NULL;
	opts.fold_names = (opts.by == TOTALS_BY_COMM || opts.by == TOTALS_BY_TID) && random() % 2;
	opts.human = random() % 2;
	opts.json = random() % 3 == 0;
#endif

	if (random() % 2)
		totals_table__fprintf(&totals, &opts, sink);
	else
		totals__fprintf(&totals, random() % 2, sink);
}

/* Only on stdin does perf buffer its reads. The session closes it. */
void open_input(struct perf_data *data)
{
	*data = (struct perf_data) { .path = "-", .mode = PERF_DATA_MODE_READ };
#ifdef HAVE_SAMPLE_EVSEL
	data->file.use_stdio = true;
#else
	data->use_stdio = true;
#endif
	close(STDIN_FILENO);
	if (open("input", O_RDONLY) != STDIN_FILENO)
		err(1, "input");
}

static void read_input(void)
{
	struct perf_tool tool = { .ordered_events = random() % 4 };
	struct perf_data data;

	open_input(&data);
#ifdef HAVE_TOOL_INIT
	perf_tool__init(&tool, tool.ordered_events);
#endif
	tool.attr = perf_event__process_attr;
	tool.sample = (event_sample)on_record;
	tool.read = (event_sample)on_record;
	tool.fork = (event_op)on_task;
	tool.exit = (event_op)on_task;
	tool.comm = (event_op)on_task;
	tool.mmap = (event_op)on_task;
	tool.mmap2 = (event_op)on_task;
	tool.throttle = (event_op)on_task;
	tool.no_warn = true;

	session = perf_session__new(&data, &tool);
	if (IS_ERR(session))
		errx(1, "cannot start a session");

	totals__init(&totals, session);
	window_streams__init(&windows);

	alarm(HANG_SECONDS);
	perf_session__process_events(session);
	print_totals();
	window_streams__exit(&windows);
	totals__exit(&totals);
	perf_session__delete(session);
}

static int nr_words(const struct record *rec)
{
	return (rec->header.size - sizeof(rec->header)) / sizeof(u64);
}

/* Returns false for a record that the series has no code to swap. */
static bool swap_record(struct record *rec)
{
	size_t skip = 0;

	if (rec->header.type == PERF_RECORD_HEADER_ATTR) {
		skip = rec->attr.size / sizeof(u64);
		perf_event__attr_swap(&rec->attr);
	} else if (rec->header.type != PERF_RECORD_READ) {
		return false;
	}

	mem_bswap_64(rec->words + skip, (nr_words(rec) - skip) * sizeof(u64));
	perf_event_header__bswap(&rec->header);
	return true;
}

/* If @foreign, in the other byte order. */
static void save(const struct input *in, const char *path, bool foreign)
{
	static u64 buf[2 + sizeof(*in) / sizeof(u64)];
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
	ssize_t size = 2 * sizeof(u64);

	buf[0] = PIPE_MAGIC;
	buf[1] = size;
	if (foreign)
		mem_bswap_64(buf, size);

	for (int i = 0; i < in->nr; i++) {
		struct record *rec = (void *)buf + size;

		memcpy(rec, &in->records[i], in->records[i].header.size);
		if (!foreign || swap_record(rec))
			size += in->records[i].header.size;
	}

	if (fd < 0 || write(fd, buf, size) != size || close(fd))
		err(1, "%s", path);
}

/* Leaves out the first @skip samples. */
static void load(struct input *in, const char *path, int skip)
{
	struct perf_event_header header;
	FILE *f = fopen(path, "r");
	int samples = 0, run = 0;

	if (!f || fseek(f, 2 * sizeof(u64), SEEK_SET))
		err(1, "%s", path);

	while (in->nr < MAX_RECORDS && fread(&header, sizeof(header), 1, f)) {
		struct record *rec = &in->records[in->nr];
		bool wanted = header.type == PERF_RECORD_HEADER_ATTR;
		size_t size = header.size - sizeof(header);

		in->nr_attrs += wanted;
		for (size_t i = 0; i < ARRAY_SIZE(types); i++)
			wanted |= header.type == types[i];

		/* Take a few runs of samples. A window needs two in a row. */
		if (header.type == PERF_RECORD_SAMPLE && skip) {
			skip--;
			wanted = false;
		} else if (header.type == PERF_RECORD_SAMPLE) {
			if (!run && random() % 4 == 0)
				run = 4;
			wanted = run && run-- && samples++ < MAX_SAMPLES;
		}

		if (!wanted) {
			fseek(f, size, SEEK_CUR);
			continue;
		}

		rec->header = header;
		if (size > sizeof(rec->words) || fread(rec->words, 1, size, f) != size)
			errx(1, "%s: a record is too long, or cut short", path);
		in->nr++;
	}
	fclose(f);
}

static void mutate_attr(struct perf_event_attr *attr)
{
	switch (random() % 8) {
	case 0:
		attr->sample_type ^= 1ULL << random() % __builtin_ctzll(PERF_SAMPLE_PHYS_ADDR);
		break;
	case 1:
		attr->read_format ^= 1ULL << random() % __builtin_ctzll(PERF_FORMAT_MAX);
		break;
	case 2:
		attr->sample_period = attr->sample_period ? 0 : 1ULL << random() % 64;
		break;
	case 3:
		attr->branch_sample_type ^= PERF_SAMPLE_BRANCH_HW_INDEX;
		break;
	case 4:
		attr->inherit ^= 1;
		break;
	case 5:
		attr->write_backward ^= 1;
		break;
	case 6:
		attr->freq ^= 1;
		break;
	default:
		attr->sample_id_all ^= 1;
	}
}

static void mutate_word(u64 *word, u64 other)
{
	static const u64 limits[] = { 0, 1ULL << 16, 1ULL << 32, 1ULL << 61, 1ULL << 63 };

	switch (random() % 5) {
	case 0:
		*word = limits[random() % ARRAY_SIZE(limits)] + random() % 5 - 2;
		break;
	case 1:
		*word ^= 1ULL << random() % 64;
		break;
	case 2:
		*word += (u64)(random() % 9 - 4) << (random() % 2 * 32);
		break;
	default:
		*word = other;
	}
}

static struct record *any_record(struct input *in)
{
	return &in->records[in->nr_attrs + random() % (in->nr - in->nr_attrs)];
}

static void mutate(struct input *in)
{
	struct record *rec = any_record(in), *other = any_record(in), tmp;
	struct record *attr = &in->records[random() % in->nr_attrs];
	int at = random() % (nr_words(rec) + 1) % MAX_WORDS;

	switch (random() % 12) {
	case 0:
		mutate_attr(&attr->attr);
		break;
	case 1: /* The last id of an event */
		mutate_word(&attr->words[nr_words(attr) - 1], rec->words[at]);
		break;
	case 2:
		if (in->nr > in->nr_attrs + 1)
			*rec = in->records[--in->nr];
		break;
	case 3:
		if (in->nr < MAX_RECORDS)
			in->records[in->nr++] = *rec;
		break;
	case 4:
		tmp = *rec;
		*rec = *other;
		*other = tmp;
		break;
	case 5:
		rec->header.type = types[random() % ARRAY_SIZE(types)];
		rec->header.misc ^= random() % 2 * PERF_RECORD_MISC_COMM_EXEC;
		break;
	case 6: /* Remove a word */
		if (at < nr_words(rec)) {
			memmove(&rec->words[at], &rec->words[at + 1],
				(MAX_WORDS - at - 1) * sizeof(u64));
			rec->header.size -= sizeof(u64);
		}
		break;
	case 7:
		rec->header.size = sizeof(rec->header) + random() % MAX_WORDS * sizeof(u64);
		break;
	default:
		mutate_word(&rec->words[at], other->words[random() % 2 ? at : random() % 16]);
	}
}

static void try_input(const struct input *in, bool foreign)
{
	int before = nr_edges;
	char path[32];

	save(in, "input", foreign);
	read_input();
	if (nr_edges == before || corpus_size == MAX_CORPUS)
		return;

	snprintf(path, sizeof(path), "corpus/%d", corpus_size);
	save(in, path, foreign);
	corpus[corpus_size++] = *in;
}

int cmd_fuzz(int argc, const char **argv)
{
	static struct input in;
	u64 runs = 0;
	time_t end;

	if (argc < 4)
		errx(2, "usage: perf fuzz SEED SECONDS RECORDING...");

	srandom(atol(argv[1]));
	sink = fopen("/dev/null", "w");
	verbose = -1;

	/* On a busy host, late timers spoil many windows. Look further until one is whole. */
	for (int skip = 0; !nr_periods || !nr_windows; skip += 4) {
		if (skip > MAX_SKIP)
			errx(1, "the recordings have no %s", nr_periods ? "windows" : "reads");

		for (int i = 3; i < argc; i++) {
			memset(&in, 0, sizeof(in));
			load(&in, argv[i], skip);
			try_input(&in, false);
		}
	}
	end = time(NULL) + atol(argv[2]);

	for (; time(NULL) < end; runs++) {
		in = corpus[random() % corpus_size];
		for (int n = 1 << random() % 4; n; n--)
			mutate(&in);
		try_input(&in, random() % 16 == 0);
	}

	printf("# %" PRIu64 " inputs, %" PRIu64 " periods, %" PRIu64 " windows, %d edges",
	       runs, nr_periods, nr_windows, nr_edges);
	printf(", %d inputs kept\n", corpus_size);
	return 0;
}
