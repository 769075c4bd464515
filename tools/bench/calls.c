// SPDX-License-Identifier: GPL-2.0
/*
 * calls THREADS plain|read|stat: print "call|nanoseconds" for the system calls on
 * events that THREADS idle threads have inherited. Under -icount shift=0 a
 * nanosecond is an instruction.
 *
 * Plain events get every call. Those with PERF_SAMPLE_READ or inherit_stat get
 * only RESET, and "-" if the kernel refuses them.
 */
#define _GNU_SOURCE

#include <err.h>
#include <errno.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define MAX_THREADS	30000
#define STACK_SIZE	4096
#define THREAD_FLAGS	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_THREAD | CLONE_SIGHAND)
#define NEVER		1000000000ULL
#define TRACEPOINT	"/sys/kernel/tracing/events/sched/sched_process_exec/id"

/* A figure is the median of these. A call that works only once has an event for each. */
#define TRIES		3
#define MEMBERS		3
/* The clock steps by several instructions, so short calls are timed in batches. */
#define BATCH		64

#define IOC(name)	PERF_EVENT_IOC_##name

/* A leader is read with its group, and a sibling alone. */
static int group[TRIES][MEMBERS], tracepoint[TRIES], breakpoint;
static struct perf_event_attr breakpoint_attr;
static __u64 watched;

static double now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1e9 + ts.tv_nsec;
}

/* Let the kernel finish its deferred work, which SCHED_FIFO would leave pending. */
static void settle(void)
{
	usleep(200000);
}

static void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

static struct perf_event_attr inherited(__u32 type, __u64 config)
{
	return (struct perf_event_attr) {
		.size		= sizeof(struct perf_event_attr),
		.type		= type,
		.config		= config,
		.inherit	= 1,
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_TID,
		.read_format	= PERF_FORMAT_ID,
	};
}

static int try_open(const struct perf_event_attr *attr, int leader)
{
	return syscall(SYS_perf_event_open, attr, 0, 0, leader, 0);
}

static int must_open(const char *what, const struct perf_event_attr *attr, int leader)
{
	int fd = try_open(attr, leader);

	if (fd < 0)
		err(1, "cannot open %s", what);
	return fd;
}

