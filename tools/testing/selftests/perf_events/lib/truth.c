// SPDX-License-Identifier: GPL-2.0
/* Do things to the events, and note in the ledger when. */
#include <string.h>
#include <unistd.h>

#include "truth.h"

#define MAX_COUNTERS	64

void ledger_init(struct ledger *ledger, struct recording *rec, struct team *team)
{
	ledger->rec = rec;
	ledger->team = team;
	ledger->nr_changes = 0;
	team->timed = true;
	team->sliced = true;
}

static struct change *begin_change(struct ledger *ledger, int kind, int event)
{
	struct change *change = &ledger->change[ledger->nr_changes];

	if (ledger->nr_changes++ == MAX_CHANGES)
		die("the ledger is full");
	*change = (struct change){ .kind = kind, .events = 1ULL << event };
	change->before = clock_ns(CLOCK_MONOTONIC);
	change->after = change->before;
	return change;
}

int ledger_ioctl(struct ledger *ledger, int event, unsigned long request, unsigned long scope)
{
	struct recording *rec = ledger->rec;
	struct change *change;
	int i, err;

	change = begin_change(ledger, request == PERF_EVENT_IOC_ENABLE ? ENABLED :
				      request == PERF_EVENT_IOC_DISABLE ? DISABLED : ZEROED, event);
	err = recording_ioctl(rec, event, request, scope);
	change->after = clock_ns(CLOCK_MONOTONIC);

	for (i = 0; i < rec->nr_events && (scope & PERF_IOC_FLAG_GROUP); i++) {
		if (rec->event[i].leader == rec->event[event].leader)
			change->events |= 1ULL << i;
	}
	return err ? complain("ioctl %#lx on event %d: %s", request, event, strerror(-err)) : 0;
}

void ledger_close(struct ledger *ledger, int event)
{
	struct change *change = begin_change(ledger, CLOSED, event);

	recording_close(ledger->rec, event);
	change->after = clock_ns(CLOCK_MONOTONIC);
}

/* Open pinned events on @cpu until one finds no counter, and so reads as empty. */
static int take_counters(int cpu, int *fd, int *nr)
{
	struct perf_event_attr attr = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	__u64 value;

	attr.inherit = 0;
	attr.pinned = 1;
	attr.read_format = 0;
	while (*nr < MAX_COUNTERS) {
		fd[*nr] = event_open(&attr, -1, cpu, -1);
		if (fd[*nr] < 0)
			return complain("cannot open a CPU-wide event: %s", strerror(-fd[*nr]));
		if (!read(fd[(*nr)++], &value, sizeof(value)))
			return 0;
	}
	return complain("the PMU took %d pinned events", *nr);
}

int ledger_starve(struct ledger *ledger, int leader, struct worker *w, int faults)
{
	int fd[MAX_COUNTERS], nr = 0, err;
	struct change *change;

	team_settle(ledger->team);
	err = take_counters(w->cpu, fd, &nr);
	if (!err) {
		change = begin_change(ledger, STARVED, leader);
		change->worker = w;
		change->lane = lane_of(w->cpu);
		worker_do(w, act_touch, faults);
		team_run(ledger->team);
	}
	while (nr--)
		close(fd[nr]);
	return err;
}
