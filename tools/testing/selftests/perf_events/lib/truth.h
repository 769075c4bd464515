/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each thread's page faults must count for, whatever is done to the events.
 *
 * A team reads the clock around each of its faults, and a ledger does around
 * each ioctl. A fault that overlaps no ioctl either counts or does not, and one
 * that does may go either way. So every count that the kernel gives has a lower
 * and an upper bound, and they are equal unless something raced.
 *
 * A fault does not count while its event or the leader is disabled, nor after
 * the group has failed to get on the PMU for that thread, nor between the
 * thread's THROTTLE and UNTHROTTLE records. Those records are all that is taken
 * from the kernel, and a throttle is not believed beyond its time slice.
 *
 * The events must be opened before the team grows, and their context must keep
 * counts with their threads. The rings must not overflow.
 */
#ifndef PERF_EVENTS_LIB_TRUTH_H
#define PERF_EVENTS_LIB_TRUTH_H

#include "recording.h"
#include "team.h"

#define MAX_CHANGES	1024

struct change {
	enum { ENABLED, DISABLED, ZEROED, CLOSED, STARVED } kind;
	__u64 events;			/* a bit for each */
	const struct worker *worker;	/* with STARVED: the only one affected, */
	int lane;			/* and where */
	__u64 before, after;
};

/* What a check had to work with, so that a test can tell that it was put to use. */
struct evidence {
	__u64 exact, bounded;		/* counts in exit records and from read() */
	__u64 throttled;		/* faults that a throttle kept from counting */
};

struct ledger {
	struct recording *rec;
	struct team *team;
	int nr_changes;
	struct change change[MAX_CHANGES];
	struct evidence evidence;	/* of the latest check */
};

/* Those that return int give 0, or -1 after printing what was wrong. */

/* Before the team's first fault. */
void ledger_init(struct ledger *ledger, struct recording *rec, struct team *team);

/* ENABLE, DISABLE or RESET. Workers may be running. */
int ledger_ioctl(struct ledger *ledger, int event, unsigned long request, unsigned long scope);
/* A leader must be enabled when it is closed, if its siblings are to be checked. */
void ledger_close(struct ledger *ledger, int event);
/*
 * Have @w, and no other worker, take @faults while CPU-wide events hold all cycle
 * counters of its CPU. @leader is a pinned group that needs one. Needs root.
 */
int ledger_starve(struct ledger *ledger, int leader, struct worker *w, int faults);

/*
 * With no step at work: each count of page faults or minor faults is within its
 * bounds, in every sample, in every exit record and from read().
 */
int ledger_check(struct ledger *ledger);

#endif /* PERF_EVENTS_LIB_TRUTH_H */
