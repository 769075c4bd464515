/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program for workers to exec: the test's own binary, which then takes
 * EXEC_PAGES faults at known addresses instead of running its tests. Starting
 * up takes an unknown number of other faults.
 */
#ifndef PERF_EVENTS_LIB_EXEC_H
#define PERF_EVENTS_LIB_EXEC_H

#include "recording.h"
#include "team.h"

#define EXEC_PAGES	100

/*
 * Exec the program in @w, and wait until its process is gone. The program forks
 * @generations of descendants, which each take the same faults.
 */
void worker_exec(struct worker *w, int generations);

/* A descriptor for a nameless copy that is setuid to @uid, or -errno. Needs root. */
int open_setuid_program(uid_t uid);
void worker_exec_setuid(struct worker *w, int fd);

/* How many samples there are of those known faults; by @tid, unless that is 0. */
size_t count_exec_samples(const struct recording *rec, pid_t tid);

#endif /* PERF_EVENTS_LIB_EXEC_H */
