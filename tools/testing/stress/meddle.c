// SPDX-License-Identifier: GPL-2.0
/* What a recorder does to its events while the storm runs. */
#include <sys/ioctl.h>

#include "stress.h"

static int expect_success(const char *what, int err)
{
	return err ? complain("%s: %s", what, strerror(-err)) : 0;
}

static void unbalance_group(struct round *round, int event)
{
	round->account[event].unbalanced = true;
	round->account[round->rec.event[event].leader].unbalanced = true;
}

static unsigned long random_scope(struct round *round)
{
	return one_in(&round->seed, 2) ? PERF_IOC_FLAG_GROUP : 0;
}

static int op_read(struct round *round, int event)
{
	int lane = random_below(&round->seed, nr_lanes());
	struct counts counts;
	int err;

	if (event_id(round->rec.event[event].fd[lane]) != round->rec.event[event].id[lane])
		return complain("the id of event %d changed", event);

	err = recording_read(&round->rec, event, lane, &counts);
	/* A group cannot be read while a child has only part of it, as in fork and exit. */
	if (err == -ECHILD && (round->rec.event[event].attr.read_format & PERF_FORMAT_GROUP))
		return 0;
	return expect_success("read", err);
}

static int op_read_threads(struct round *round, int event)
{
	return audit_live_threads(round, event, random_below(&round->seed, nr_lanes()));
}

static int op_refused_ioctls(struct round *round, int event)
{
	struct perf_event_query_bpf query = {};
	struct recording *rec = &round->rec;

	if (!recording_ioctl(rec, event, PERF_EVENT_IOC_REFRESH, 1) ||
	    !recording_ioctl(rec, event, PERF_EVENT_IOC_SET_FILTER, (unsigned long)"pid == 1") ||
	    !recording_ioctl(rec, event, PERF_EVENT_IOC_SET_BPF, -1) ||
	    !recording_ioctl(rec, event, PERF_EVENT_IOC_QUERY_BPF, (unsigned long)&query) ||
	    !recording_ioctl(rec, event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES,
			     (unsigned long)&rec->event[event].attr))
		return complain("an ioctl that does not apply to event %d succeeded", event);
	return 0;
}

static int op_disable(struct round *round, int event)
{
	unsigned long scope = random_scope(round);
	int err = recording_ioctl(&round->rec, event, PERF_EVENT_IOC_DISABLE, scope);

	usleep(random_below(&round->seed, 1000));
	err = err ?: recording_ioctl(&round->rec, event, PERF_EVENT_IOC_ENABLE, scope);
	return expect_success("DISABLE, ENABLE", err);
}

static int op_pause(struct round *round, int event)
{
	int err = recording_pause(&round->rec, true);

	usleep(random_below(&round->seed, 1000));
	return expect_success("PAUSE_OUTPUT", err ?: recording_pause(&round->rec, false));
}

static bool is_clock(const struct perf_event_attr *attr)
{
	return is_software(attr, PERF_COUNT_SW_CPU_CLOCK) ||
	       is_software(attr, PERF_COUNT_SW_TASK_CLOCK);
}

static int op_period(struct round *round, int event)
{
	const struct perf_event_attr *attr = &round->rec.event[event].attr;
	__u64 value = attr->sample_period + random_below(&round->seed, 50);

	if (!attr->sample_period || routed)
		return 0;
	if (!attr->freq)
		value = attr->sample_period * (1 + random_below(&round->seed, 3));
	else if (is_clock(attr)) /* the kernel has turned its frequency into a period */
		value = NSEC_PER_SEC / value;
	return expect_success("PERIOD", recording_ioctl(&round->rec, event, PERF_EVENT_IOC_PERIOD,
							(unsigned long)&value));
}

static int op_reset(struct round *round, int event)
{
	unsigned long scope = random_scope(round);
	struct recording *rec = &round->rec;
	int i, err;

	if (!event)
		return 0;
	err = recording_ioctl(rec, event, PERF_EVENT_IOC_RESET, scope);
	for (i = 0; i < rec->nr_events; i++) {
		if (i == event || (scope && rec->event[i].leader == rec->event[event].leader))
			round->account[i].reset_time = clock_ns(CLOCK_MONOTONIC);
	}
	return expect_success("RESET", err);
}

static int op_open(struct round *round, int event)
{
	return open_late_event(round);
}

static int op_close(struct round *round, int event)
{
	if (event) {
		unbalance_group(round, event);
		recording_close(&round->rec, event);
	}
	return 0;
}

/* What an unmapped ring held, or an event without one would have written, is not counted. */
static int reattach(struct round *round, int event, int cpu)
{
	struct recording *rec = &round->rec;

	unbalance_group(round, event);
	if (event && !rec->event[event].closed && !routed &&
	    ioctl(rec->event[event].fd[cpu], PERF_EVENT_IOC_SET_OUTPUT, rec->output[cpu]))
		return expect_success("SET_OUTPUT", -errno);
	return 0;
}

static int op_redirect(struct round *round, int event)
{
	int cpu = random_below(&round->seed, nr_cpus());

	if (!event || routed)
		return 0;
	if (ioctl(round->rec.event[event].fd[cpu], PERF_EVENT_IOC_SET_OUTPUT, -1L))
		return expect_success("SET_OUTPUT", -errno);
	return reattach(round, event, cpu);
}

static int op_remap(struct round *round, int event)
{
	int cpu = random_below(&round->seed, nr_cpus());
	struct recording *rec = &round->rec;
	int i, err;

	ring_unmap(&rec->ring[cpu]);
	err = expect_success("mmap", ring_map(&rec->ring[cpu], rec->output[cpu],
					      page_size() << random_below(&round->seed, 7)));
	for (i = 0; i < rec->nr_events && !err; i++)
		err = reattach(round, i, cpu);
	return err;
}

static const struct operation {
	int (*run)(struct round *round, int event);
	unsigned int rarity;	/* it runs one time in this many that it is picked */
	bool harmless;
} operations[] = {
	{ op_read,		1, true },
	{ op_read_threads,	2, true },
	{ op_refused_ioctls,	4, true },
	{ op_disable,		1 },
	{ op_pause,		4 },
	{ op_period,		1 },
	{ op_reset,		1 },
	{ op_open,		4 },
	{ op_close,		6 },
	{ op_redirect,		8 },
	{ op_remap,		16 },
};

/* Few at a time, as each excuses something that the audit would otherwise check. */
void choose_operations(struct round *round)
{
	bool calm = one_in(&round->seed, 4);
	int i;

	for (i = 0; i < ARRAY_SIZE(operations); i++) {
		if (!operations[i].harmless && (calm || !one_in(&round->seed, 3)))
			continue;
		round->operations |= 1U << i;
		round->disturbed |= !operations[i].harmless;
	}
}

int meddle(struct round *round)
{
	int i = random_below(&round->seed, ARRAY_SIZE(operations));
	int event = random_below(&round->seed, round->rec.nr_events);

	if (!(round->operations & 1U << i) || !one_in(&round->seed, operations[i].rarity) ||
	    round->rec.event[event].closed)
		return 0;
	count(&totals->operations, 1);
	return operations[i].run(round, event);
}
