// SPDX-License-Identifier: GPL-2.0
/*
 * perf formulas SEED SECONDS RECORDING...
 *
 * The fuzzer for the text of formulas. It mutates the notes that hold a file's metrics,
 * constants and ratios, and what is typed after --ratio and -M. Then it does what a
 * report does: it takes the notes, compiles them, adds the samples to a few rows, and
 * prints their values and intervals, and the totals.
 *
 * The input at hand is always in the file "input", and its option, if it has one, in
 * "input.option". Those that reached new code are left in formulas/.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <subcmd/parse-options.h>

#include "fuzz.h"
#include "util/addr_location.h"
#include "util/data.h"
#include "util/data-encoding.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/event-note.h"
#include "util/evlist.h"
#include "util/formula.h"
#include "util/header.h"
#include "util/hist-ratio-node.h"
#include "util/ratio-cell.h"
#include "util/ratio-stored.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/strbuf.h"
#include "util/tool.h"
#include "util/totals.h"
#include "util/totals-table.h"

#define MAX_TEXTS	16
#define MAX_LEN		65000	/* nearly all that a record holds */
#define MAX_SAMPLES	24	/* taken from one recording */
#define NR_ROWS		3
#define NOTE_OFFSET	offsetof(struct perf_record_event_update, name)

enum text_kind {
	METRIC, CONSTANT, SHOW_METRIC, SHOW_RATIO, MULTIPLEXED, PAIRS, OPT_RATIO, OPT_METRICS,
};

static const char * const keys[] = {
	NOTE_METRIC, NOTE_CONSTANT, NOTE_SHOW_METRIC, NOTE_SHOW_RATIO, NOTE_MULTIPLEXED,
	NOTE_RATIOS, "--ratio", "--metrics",
};

/* The records before a recording's notes, and some of those after them. */
struct recording {
	struct strbuf	head, tail;
	u64		id;
};

struct text {
	enum text_kind	kind;
	/* It stands for so many notes. In each, '$' is its number and '!' that of the next. */
	int		copies;
	char		*value;
};

struct input {
	struct recording	*recording;
	struct text		texts[MAX_TEXTS];
	int			nr;
	/* How long it took. */
	clock_t			time;
};

static const char * const operands[] = {
	"page\\-faults", "minor\\-faults", "task\\-clock", "cpu\\-clock", "cs", "cycles",
	"page-faults", "minor-faults", "minor-faults:u", "software@page\\-faults@", "cpu/cs/",
	"duration_time", "page_faults_per_second", "m0", "m$", "m!", "#target_cpu", "#smt_on",
	"#c", "has_event(cs)", "source_count(cs)", "aggr_nr(cs)", "strcmp_cpuid_str(0)", "0",
	"1", "0.5", "1e-320", "1e308", "1e999", "9223372036854775808", "NaN",
};

static const char * const operators[] = {
	" + ", " - ", " * ", " / ", " % ", " < ", " > ", " & ", " | ", " ^ ", "-", "/",
};

static const char * const others[] = {
	"(", ")", ",", " if ", " else ", "max(", "\\", "@", "?", ":", ":u", "#", ";", "=", " ",
	"\n", "%s%n", "100%", "1e308GHz", "cpu_core", "Default", "all", "inf",
};

/* Limits, and the sizes of buffers */
static const int sizes[] = {
	FORMULA_MAX_REFS, FORMULA_MAX_DEPTH, FORMULA_MAX_EVENTS, 256, MAX_RATIOS,
	MAX_STORED_METRICS, FORMULA_MAX_STEPS, FORMULA_MAX_LEN,
};

static struct input corpus[MAX_CORPUS];
static int corpus_size;

static struct perf_session *session;
static struct ratios ratios;
static struct hist_ratios hr;
static struct ratio_node *rows[NR_ROWS];
static struct totals totals;
static u64 nr_stored, nr_typed, nr_intervals;
static FILE *sink;

static size_t any(size_t nr)
{
	return random() % nr;
}

static int on_update(const struct perf_tool *tool, union perf_event *event, struct evlist **evlist)
{
	return ratios__take_note(&ratios, event) ?:
	       perf_event__process_event_update(tool, event, evlist);
}

