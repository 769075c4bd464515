// SPDX-License-Identifier: GPL-2.0
/* From a line of text to a program. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hw_breakpoint.h>

#include "plain.h"

static const struct verb verbs[] = {
	{ "open",	do_open,	.has_event = true },
	{ "close",	do_close,	.has_event = true },
	{ "enable",	do_enable,	.has_event = true },
	{ "disable",	do_disable,	.has_event = true },
	{ "reset",	do_reset,	.has_event = true },
	{ "refresh",	do_refresh,	.has_event = true, .has_number = true },
	{ "period",	do_period,	.has_event = true, .has_number = true },
	{ "read",	do_read,	.has_event = true },
	{ "records",	do_records,	.has_event = true },
	{ "stop",	do_stop },
	{ "start",	do_start },
	{ "limit",	do_limit,	.has_number = true },
	{ "work",	do_work,	.has_number = true },
	{ "sleep",	do_sleep,	.has_number = true },
	{ "move",	do_move,	.has_number = true },
	{ "fork",	do_fork,	.has_number = true },
	{ "exec",	do_exec,	.has_number = true },
	{ "thread",	do_thread,	.has_number = true },
	{ "spawn",	do_spawn },
	{ "turns",	do_turns,	.has_number = true },
	{ "join",	do_join },
};

static __noreturn void refuse(const char *what, const char *word)
{
	errno = 0;
	die("%s: expected %s, not '%s'", program->name, what, word ?: "");
}

static double parse_number(const char *word)
{
	char *end = NULL;
	double number = word ? strtod(word, &end) : 0;

	if (end == word || *end)
		refuse("a number", word);
	return number;
}

static struct event *parse_event(const char *word)
{
	if (!word || strlen(word) != 1 || *word < 'a' || *word >= 'a' + MAX_EVENTS)
		refuse("an event's letter", word);
	return &program->events[*word - 'a'];
}

static const char *value_of(const char *word, const char *key)
{
	return strncmp(word, key, strlen(key)) ? NULL : word + strlen(key);
}

__u64 to_period(const struct event *event, double number)
{
	if (event->attr.freq || event->kind->nature == EXACT)
		return number;
	return number * UNIT_INSTRUCTIONS;
}

static bool parse_reaction(struct event *event, const char *word)
{
	static const char * const names[] = {
		"then-disable", "then-reset", "then-period", "then-refresh", "then-enable",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(word, names[i])) {
			event->reactions |= 1 << i;
			return true;
		}
	}
	return false;
}

static void parse_option(struct event *event, const char *word)
{
	struct perf_event_attr *attr = &event->attr;

	if (value_of(word, "in=")) {
		event->leader = parse_event(value_of(word, "in="));
	} else if (value_of(word, "every=")) {
		event->shortest_period = parse_number(value_of(word, "every="));
		attr->sample_period = to_period(event, event->shortest_period);
	} else if (value_of(word, "freq=")) {
		attr->freq = 1;
		attr->sample_freq = parse_number(value_of(word, "freq="));
		attr->sample_type |= PERF_SAMPLE_PERIOD;
		event->shortest_period = 1.0 * NSEC_PER_SEC / attr->sample_freq / UNIT_NS;
	} else if (!strcmp(word, "off")) {
		attr->disabled = 1;
	} else if (!strcmp(word, "pinned")) {
		attr->pinned = 1;
	} else if (!strcmp(word, "inherit")) {
		attr->inherit = 1;
	} else if (!strcmp(word, "stat")) {
		attr->inherit_stat = 1;
	} else if (!strcmp(word, "bound")) {
		event->cpu = 0;
	} else if (!strcmp(word, "cpu-wide")) {
		event->pid = -1;
		event->cpu = 0;
	} else if (!strcmp(word, "on-exec")) {
		attr->enable_on_exec = 1;
	} else if (!strcmp(word, "until-exec")) {
		attr->remove_on_exec = 1;
	} else if (!strcmp(word, "whole")) {
		attr->read_format |= PERF_FORMAT_GROUP;
	} else if (!strcmp(word, "reads")) {
		attr->sample_type |= PERF_SAMPLE_READ;
	} else if (!strcmp(word, "tasks")) {
		attr->task = 1;
	} else if (!strcmp(word, "small")) {
		event->small_ring = true;
	} else if (!strcmp(word, "signal")) {
		event->signals = true;
	} else if (!strcmp(word, "sigtrap")) {
		attr->sigtrap = 1;
		attr->sig_data = event - program->events;
	} else if (!parse_reaction(event, word)) {
		refuse("an option of open", word);
	}
}

static void parse_open(struct event *event, char **words)
{
	const struct kind *kind = words[0] ? find_kind(words[0]) : NULL;

	if (event->kind)
		refuse("an event that has not been opened", words[0]);
	if (!kind)
		refuse("a kind of event", words[0]);

	*event = (struct event) { .kind = kind, .leader = event, .cpu = -1, .fd = -1 };
	event->attr = counter_attr(kind->type, kind->config);
	event->attr.inherit = 0;
	event->attr.exclude_kernel = !kind->in_kernel;
	event->attr.read_format |= FORMAT_TIMES;
	if (kind->type == PERF_TYPE_BREAKPOINT) {
		event->attr.bp_type = HW_BREAKPOINT_W;
		event->attr.bp_addr = (unsigned long)watched_word(event - program->events);
		event->attr.bp_len = HW_BREAKPOINT_LEN_8;
	}
	while (*++words)
		parse_option(event, *words);
}

/* [EVENT.]METRIC=LOW[..HIGH] */
static void parse_answer(struct step *step, struct answer *answer, char *word)
{
	char *low = strchr(word, '='), *high;

	if (!low || !step->event)
		refuse("an answer about an event", word);
	*low++ = 0;
	high = strstr(low, "..");
	if (high)
		*high = 0;

	answer->event = word[1] == '.' ? word[0] : event_name(step->event);
	answer->metric = word[1] == '.' ? word + 2 : word;
	answer->low = parse_number(low);
	answer->high = high ? parse_number(high + 2) : answer->low;
}

