/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Scenes are the half of the torture that knows the answers. In each round of a
 * scene a team takes known page faults while its events are meddled with, and
 * every count is held to the bounds in a ledger. They run one at a time, with
 * all CPUs online, so that each fault's CPU and each fast switch is their own.
 */
#ifndef STRESS_SCENE_H
#define STRESS_SCENE_H

#include "lib/truth.h"
#include "stress.h"

struct stage {
	__u64 seed;
	struct team team;
	struct worker *first;
	struct recording rec;
	struct ledger ledger;
	__u64 hits;		/* how often, over all rounds, what the scene is after came about */
};

/* These return 0, or -1 after printing what was wrong. */

/* scene.c */
/* Returns the number of the event, and dies if it cannot be opened. */
int stage_add(struct stage *stage, struct perf_event_attr attr, int leader);
/* Give the first worker @nr threads, on random CPUs. */
void stage_spawn(struct stage *stage, int nr);
/* Set @w going on its own, for up to @faults or until team_stop(). */
void stage_toil(struct worker *w, int faults);
/* ENABLE, DISABLE or RESET @event, or its group. */
int stage_ioctl(struct stage *stage, int event);
/* Stop the team, let it take turns, and check the counts before and after it exits. */
int stage_finish(struct stage *stage);

/* scene_ioctl.c */
int scene_births(struct stage *stage);
int scene_ioctls(struct stage *stage);
int scene_plain_reset(struct stage *stage);
int scene_starved(struct stage *stage);

/* scene_throttle.c */
int scene_throttled(struct stage *stage);
int scene_event_limit(struct stage *stage);

#endif /* STRESS_SCENE_H */