static int start_rows(void)
{
	static const enum row_kind kinds[NR_ROWS] = { ROW_TASK, ROW_FUNCTION, ROW_LINE };

	if (!ratios.nr || hist_ratios__resolve(&hr, session->evlist))
		return -EINVAL;

	for (int i = 0; i < NR_ROWS; i++)
		rows[i] = hist_ratios__new_node(&hr, kinds[i]);
	return 0;
}

/* Each row gets fewer of the samples than the one before it. */
static int on_sample(const struct perf_tool *tool __maybe_unused,
		     union perf_event *event __maybe_unused, struct perf_sample *sample,
		     struct machine *machine __maybe_unused)
{
	struct addr_location al = {};

	if (!rows[0] && start_rows())
		return -EINVAL;

	for (int i = 0; i < NR_ROWS; i++) {
		if (hr.serial % (1 + i * i * 2) == 0)
			hist_ratios__add_hit(&hr, rows[i], &al);
	}
	return hist_ratios__add_sample(&hr, sample->evsel, sample) ?:
	       totals__process_sample(&totals, sample->evsel, sample);
}

static int on_read(const struct perf_tool *tool __maybe_unused, union perf_event *event,
		   struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	return totals__process_read(&totals, sample->evsel, event, sample);
}

static void check_value(const struct ratio_value *v)
{
	struct ratio_cell value = {}, interval = {};

	ratio_cell__ratio(&value, v);
	ratio_cell__interval(&interval, v);
	if (v->basis != BASIS_SAMPLES || !isfinite(v->value))
		return;

	/* But for rounding */
	if (v->low > v->value + fabs(v->value) / 1e6 || v->high < v->value - fabs(v->value) / 1e6)
		errx(1, "%.200s: %g is not in %g..%g", v->ratio->spec, v->value, v->low, v->high);
	nr_intervals += v->low < v->high;
}

static void print_rows(void)
{
	struct totals_table_opts opts = {
		.by = TOTALS_BY_COMM, .ratios = &ratios, .json = random() % 2,
	};

	hist_ratios__finish(&hr);
	for (int idx = 0; idx < ratios.nr; idx++) {
		for (int i = 0; i < NR_ROWS; i++) {
			struct ratio_value v = hist_ratios__value_of(&hr, rows[i], NULL, idx);

			check_value(&v);
		}
	}
	hist_ratios__fprintf_sources(&hr, /*file=*/NULL, sink);
	hist_ratios__fprintf_legend(&hr, /*nr_files=*/1, sink);

	if (!totals__finish(&totals))
		totals_table__fprintf(&totals, &opts, sink);
}

static void read_input(void)
{
	struct perf_data data;
	struct perf_tool tool;

	perf_tool__init(&tool, /*ordered_events=*/false);
	tool.attr = perf_event__process_attr;
	tool.feature = perf_event__process_feature;
	tool.event_update = on_update;
	tool.sample = on_sample;
	tool.read = on_read;
	tool.no_warn = true;

	open_input(&data);
	session = perf_session__new(&data, &tool);
	if (IS_ERR(session))
		errx(1, "cannot start a session");

	hist_ratios__init(&hr, &ratios);
	totals__init(&totals, session);
	perf_session__process_events(session);
	if (rows[0]) {
		print_rows();
		*(ratios.chosen ? &nr_typed : &nr_stored) += 1;
	}

	for (int i = 0; i < NR_ROWS; i++) {
		free(rows[i]);
		rows[i] = NULL;
	}
	totals__exit(&totals);
	hist_ratios__exit(&hr);
	perf_session__delete(session);
}

/* The last that @in has, or NULL. */
static const struct text *option_of(const struct input *in)
{
	for (int i = in->nr - 1; i >= 0; i--) {
		if (in->texts[i].kind >= OPT_RATIO)
			return &in->texts[i];
	}
	return NULL;
}

