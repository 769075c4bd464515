/* SPDX-License-Identifier: GPL-2.0 */
/* The machine under test: CPUs, clocks, system settings and diagnostics. */
#ifndef PERF_EVENTS_LIB_SYS_H
#define PERF_EVENTS_LIB_SYS_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>
#include <linux/types.h>

#include "kselftest.h"

#define MAX_CPUS	8
#define NSEC_PER_USEC	1000ULL
#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

#define SYSCTL(name)	"/proc/sys/kernel/" name

#define ATTRIBUTE(name)	__attribute__((name))
#ifndef __printf
#define __printf(a, b)	ATTRIBUTE(__format__(printf, a, b))
#endif
#ifndef __noreturn
#define __noreturn	ATTRIBUTE(__noreturn__)
#endif
#ifndef __constructor
#define __constructor(priority)	ATTRIBUTE(__constructor__(priority))
#endif

/* Print a TAP diagnostic and return -1. */
__printf(1, 2) int complain(const char *fmt, ...);
/* The test itself cannot go on: print why, with errno, and abort. */
__printf(1, 2) __noreturn void die(const char *fmt, ...);

/*
 * Tests use the first MAX_CPUS of the CPUs that the program may run on, and
 * name them by index. cpu_id() gives the kernel's number.
 */
int nr_cpus(void);
int cpu_id(int cpu);
/* Of all its CPUs, use only these from here on. That numbers them anew. */
void keep_cpus(bool (*wanted)(int cpu));
int try_pin_to(int cpu);
void pin_to(int cpu);

size_t page_size(void);
__u64 clock_ns(clockid_t clock);

/* Zeroed memory that takes no page fault when it is used. */
void *map_resident(size_t size);
/* Zeroed memory that stays shared across fork(). */
void *map_shared(size_t size);
/* Memory in which the first read of each page takes exactly one fault. */
char *map_fresh(size_t pages);
void touch_page(const char *page);

void futex_wait(int *word, int value);
void futex_wake(int *word);
void wait_for_zero(int *word);

/* A number below @limit from the sequence that *@state was seeded with. */
unsigned int random_below(__u64 *state, unsigned int limit);

/* These return 0 or -errno. */
int read_number(const char *path, long *value);
int write_number(const char *path, long value);

/*
 * Change a system setting until restore_settings(), or until the program's
 * first process exits, however the process that changed it ended.
 */
int change_setting(const char *path, long value);
int set_cpu_online(int cpu, bool online);
int set_max_sample_rate(long rate);
void restore_settings(void);

/* The id of "subsystem/name", or -errno. */
long tracepoint_id(const char *name);

#endif /* PERF_EVENTS_LIB_SYS_H */
