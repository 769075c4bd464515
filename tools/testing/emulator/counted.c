// SPDX-License-Identifier: GPL-2.0
/*
 * counted SKID [SLOWNESS]: check the x86 guest's counters against code whose every
 * instruction is known, and print TAP. SLOWNESS is the cycles that this CPU adds to each.
 */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define ROUNDS		10000
#define PAGE		4096
#define RING_PAGES	64
#define PERIOD		100003

enum { INSTRUCTIONS, BRANCHES, CYCLES, NR_EVENTS };

static const __u64 configs[NR_EVENTS] = {
	PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES,
};

static char *pages;
static long skid, slowness;
static int failed;

/* The loop itself is two instructions and three cycles. */
#define LOOP(name, body)							\
	static void name(long rounds)						\
	{									\
		char *page = pages;						\
										\
		asm volatile("1:" body "; dec %0; jnz 1b"			\
			     : "+b" (rounds), "+S" (page)			\
			     : : "rax", "rcx", "rdx", "rdi", "r11", "memory");	\
	}

LOOP(plain, "nop; nop; nop")
LOOP(multiplies, "imul %%rax, %%rax; mul %%rbx")
LOOP(divides, "xor %%edx, %%edx; div %%rbx")
LOOP(branches, "jmp 2f; 2: lea 3f(%%rip), %%rax; jmp *%%rax; 3:")
LOOP(strings, "mov %%rsi, %%rdi; mov $9, %%ecx; rep stosb")
LOOP(faults, "nop; mov (%%rsi), %%al; add $4096, %%rsi")
LOOP(calls_kernel, "mov $110, %%eax; syscall")

static void result(bool ok, const char *name)
{
	printf("%sok - %s, CPU %d\n", ok ? "" : "not ", name, sched_getcpu());
	failed |= !ok;
}

static int open_event(struct perf_event_attr attr, int event)
{
	int fd;

	attr.size = sizeof(attr);
	attr.config = configs[event];
	fd = syscall(SYS_perf_event_open, &attr, 0, sched_getcpu(), -1, 0);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static long count(struct perf_event_attr attr, int event, void (*loop)(long), long rounds)
{
	int fd = open_event(attr, event);
	long value;

	madvise(pages, 2L * ROUNDS * PAGE, MADV_DONTNEED);
	loop(rounds);
	if (read(fd, &value, sizeof(value)) < 0)
		err(1, "read");
	close(fd);
	return value;
}

/* What ROUNDS more rounds add. The first run is for the dynamic linker. */
static long added(struct perf_event_attr attr, int event, void (*loop)(long))
{
	long once;

	count(attr, event, loop, 1);
	once = count(attr, event, loop, ROUNDS);
	return count(attr, event, loop, 2 * ROUNDS) - once;
}

static void expect(const char *name, void (*loop)(long), long instructions, long nr_branches,
		   long cycles)
{
	const long each[NR_EVENTS] = {
		instructions, nr_branches, cycles + slowness * instructions,
	};
	bool ok = true;

	for (int event = 0; event < NR_EVENTS; event++) {
		long value = added((struct perf_event_attr) { .exclude_kernel = 1 }, event, loop);

		if (value != each[event] * ROUNDS) {
			printf("# event %d: %ld, not %ld\n", event, value, each[event] * ROUNDS);
			ok = false;
		}
	}
	result(ok, name);
}

static void kernel_filter(void)
{
	struct perf_event_attr attr = { .exclude_user = 1 };

	result(added(attr, INSTRUCTIONS, calls_kernel) > 30 * ROUNDS &&
	       count(attr, INSTRUCTIONS, plain, 1000 * ROUNDS) < 5 * 1000 * ROUNDS / 2,
	       "the kernel is counted by itself");
}

/* Each sample reads its own counter, which has run on for the skid. */
static void sample_skid(void)
{
	struct perf_event_attr attr = {
		.exclude_kernel	= 1,
		.sample_period	= PERIOD,
		.sample_type	= PERF_SAMPLE_READ,
	};
	int fd = open_event(attr, INSTRUCTIONS);
	struct perf_event_mmap_page *ring;
	long nr, least = PERIOD, most = 0;
	struct {
		struct perf_event_header header;
		long value;
	} *sample;

	ring = mmap(NULL, (RING_PAGES + 1) * PAGE, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "mmap");
	plain(100 * PERIOD / 5 + 1000);
	close(fd);

	sample = (void *)ring + PAGE;
	for (nr = 0; nr < ring->data_head / sizeof(*sample); nr++) {
		long late = sample[nr].value - (nr + 1) * PERIOD;

		least = late < least ? late : least;
		most = late > most ? late : most;
	}
	printf("# %ld samples, %ld to %ld instructions late\n", nr, least, most);
	result(nr == 100 && most <= skid * 3 / 2 + !!skid && most >= skid && least >= 0,
	       "overflows come after the skid");
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(1, "usage: counted SKID [SLOWNESS]");
	skid = atol(argv[1]);
	slowness = argc > 2 ? atol(argv[2]) : 0;

	pages = mmap(NULL, 2L * ROUNDS * PAGE, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		err(1, "mmap");

	expect("plain instructions", plain, 5, 1, 6);
	expect("multiplications", multiplies, 4, 1, 9);
	expect("divisions", divides, 4, 1, 24);
	expect("branches", branches, 5, 3, 8);
	expect("a string instruction retires once", strings, 5, 1, 15);
	expect("an instruction that faults retires once", faults, 5, 1, 6);
	expect("system calls", calls_kernel, 4, 1, 5);
	kernel_filter();
	sample_skid();
	return failed;
}