static void write_note(FILE *f, u64 id, const struct text *text, int number)
{
	static u64 buf[(MAX_LEN + 256) / sizeof(u64)];
	struct perf_record_event_update *note = (void *)buf;
	char *start = (char *)buf + NOTE_OFFSET, *end = start;

	end += sprintf(end, "%s=", keys[text->kind]);
	for (const char *c = text->value; *c && end < start + MAX_LEN; c++) {
		if (*c == '$' || *c == '!')
			end += sprintf(end, "%d", number + (*c == '!'));
		else
			*end++ = *c;
	}
	memset(end, 0, sizeof(u64));

	note->header.type = PERF_RECORD_EVENT_UPDATE;
	note->header.size = PERF_ALIGN(NOTE_OFFSET + (end - start) + 1, sizeof(u64));
	note->type = PERF_EVENT_UPDATE__NOTE;
	note->id = id;
	fwrite(note, note->header.size, 1, f);
}

static void save(const struct input *in, const char *path)
{
	const struct recording *rec = in->recording;
	const struct text *option = option_of(in);
	FILE *f = fopen(path, "w");
	char name[64];

	if (!f)
		err(1, "%s", path);

	fwrite(rec->head.buf, rec->head.len, 1, f);
	for (const struct text *text = in->texts; text < in->texts + in->nr; text++) {
		for (int i = 0; text->kind < OPT_RATIO && i < text->copies; i++) {
			if (ftell(f) < 4 * MAX_LEN)
				write_note(f, rec->id, text, i);
		}
	}
	fwrite(rec->tail.buf, rec->tail.len, 1, f);
	if (fclose(f))
		err(1, "%s", path);

	snprintf(name, sizeof(name), "%s.option", path);
	unlink(name);
	if (!option)
		return;

	f = fopen(name, "w");
	if (!f || fprintf(f, "%s=%s", keys[option->kind], option->value) < 0 || fclose(f))
		err(1, "%s", name);
}

static void add_text(struct input *in, enum text_kind kind, int copies, const char *value)
{
	if (in->nr < MAX_TEXTS)
		in->texts[in->nr++] = (struct text) { kind, copies, strdup(value) };
}

static struct input copy_input(const struct input *from)
{
	struct input in = { .recording = from->recording };

	for (const struct text *text = from->texts; text < from->texts + from->nr; text++)
		add_text(&in, text->kind, text->copies, text->value);
	return in;
}

/* A guest may have no counters, but a formula can take the events for some. */
static void make_counter(struct perf_event_attr *attr)
{
	if (attr->config > PERF_COUNT_SW_TASK_CLOCK && attr->config != PERF_COUNT_SW_DUMMY)
		attr->type = PERF_TYPE_HARDWARE;
}

/* Each record takes time from all runs. */
static bool describes_events(union perf_event *event)
{
	if (event->header.type == PERF_RECORD_HEADER_FEATURE)
		return event->feat.feat_id == HEADER_GROUP_DESC ||
		       event->feat.feat_id == HEADER_CPUID || event->feat.feat_id == HEADER_ARCH;

	if (event->header.type == PERF_RECORD_EVENT_UPDATE)
		return event->event_update.type == PERF_EVENT_UPDATE__NAME;

	return event->header.type == PERF_RECORD_HEADER_ATTR ||
	       event->header.type == PERF_RECORD_ID_INDEX;
}

