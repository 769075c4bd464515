/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_COST_H
#define BENCH_COST_H

#include <stdbool.h>
#include <linux/types.h>

/* A group, to be opened on each CPU and inherited. */
struct group {
	const char *leader;	/* cycles, cpu-clock or page-faults */
	int size;		/* 0 for no events at all */
	bool read;		/* with PERF_SAMPLE_READ */
	bool gator;		/* and with the times and inherit_stat, as Arm's gator asks */
	bool freq;		/* @period is a frequency */
	__u64 period;
};

/* Open @group on the caller. Returns false if the kernel lacks the feature. */
bool group_open(const struct group *group);
/* The descriptor of the last member that was opened on CPU 0. */
int group_last_member(void);
/* How many samples CPU 0 has taken so far. */
long group_samples(void);

#endif /* BENCH_COST_H */
