/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compare what the kernel reported with what a team did. Each check drains the
 * rings first, and returns 0, or -1 after printing the first difference.
 */
#ifndef PERF_EVENTS_LIB_CHECK_H
#define PERF_EVENTS_LIB_CHECK_H

#include "recording.h"
#include "team.h"

/* What a test gives up, because of what it does to the events. */
enum {
	EXACT		= 0,
	ANY_PERIOD	= 1 << 0,	/* samples are dropped, or the period varies */
	PART_TIME	= 1 << 1,	/* faults are missed at unknown times */
	RESETS		= 1 << 2,	/* counts may fall */
	ANY_MEMBERS	= 1 << 3,	/* the size of the group varies */
	NEW_TID		= 1 << 4,	/* a thread takes over its leader's tid */
};

/*
 * Without a team to compare with: a stream belongs to one thread and lane, its
 * counts and times do not fall, and a fault sampler advances by its period.
 */
int check_streams(struct recording *rec, int event, int flags);

/*
 * check_streams(), and: each sample has the tid and counts of the worker that
 * took it, a worker has one stream in each lane, and a fault sampler took the
 * samples that were due and no others. Any other sampler needs team::timed.
 */
int check_samples(struct recording *rec, const struct team *team, int event, int flags);

/* In each lane, read() gives the sum over all workers. */
int check_totals(struct recording *rec, const struct team *team, int event);

/* Each worker that exited has one report, of its own counts, from each lane that it ran in. */
int check_exit_records(struct recording *rec, const struct team *team, int event);

/* @r reports @w's own counts, in the stream of its last sample before @end. Drains nothing. */
int check_report(const struct recording *rec, const struct record *r, const struct worker *w,
		 const struct record *end);

/* Say in which record the difference was, and return -1. */
int blame(const struct record *r);

/* In each lane, the exit records of @event add up to what read() gives, times included. */
int check_balance(struct recording *rec, int event);

/* Each throttle record names the stream of the thread that it was written for. */
int check_throttle_records(struct recording *rec, int event);
bool is_throttle_record(const struct recording *rec, const struct record *r, int event);

#endif /* PERF_EVENTS_LIB_CHECK_H */
