// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "sys.h"

#define MAX_SETTINGS	(MAX_CPUS + 8)

/* Shared by all processes of the program. */
static struct undo_log {
	pid_t owner;
	int nr;
	struct {
		char path[80];
		long value;
	} saved[MAX_SETTINGS];
} *undo;

static int cpu_ids[MAX_CPUS], all_ids[MAX_CPUS];
static int cpu_count, all_count;

static __printf(1, 0) void diagnose(const char *fmt, va_list args, const char *cause)
{
	char text[512];

	vsnprintf(text, sizeof(text), fmt, args);
	fprintf(stderr, "# %s%s%s\n", text, cause ? ": " : "", cause ? cause : "");
}

int complain(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	diagnose(fmt, args, NULL);
	va_end(args);
	return -1;
}

void die(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	diagnose(fmt, args, errno ? strerror(errno) : NULL);
	va_end(args);
	abort();
}

int nr_cpus(void)
{
	return cpu_count;
}

int cpu_id(int cpu)
{
	return cpu_ids[cpu];
}

void keep_cpus(bool (*wanted)(int cpu))
{
	int cpu, kept = 0;

	if (!all_count) {
		memcpy(all_ids, cpu_ids, sizeof(all_ids));
		all_count = cpu_count;
	}
	memcpy(cpu_ids, all_ids, sizeof(cpu_ids));
	cpu_count = all_count;

	for (cpu = 0; cpu < cpu_count; cpu++) {
		if (wanted(cpu))
			cpu_ids[kept++] = cpu_ids[cpu];
	}
	cpu_count = kept;
}

int try_pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu_id(cpu), &set);
	return sched_setaffinity(0, sizeof(set), &set);
}

void pin_to(int cpu)
{
	if (try_pin_to(cpu))
		die("cannot move to CPU %d", cpu_id(cpu));
}

size_t page_size(void)
{
	return getpagesize();
}

__u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		die("clock_gettime");
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void *map_anonymous(size_t size, int prot, int flags)
{
	void *mem = mmap(NULL, size, prot, flags | MAP_ANONYMOUS, -1, 0);

	if (mem == MAP_FAILED)
		die("cannot map %zu bytes", size);
	return mem;
}

void *map_resident(size_t size)
{
	return map_anonymous(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_POPULATE);
}

void *map_shared(size_t size)
{
	return map_anonymous(size, PROT_READ | PROT_WRITE, MAP_SHARED);
}

char *map_fresh(size_t pages)
{
	char *mem = map_anonymous(pages * page_size(), PROT_READ, MAP_PRIVATE);

	/* Fails only where there are no huge pages to avoid. */
	madvise(mem, pages * page_size(), MADV_NOHUGEPAGE);
	return mem;
}

void touch_page(const char *page)
{
	asm volatile("" : : "r" (__atomic_load_n(page, __ATOMIC_RELAXED)) : "memory");
}

void futex_wait(int *word, int value)
{
	syscall(SYS_futex, word, FUTEX_WAIT, value, NULL, NULL, 0);
}

void futex_wake(int *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void wait_for_zero(int *word)
{
	int value;

	while ((value = __atomic_load_n(word, __ATOMIC_ACQUIRE)))
		futex_wait(word, value);
}

unsigned int random_below(__u64 *state, unsigned int limit)
{
	/* A linear congruential generator, of which only the top half is good. */
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*state >> 32) * limit >> 32;
}

int read_number(const char *path, long *value)
{
	FILE *file = fopen(path, "re");
	int fields;

	if (!file)
		return -errno;
	fields = fscanf(file, "%ld", value);
	fclose(file);
	return fields == 1 ? 0 : -EINVAL;
}

int write_number(const char *path, long value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	char text[24];
	int err = 0;

	if (fd < 0)
		return -errno;
	if (write(fd, text, snprintf(text, sizeof(text), "%ld", value)) < 0)
		err = -errno;
	close(fd);
	return err;
}

int change_setting(const char *path, long value)
{
	int i, err;

	for (i = 0; i < undo->nr && strcmp(undo->saved[i].path, path); i++)
		;
	if (i == undo->nr) {
		if (i == MAX_SETTINGS)
			return -ENOSPC;
		err = read_number(path, &undo->saved[i].value);
		if (err)
			return err;
		snprintf(undo->saved[i].path, sizeof(undo->saved[i].path), "%s", path);
		undo->nr++;
	}
	return write_number(path, value);
}

int set_cpu_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu_id(cpu));
	return change_setting(path, online);
}

int set_max_sample_rate(long rate)
{
	/* The rate is read-only while the limit on CPU time is 0 or 100. */
	int err = change_setting(SYSCTL("perf_cpu_time_max_percent"), 99);

	return err ? err : change_setting(SYSCTL("perf_event_max_sample_rate"), rate);
}

void restore_settings(void)
{
	/* What a process lacks the privilege to restore is left to the next. */
	while (undo->nr && !geteuid()) {
		const char *path = undo->saved[--undo->nr].path;

		if (write_number(path, undo->saved[undo->nr].value))
			complain("cannot restore %s", path);
	}
}

long tracepoint_id(const char *name)
{
	char path[128];
	long id = 0;
	int err;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	err = read_number(path, &id);
	return err ? err : id;
}

static void restore_at_exit(void)
{
	if (getpid() == undo->owner)
		restore_settings();
}

static __constructor(200) void sys_init(void)
{
	cpu_set_t allowed;
	int id;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		die("sched_getaffinity");
	for (id = 0; id < CPU_SETSIZE && cpu_count < MAX_CPUS; id++) {
		if (CPU_ISSET(id, &allowed))
			cpu_ids[cpu_count++] = id;
	}

	undo = map_shared(sizeof(*undo));
	undo->owner = getpid();
	atexit(restore_at_exit);
}