/* Returns false if the kernel lacks the feature. */
static bool open_group(int *fd, bool read, bool stat)
{
	struct perf_event_attr sibling = inherited(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	struct perf_event_attr leader;
	int i;

	sibling.sample_type |= read ? PERF_SAMPLE_READ : 0;
	sibling.inherit_stat = stat;
	leader = sibling;
	leader.sample_period = NEVER;
	leader.read_format |= PERF_FORMAT_GROUP;

	fd[0] = try_open(&leader, -1);
	if (fd[0] < 0 && errno == EINVAL && read)
		return false;
	if (fd[0] < 0)
		err(1, "cannot open a leader");
	for (i = 1; i < MEMBERS; i++)
		fd[i] = must_open("a sibling", &sibling, fd[0]);
	return true;
}

/* Only a tracepoint takes a filter, and only a breakpoint can be modified. */
static void open_special_events(void)
{
	struct perf_event_attr attr = inherited(PERF_TYPE_TRACEPOINT, 0);
	FILE *file = fopen(TRACEPOINT, "r");
	int i;

	if (!file || fscanf(file, "%llu", &attr.config) != 1)
		err(1, "cannot read " TRACEPOINT);
	fclose(file);
	for (i = 0; i < TRIES; i++)
		tracepoint[i] = must_open("a tracepoint", &attr, -1);

	breakpoint_attr = inherited(PERF_TYPE_BREAKPOINT, 0);
	breakpoint_attr.bp_type = HW_BREAKPOINT_W;
	breakpoint_attr.bp_addr = (unsigned long)&watched;
	breakpoint_attr.bp_len = sizeof(watched);
	breakpoint_attr.exclude_kernel = 1;
	breakpoint = must_open("a breakpoint", &breakpoint_attr, -1);
}

static int idle(void *unused)
{
	for (;;)
		syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
	return 0;
}

/* The threads fall asleep on the last CPU, and the caller goes to the first. */
static void start_threads(int nr)
{
	char *stack = mmap(NULL, (size_t)nr * STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int i;

	if (stack == MAP_FAILED)
		err(1, "cannot map %d stacks", nr);
	pin_to(sysconf(_SC_NPROCESSORS_ONLN) - 1);
	for (i = 1; i <= nr; i++) {
		if (clone(idle, stack + i * STACK_SIZE, THREAD_FLAGS, NULL) < 0)
			err(1, "cannot start thread %d", i);
		sched_yield();
	}
	pin_to(0);
	settle();
}

static int compare(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void print_row(const char *label, double *cost)
{
	qsort(cost, TRIES, sizeof(*cost), compare);
	printf("%s|%.0f\n", label, cost[TRIES / 2]);
}

static void must_ioctl(int fd, unsigned long request, unsigned long arg)
{
	if (ioctl(fd, request, arg))
		err(1, "ioctl %lu", _IOC_NR(request));
}

/* A call that walks the threads. The ioctl @undo, if any, gives it work to do each time. */
static void time_walk(const char *label, int fd, unsigned long request, unsigned long arg,
		      unsigned long undo)
{
	double cost[TRIES], begin;
	int i;

	for (i = 0; i < TRIES; i++) {
		if (undo)
			must_ioctl(fd, undo, arg);
		begin = now();
		must_ioctl(fd, request, arg);
		cost[i] = now() - begin;
	}
	print_row(label, cost);
}

static void time_batch(const char *label, unsigned long request, unsigned long arg, bool refused)
{
	double cost[TRIES], begin;
	int i, j;

	for (i = 0; i < TRIES; i++) {
		begin = now();
		for (j = 0; j < BATCH; j++) {
			if (!ioctl(group[0][0], request, arg) == refused)
				errx(1, "%s: %s", label, refused ? "it worked" : strerror(errno));
		}
		cost[i] = (now() - begin) / BATCH;
	}
	print_row(label, cost);
}

static void time_read(const char *label, int fd)
{
	__u64 values[1 + 2 * MEMBERS];
	double cost[TRIES], begin;
	int i;

	for (i = 0; i < TRIES; i++) {
		begin = now();
		if (read(fd, values, sizeof(values)) <= 0)
			err(1, "%s", label);
		cost[i] = now() - begin;
	}
	print_row(label, cost);
}

/* Each event has one turn: after leaving a buffer it would wait for a grace period. */
static void time_set_output(void)
{
	double cost[TRIES], begin;
	int i, j;

	for (i = 0; i < TRIES; i++) {
		begin = now();
		for (j = 1; j < MEMBERS; j++) {
			must_ioctl(group[i][j], IOC(SET_OUTPUT), group[0][0]);
			must_ioctl(group[i][j], IOC(SET_OUTPUT), -1);
		}
		cost[i] = (now() - begin) / (MEMBERS - 1);
	}
	print_row("SET_OUTPUT, and back", cost);
}

static void time_set_filter(void)
{
	double cost[TRIES], begin;
	int i;

	for (i = 0; i < TRIES; i++) {
		begin = now();
		must_ioctl(tracepoint[i], IOC(SET_FILTER), (unsigned long)"pid == 1");
		cost[i] = now() - begin;
	}
	print_row("SET_FILTER, tracepoint", cost);
}

static void time_close(const char *label, int member)
{
	double cost[TRIES], begin;
	int i;

	for (i = 0; i < TRIES; i++) {
		settle();
		begin = now();
		if (close(group[i][member]))
			err(1, "%s", label);
		cost[i] = now() - begin;
	}
	print_row(label, cost);
}

static void time_resets(void)
{
	time_walk("RESET", group[0][0], IOC(RESET), 0, 0);
	time_walk("RESET, group", group[0][0], IOC(RESET), PERF_IOC_FLAG_GROUP, 0);
}

static void time_everything(void)
{
	size_t ring_size = 2 * getpagesize();
	struct perf_event_query_bpf query = {};
	__u64 period = NEVER, id;
	int fd = group[0][0];
	void *ring;

	ring = mmap(NULL, ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "cannot map a ring buffer");

	time_walk("DISABLE", fd, IOC(DISABLE), 0, IOC(ENABLE));
	time_walk("ENABLE", fd, IOC(ENABLE), 0, IOC(DISABLE));
	time_walk("DISABLE, group", fd, IOC(DISABLE), PERF_IOC_FLAG_GROUP, IOC(ENABLE));
	time_walk("ENABLE, group", fd, IOC(ENABLE), PERF_IOC_FLAG_GROUP, IOC(DISABLE));
	time_resets();
	time_batch("REFRESH, refused", IOC(REFRESH), 1, true);
	time_batch("PERIOD", IOC(PERIOD), (unsigned long)&period, false);
	time_batch("ID", IOC(ID), (unsigned long)&id, false);
	time_set_output();
	time_set_filter();
	time_batch("SET_BPF, refused", IOC(SET_BPF), -1, true);
	time_batch("PAUSE_OUTPUT", IOC(PAUSE_OUTPUT), 0, false);
	time_batch("QUERY_BPF, refused", IOC(QUERY_BPF), (unsigned long)&query, true);
	time_walk("MODIFY_ATTRIBUTES, breakpoint", breakpoint, IOC(MODIFY_ATTRIBUTES),
		  (unsigned long)&breakpoint_attr, 0);
	time_read("read()", group[0][1]);
	time_read("read(), group", fd);

	/* The mapping would keep the event open. */
	munmap(ring, ring_size);
	time_close("close(), sibling", 1);
	time_close("close(), leader", 0);
}

int main(int argc, char **argv)
{
	struct sched_param param = { .sched_priority = 1 };
	bool plain, read, stat;
	long threads;
	char *end;
	int i;

	if (argc != 3)
		errx(1, "usage: calls THREADS plain|read|stat");
	threads = strtol(argv[1], &end, 10);
	if (*end || threads < 1 || threads > MAX_THREADS)
		errx(1, "THREADS must be 1 to %d, not '%s'", MAX_THREADS, argv[1]);
	plain = !strcmp(argv[2], "plain");
	read = !strcmp(argv[2], "read");
	stat = !strcmp(argv[2], "stat");
	if (!plain && !read && !stat)
		errx(1, "the events must be plain, read or stat, not '%s'", argv[2]);

	if (sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "SCHED_FIFO");
	for (i = 0; i < (plain ? TRIES : 1); i++) {
		if (!open_group(group[i], read, stat))
			return puts("RESET|-\nRESET, group|-") < 0;
	}
	if (plain)
		open_special_events();

	start_threads(threads);
	if (plain)
		time_everything();
	else
		time_resets();
	return 0;
}