static void load(struct input *in, const char *path, bool counters)
{
	static u64 buf[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	struct recording *rec = calloc(1, sizeof(*rec));
	union perf_event *event = (void *)buf;
	FILE *f = fopen(path, "r");
	int samples = 0;

	*in = (struct input) { .recording = rec };
	if (!f || !rec || !fread(buf, sizeof(struct perf_pipe_file_header), 1, f))
		err(1, "%s", path);
	strbuf_init(&rec->head, 0);
	strbuf_init(&rec->tail, 0);
	strbuf_add(&rec->head, buf, sizeof(struct perf_pipe_file_header));

	while (fread(buf, sizeof(event->header), 1, f)) {
		size_t size = event->header.size - sizeof(event->header);
		u32 type = event->header.type;

		if (fread(buf + 1, 1, size, f) != size)
			errx(1, "%s is cut short", path);

		for (enum text_kind kind = 0; kind < OPT_RATIO; kind++) {
			if (event_note__value(event, keys[kind])) {
				add_text(in, kind, 1, event_note__value(event, keys[kind]));
				rec->id = event->event_update.id;
			}
		}

		if (type == PERF_RECORD_HEADER_ATTR && counters)
			make_counter(&event->attr.attr);

		if (describes_events(event))
			strbuf_add(&rec->head, buf, event->header.size);
		else if ((type == PERF_RECORD_SAMPLE || type == PERF_RECORD_READ) &&
			 samples++ < MAX_SAMPLES * (1 + (type == PERF_RECORD_READ)))
			strbuf_add(&rec->tail, buf, event->header.size);
	}
	fclose(f);

	if (!in->nr)
		errx(1, "%s has no ratios", path);
}

static void add_expression(struct strbuf *sb, int depth)
{
	static const char * const forms[] = {
		"ExE", "ExE", "(ExE)", "(ExE) / E", "-E", "min(E, E)", "max(E, E)", "d_ratio(E, E)",
		"(E if E else E)",
	};

	/* Most should be events that the file has. */
	if (!depth) {
		strbuf_addstr(sb, operands[any(random() % 4 ? 3 : ARRAY_SIZE(operands))]);
		return;
	}

	for (const char *c = forms[any(ARRAY_SIZE(forms))]; *c; c++) {
		if (*c == 'E')
			add_expression(sb, random() % depth);
		else if (*c == 'x' && c[1] == 'E')
			strbuf_addstr(sb, operators[any(ARRAY_SIZE(operators))]);
		else
			strbuf_addch(sb, *c);
	}
}

static int any_size(void)
{
	return (random() % 4 ? 3 : sizes[any(ARRAY_SIZE(sizes))]) + random() % 3 - 1;
}

/* Add to @sb what takes the place of the @len bytes at @old. */
static void add_changed(struct strbuf *sb, const char *old, size_t len)
{
	int nr = any_size();

	switch (random() % 12) {
	case 0:
		break;
	case 1:
		strbuf_addch(sb, 1 + random() % 255);
		break;
	case 2:
		strbuf_addf(sb, "%.*s%s", (int)len, old, others[any(ARRAY_SIZE(others))]);
		break;
	case 3:
		while (nr-- && sb->len < MAX_LEN)
			strbuf_add(sb, old, len);
		break;
	case 4: /* Deep */
		for (int i = 0, c = "(-"[random() % 2]; i < nr; i++)
			strbuf_addch(sb, c);
		strbuf_add(sb, old, len);
		while (nr-- && strchr(sb->buf, '('))
			strbuf_addch(sb, ')');
		break;
	case 5: /* Long, and perhaps of many events */
		for (int i = 0, named = random() % 2; i < nr && sb->len < MAX_LEN; i++)
			strbuf_addf(sb, "%.*s%.*d + ", (int)len, old, 0, named * i);
		strbuf_add(sb, old, len);
		break;
	case 6:
	case 7:
	case 8:
		strbuf_add(sb, old, len);
		strbuf_addstr(sb, operators[any(ARRAY_SIZE(operators))]);
		add_expression(sb, random() % 3);
		break;
	default:
		add_expression(sb, random() % 4);
	}
}

/* Change a few bytes, a word or a field. */
static void mutate_text(struct text *text)
{
	static const char * const ends[] = { "\n", "\n ()/,", "\n ()/,", NULL };
	const char *old = text->value, *end = ends[any(ARRAY_SIZE(ends))];
	size_t at = random() % (strlen(old) + 1), len = strnlen(old + at, random() % 4);
	struct strbuf sb;

	if (end) {
		while (at && !strchr(end, old[at - 1]))
			at--;
		len = strcspn(old + at, end);
	}

	strbuf_init(&sb, 64);
	strbuf_add(&sb, old, at);
	add_changed(&sb, old + at, len);
	strbuf_addstr(&sb, old + at + len);

	free(text->value);
	text->value = strndup(sb.buf, MAX_LEN);
	strbuf_release(&sb);
}

static void mutate(struct input *in)
{
	struct text *text = &in->texts[random() % in->nr];
	struct input *other = &corpus[random() % corpus_size];
	struct text *theirs = &other->texts[random() % other->nr];

	switch (random() % 16) {
	case 0:
		if (in->nr > 1) {
			free(text->value);
			*text = in->texts[--in->nr];
		}
		break;
	case 1:
		add_text(in, theirs->kind, theirs->copies, theirs->value);
		break;
	case 2:
		text->kind = random() % ARRAY_SIZE(keys);
		break;
	case 3:
		text->copies = any_size();
		break;
	case 4:
		in->recording = other->recording;
		break;
	default:
		mutate_text(text);
	}
}

/* Takes over @in. */
static void try_input(struct input *in, bool keep)
{
	const struct text *typed = option_of(in);
	struct option opt = { .value = &ratios };
	int before = nr_edges;
	char path[32];

	save(in, "input");
	alarm(HANG_SECONDS);
	in->time = clock();

	ratios = (struct ratios) {};
	if (!typed || !(typed->kind == OPT_RATIO ? ratios__parse_option :
			ratios__parse_metrics_or_style)(&opt, typed->value, /*unset=*/0))
		read_input();
	ratios__exit(&ratios);
	in->time = clock() - in->time;

	if ((keep || nr_edges > before) && corpus_size < MAX_CORPUS) {
		snprintf(path, sizeof(path), "formulas/%d", corpus_size);
		save(in, path);
		corpus[corpus_size++] = *in;
		return;
	}

	while (in->nr)
		free(in->texts[--in->nr].value);
}

/* The recording as it is, with each option, and with metrics that refer to each other. */
static void try_recording(const char *path, bool counters)
{
	static const char * const typed[] = {
		"1000 * page-faults / (minor-faults + task-clock)", "page-faults - minor-faults",
	};
	struct input as_is, in;

	load(&as_is, path, counters);
	for (size_t i = 0; i < ARRAY_SIZE(typed); i++) {
		in = copy_input(&as_is);
		add_text(&in, OPT_RATIO, 1, typed[i]);
		try_input(&in, /*keep=*/true);
	}

	in = copy_input(&as_is);
	add_text(&in, OPT_METRICS, 1, "page_faults_per_second");
	try_input(&in, /*keep=*/true);

	/* Each doubles the one after it. The first note of a name counts, so m3 can end that. */
	for (int copies = 3; copies <= MAX_STORED_METRICS; copies *= 20) {
		in = (struct input) { .recording = as_is.recording };
		add_text(&in, METRIC, copies, "m$\ncpu\nall\n100%\nm! + m!\nm$ > #c");
		add_text(&in, METRIC, 1, "m3\ncpu\nall\n\npage\\-faults / minor\\-faults\n");
		add_text(&in, CONSTANT, 1, "#c\n2");
		add_text(&in, SHOW_METRIC, 1, "m$\n");
		try_input(&in, /*keep=*/true);
	}
	try_input(&as_is, /*keep=*/true);
}

/* The largest would take nearly all the time. */
static struct input *quick_input(void)
{
	struct input *a = &corpus[random() % corpus_size], *b = &corpus[random() % corpus_size];

	return a->time < b->time ? a : b;
}

int cmd_formulas(int argc, const char **argv)
{
	u64 runs = 0;
	time_t end;

	if (argc < 4)
		errx(2, "usage: perf formulas SEED SECONDS RECORDING...");

	srandom(atol(argv[1]));
	sink = fopen("/dev/null", "w");
	verbose = -1;

	for (int i = 3; i < argc; i++) {
		try_recording(argv[i], /*counters=*/false);
		try_recording(argv[i], /*counters=*/true);
	}
	if (!nr_stored || !nr_typed || !nr_intervals)
		errx(1, "the recordings give no values, or no intervals");

	for (end = time(NULL) + atol(argv[2]); time(NULL) < end; runs++) {
		struct input in = copy_input(quick_input());

		for (int n = 1 << random() % 3; n; n--)
			mutate(&in);
		try_input(&in, /*keep=*/false);
	}

	printf("# %" PRIu64 " inputs, values for %" PRIu64 " stored and %" PRIu64 " typed", runs,
	       nr_stored, nr_typed);
	printf(", %" PRIu64 " intervals, %d edges, %d inputs kept\n", nr_intervals, nr_edges,
	       corpus_size);
	return 0;
}