static void parse_step(struct step *step, char *text)
{
	char *rest, *word = strtok_r(text, " \t", &rest);
	int nr_words = 0, nr_answers = 0;
	bool answers = false;

	for (size_t i = 0; word && i < ARRAY_SIZE(verbs); i++) {
		if (!strcmp(word, verbs[i].name))
			step->verb = &verbs[i];
	}
	if (!step->verb)
		refuse("a step", word);
	if (step->verb->has_event)
		step->event = parse_event(strtok_r(NULL, " \t", &rest));
	if (step->verb->has_number)
		step->number = parse_number(strtok_r(NULL, " \t", &rest));

	while ((word = strtok_r(NULL, " \t", &rest))) {
		if (nr_words == MAX_WORDS - 1 || nr_answers == MAX_WORDS - 1)
			refuse("the end of the step", word);
		if (!strcmp(word, "->"))
			answers = true;
		else if (answers)
			parse_answer(step, &step->answers[nr_answers++], word);
		else if (step->verb->run == do_open)
			step->words[nr_words++] = word;
		else if (!strcmp(word, "group"))
			step->group = true;
		else
			refuse("the end of the step", word);
	}

	if (step->verb->run == do_open)
		parse_open(step->event, step->words);
	else if (step->event && !step->event->kind)
		refuse("an open before it", step->verb->name);
}

void parse_program(char *line)
{
	program->name = strsep(&line, ":");
	if (!line)
		refuse("NAME: STEP; STEP...", program->name);

	while (line) {
		if (program->nr_steps == MAX_STEPS)
			refuse("the end of the program", line);
		parse_step(&program->steps[program->nr_steps++], strsep(&line, ";"));
	}
}
