// SPDX-License-Identifier: GPL-2.0
/* What a program has seen, and how far another kernel may be from it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "plain.h"

#define MAX_OBSERVATIONS	512

/* They are printed at the end, when nothing counts any more. */
static struct observation {
	struct step *step;
	struct event *event;
	const char *metric;
	double value, slack;
	bool has_overhead;	/* the kernel's own work is in it */
} observations[MAX_OBSERVATIONS];
static int nr_observations;

static struct observation *
note(struct step *step, struct event *event, const char *metric, double value)
{
	if (nr_observations == MAX_OBSERVATIONS)
		die("%s: too many observations", program->name);
	observations[nr_observations] = (struct observation) { step, event, metric, value };
	return &observations[nr_observations++];
}

bool overflows_by_time(const struct event *event)
{
	return event->kind && samples(event) && (event->kind->nature != EXACT || event->attr.freq);
}

/* An overflow can stop a whole group, and the signal for it can disturb any. */
bool depends_on_time(const struct event *event)
{
	for (struct event *other = program->events; other < events_end(); other++) {
		if (!overflows_by_time(other))
			continue;
		if (other->leader == event->leader)
			return true;
		if (event->kind->disturbed && (other->signals || other->attr.sigtrap))
			return true;
	}
	return event->kind->nature != EXACT;
}

void observe(struct step *step, struct event *event, const char *metric, double value)
{
	note(step, event, metric, value);
}

void observe_timed(struct step *step, struct event *event, const char *metric, double value,
		   double slack)
{
	note(step, event, metric, value)->slack = slack;
}

void observe_overflows(struct step *step, struct event *event, const char *metric, double value)
{
	if (depends_on_time(event))
		observe_timed(step, event, metric, value, !!value + value / 50);
	else
		observe(step, event, metric, value);
}

static void observe_units(struct step *step, struct event *event, const char *metric, double units)
{
	units /= work_pace();
	observe_timed(step, event, metric, units, 0.05 + units / 200);
	observations[nr_observations - 1].has_overhead = true;
}

void observe_time(struct step *step, struct event *event, const char *metric, __u64 ns)
{
	observe_units(step, event, metric, 1.0 * ns / UNIT_NS);
}

void observe_count(struct step *step, struct event *event, const char *metric, __u64 count)
{
	if (event->kind->nature == EXACT)
		observe_overflows(step, event, metric, count);
	else
		observe_units(step, event, metric, 1.0 * count / UNIT_INSTRUCTIONS);
}

static struct answer *find_answer(const struct observation *observation)
{
	for (struct answer *answer = observation->step->answers; answer->metric; answer++) {
		if (answer->event == event_name(observation->event) &&
		    !strcmp(answer->metric, observation->metric))
			return answer;
	}
	return NULL;
}

static void print_observation(const struct observation *seen)
{
	struct answer *answer = find_answer(seen);

	if (answer)
		answer->used = true;

	printf("%s\t%c\t%s\t%td:%s\t%.3f\t%.3f", program->name, event_name(seen->event),
	       seen->metric, seen->step - program->steps + 1, seen->step->verb->name, seen->value,
	       seen->slack);
	if (answer) {
		double room = seen->has_overhead ? 0.15 + answer->high / 40 : 0;
		double low = answer->low - room, high = answer->high + room;

		printf("\t%.3f\t%.3f", low, high);
		program->missed |= seen->value < low || seen->value > high;
	}
	putchar('\n');
}

/* Each clock is a PMU, and a software event that joins a hardware leader goes with that. */
static bool has_leaders_pmu(const struct event *event)
{
	const struct kind *own = event->kind, *leaders = event->leader->kind;

	if (own->nature == CLOCK || leaders->nature == CLOCK)
		return own == leaders || leaders->nature == HARDWARE;
	return own->type == leaders->type || leaders->nature == HARDWARE;
}

static void print_facts_of(const struct event *event, const char *prefix)
{
	static const char * const natures[] = { "exact", "hardware", "clock" };

	printf(" %s%s", prefix, natures[event->kind->nature]);
	if (event->throttled)
		printf(" %sthrottled", prefix);
	if (event->late && !has_leaders_pmu(event))
		printf(" %slate-%s", prefix, samples(event) ? "sampler" : "counter");
	if (event->leader != event && event->attr.freq && event->kind->nature != CLOCK)
		printf(" %sretuned-sibling", prefix);
	if (samples(event))
		printf(" %ssampler", prefix);
	if (event->leader != event)
		printf(" %ssibling", prefix);

	for (struct step *step = program->steps; step->verb; step++) {
		if (step->event != event)
			continue;
		printf(" %s%s", prefix, step->verb->name);
		for (char **word = step->words; *word; word++)
			printf(" %s%.*s", prefix, (int)strcspn(*word, "="), *word);
	}
}

/* The words by which the file "differences" knows an event */
static void print_facts(const struct event *event)
{
	printf("%s\t%c\tfacts\t", program->name, event_name(event));
	print_facts_of(event, "");

	for (struct event *other = program->events; other < events_end(); other++) {
		if (!other->kind)
			continue;
		print_facts_of(other, "any:");
		if (other->leader == event->leader)
			print_facts_of(other, "group:");
		if (other != event && other->kind == event->kind && samples(other))
			printf(" twin");
	}
	for (struct step *step = program->steps; step->verb; step++) {
		if (!step->event)
			printf(" %s", step->verb->name);
	}
	putchar('\n');
}

void print_observations(void)
{
	for (int i = 0; i < nr_observations; i++)
		print_observation(&observations[i]);

	for (struct event *event = program->events; event < events_end(); event++)
		drain(event);
	for (struct event *event = program->events; event < events_end(); event++) {
		if (event->kind)
			print_facts(event);
	}

	/* An answer to something that was not seen is a wrong one. */
	for (struct step *step = program->steps; step->verb; step++) {
		for (struct answer *answer = step->answers; answer->metric; answer++) {
			if (!answer->used)
				printf("%s\t%c\t%s\t%td:%s\t-1\t0\t%.3f\t%.3f\n", program->name,
				       answer->event, answer->metric, step - program->steps + 1,
				       step->verb->name, answer->low, answer->high);
		}
	}
}
