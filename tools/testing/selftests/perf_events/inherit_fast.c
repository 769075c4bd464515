// SPDX-License-Identifier: GPL-2.0
/* Which switches take the fast path. The counts are exact on either. */
#define _GNU_SOURCE

#include <linux/hw_breakpoint.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/fixture.h"
#include "lib/path.h"
#include "lib/race.h"

#define ROUNDS	40

static int set_level(long level)
{
	return change_setting(FAST_SWITCH, level);
}

/* How many of the 2 * ROUNDS switches between @a and @b were fast. */
static long alternate(struct worker *a, struct worker *b)
{
	long mark;
	int i;

	team_run(a->team);
	mark = fast_switches();
	for (i = 0; i < ROUNDS; i++) {
		worker_do(a, act_touch, 2);
		worker_do(b, act_touch, 3);
	}
	team_run(a->team);
	return fast_switches() - mark;
}

static long alternate_new_threads(struct worker *parent)
{
	struct worker *a = spawn_thread(parent);

	return alternate(a, spawn_thread(parent));
}

/* Some other task may come between the two, now and then. */
#define EXPECT_FAST(swaps)	EXPECT_GE(swaps, ROUNDS)
/* The threads of an earlier round may still be on their way to sleep. */
#define EXPECT_SLOW(swaps)	EXPECT_LE(swaps, 2)
#define EXPECT_EXACT(flags)	EXPECT_EQ(0, check_samples(&self->rec, &self->team, 0, flags))

TEST_F(inherit, setting_takes_0_to_2)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	EXPECT_EQ(0, set_level(FAST_OFF));
	EXPECT_EQ(0, set_level(FAST_MAX));
	EXPECT_EQ(-EINVAL, set_level(FAST_OFF - 1));
	EXPECT_EQ(-EINVAL, set_level(FAST_MAX + 1));
}

/* It would tell one user when the threads of another switch. */
TEST_F(inherit, count_is_for_root_only)
{
	struct stat st;

	ASSERT_EQ(0, stat(FAST_SWITCH_COUNT, &st));
	EXPECT_EQ(0, st.st_mode & 0077);
}

TEST_F(inherit, fast_between_threads_processes_and_generations)
{
	struct worker *process;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_CPU_CLOCK), 0));
	ASSERT_EQ(4, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_TASK_CLOCK), 0));
	EXPECT_FAST(alternate_new_threads(self->first));
	process = spawn_process(self->first + 1);
	EXPECT_FAST(alternate(process, self->first + 2));
	EXPECT_FAST(alternate(process, spawn_thread(process)));
	EXPECT_EXACT(EXACT);
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 0));
}

TEST_F(inherit, fast_with_inherit_stat)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, reporting(fault_sampler(PERIOD))));
	EXPECT_FAST(alternate_new_threads(self->first));
	team_exit(&self->team);
	EXPECT_EXACT(EXACT);
	EXPECT_EQ(0, check_exit_records(&self->rec, &self->team, 0));
}

TEST_F_PER_CPU(inherit, slow_with_the_first_thread)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	EXPECT_SLOW(alternate(self->first, spawn_thread(self->first)));
	EXPECT_EXACT(EXACT);
}

TEST_F(inherit, setting_applies_at_each_switch)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	EXPECT_FAST(alternate_new_threads(self->first));
	ASSERT_EQ(0, set_level(FAST_OFF));
	EXPECT_SLOW(alternate(self->first + 1, self->first + 2));
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	EXPECT_FAST(alternate(self->first + 1, self->first + 2));
	EXPECT_EXACT(EXACT);
}

TEST_F(inherit, slow_for_life_if_born_while_off)
{
	struct worker *early;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(0, set_level(FAST_OFF));
	early = spawn_thread(self->first);
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	EXPECT_SLOW(alternate(early, spawn_thread(self->first)));
	EXPECT_EXACT(EXACT);
}

static void expect_beside(struct __test_metadata *_metadata, FIXTURE_DATA(inherit) * self,
			  struct perf_event_attr attr, bool fast)
{
	long swaps;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add(&self->rec, attr, NO_GROUP));
	swaps = alternate_new_threads(self->first);
	if (fast)
		EXPECT_FAST(swaps);
	if (!fast)
		EXPECT_SLOW(swaps);
	EXPECT_EXACT(EXACT);
}

TEST_F(inherit, fast_with_times_in_samples)
{
	struct perf_event_attr attr = fault_sampler(PERIOD);

	attr.read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED;
	expect_beside(_metadata, self, attr, true);
}

TEST_F(inherit, fast_with_times_in_exit_records)
{
	struct perf_event_attr attr = reporting(sw_counter(PERF_COUNT_SW_PAGE_FAULTS));

	attr.read_format |= PERF_FORMAT_TOTAL_TIME_RUNNING;
	expect_beside(_metadata, self, attr, true);
}

TEST_F(inherit, slow_with_a_tracepoint)
{
	long id = tracepoint_id("syscalls/sys_enter_getppid");

	expect_beside(_metadata, self, counter_attr(PERF_TYPE_TRACEPOINT, id), false);
}

static struct perf_event_attr breakpoint_attr(void)
{
	struct perf_event_attr attr = counter_attr(PERF_TYPE_BREAKPOINT, 0);
	static __u32 never_written;

	attr.bp_type = HW_BREAKPOINT_W;
	attr.bp_addr = (unsigned long)&never_written;
	attr.bp_len = sizeof(never_written);
	return attr;
}

TEST_F(inherit, slow_with_a_breakpoint)
{
	expect_beside(_metadata, self, breakpoint_attr(), false);
}

/* End the recording, and begin one in which @tid gets slots at its next fork. */
static int record_again(FIXTURE_DATA(inherit) * self, pid_t tid)
{
	recording_free(&self->rec);
	routed = true;
	recording_init(&self->rec, tid);
	if (recording_add_group(&self->rec, fault_sampler(PERIOD)))
		return -1;
	recording_route(&self->rec);
	return 0;
}

TEST_F(inherit, fast_after_an_earlier_recording_that_gave_no_slots)
{
	struct worker *veteran;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add(&self->rec, breakpoint_attr(), NO_GROUP));
	veteran = spawn_process(self->first);
	ASSERT_EQ(0, record_again(self, veteran->tid));
	EXPECT_FAST(alternate(veteran, spawn_thread(veteran)));
}

/* Returns the signal, once the tracee has left the CPU: any request waits for that. */
static int wait_for_stop(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid ||
	    ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD))
		die("ptrace");
	return WSTOPSIG(status);
}

/*
 * The fast switches between a process and the child that it waits for in vfork().
 * With @sigtrap, an event has overflowed in that system call and has been closed.
 */
static long switches_in_vfork(FIXTURE_DATA(inherit) * self, bool sigtrap)
{
	struct perf_event_attr attr = sw_counter(PERF_COUNT_SW_CONTEXT_SWITCHES);
	bool in_call;
	long mark;
	pid_t pid;
	int fd;

	pin_to(0);
	pid = fork();
	if (!pid) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		kill(getpid(), SIGSTOP);
		syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
		_exit(0);
	}
	pin_to(1);

	attr.exclude_kernel = 0;
	attr.sample_period = 1;
	attr.sigtrap = sigtrap;
	attr.remove_on_exec = 1;
	wait_for_stop(pid);
	fd = event_open(&attr, pid, -1, -1);
	if (fd < 0 || ptrace(PTRACE_SYSCALL, pid, 0, 0))
		die("cannot watch the process");
	in_call = wait_for_stop(pid) == (SIGTRAP | 0x80);
	close(fd);
	if (record_again(self, pid))
		die("cannot record");

	/* If it was preempted on its way there, it has had its signal already. */
	mark = fast_switches();
	if (in_call)
		ptrace(PTRACE_DETACH, pid, 0, 0);
	else
		kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	return fast_switches() - mark;
}

TEST_F(inherit, slow_while_a_closed_event_has_sigtrap_work_queued)
{
	long without = 0, with = 0;
	int i;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	for (i = 0; i < 5; i++) {
		without += switches_in_vfork(self, false);
		with += switches_in_vfork(self, true);
	}
	EXPECT_GT(without, 0);
	EXPECT_EQ(0, with);
}

TEST_F(inherit, slow_with_sigtrap)
{
	struct perf_event_attr attr = sw_counter(PERF_COUNT_SW_DUMMY);

	attr.sample_period = 1;
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	expect_beside(_metadata, self, attr, false);
}

TEST_F(inherit, fast_with_times_that_only_read_gives)
{
	struct perf_event_attr attr = sw_counter(PERF_COUNT_SW_PAGE_FAULTS);

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	attr.read_format |= FORMAT_TIMES;
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	ASSERT_EQ(3, recording_add(&self->rec, attr, NO_GROUP));
	EXPECT_FAST(alternate_new_threads(self->first));
	EXPECT_EXACT(EXACT);
	EXPECT_EQ(0, check_totals(&self->rec, &self->team, 3));
}

/* Routed, the first thread may hold a clone at the close, and then its children stay slow. */
TEST_F_PER_CPU(inherit, slow_after_a_member_is_closed_until_new_threads_are_born)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	EXPECT_FAST(alternate_new_threads(self->first));
	recording_close(&self->rec, 2);
	EXPECT_SLOW(alternate(self->first + 1, self->first + 2));
	EXPECT_FAST(alternate_new_threads(self->first));
	EXPECT_SLOW(alternate(self->first + 1, self->first + 3));
	EXPECT_EXACT(ANY_MEMBERS);
}

TEST_F_PER_CPU(inherit, slow_between_threads_born_before_and_after_a_new_member)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	EXPECT_FAST(alternate_new_threads(self->first));
	ASSERT_EQ(3, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), 0));
	EXPECT_FAST(alternate_new_threads(self->first));
	EXPECT_SLOW(alternate(self->first + 1, self->first + 3));
	EXPECT_EXACT(ANY_MEMBERS);
}

TEST_F(inherit, slow_after_an_event_is_opened_on_the_thread)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	EXPECT_FAST(alternate_new_threads(self->first));
	self->rec.target = self->first[1].tid;
	ASSERT_EQ(3, recording_add(&self->rec, sw_counter(PERF_COUNT_SW_DUMMY), NO_GROUP));
	EXPECT_SLOW(alternate(self->first + 1, self->first + 2));
	EXPECT_EXACT(EXACT);
}

/* Only some threads may have it off, during an ioctl or when it has failed for them. */
TEST_F(inherit, slow_while_a_member_is_disabled)
{
	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	ASSERT_EQ(0, recording_add_group(&self->rec, fault_sampler(PERIOD)));
	EXPECT_FAST(alternate_new_threads(self->first));
	ASSERT_EQ(0, recording_ioctl(&self->rec, 2, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_SLOW(alternate(self->first + 1, self->first + 2));
	EXPECT_SLOW(alternate_new_threads(self->first));
	ASSERT_EQ(0, recording_ioctl(&self->rec, 2, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_FAST(alternate(self->first + 1, self->first + 3));
	EXPECT_EXACT(EXACT);
}

/* Memory may be too fragmented for more, and the thread would be slow for life. */
TEST_F(inherit, many_slots_take_no_more_than_a_page_at_a_time)
{
	struct perf_event_attr attr = counter_attr(PERF_TYPE_TRACEPOINT,
						   tracepoint_id("kmem/kmalloc"));
	struct counts large;
	char filter[64];
	int fd;

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	while (self->rec.nr_events < MAX_EVENTS - 4)
		ASSERT_GE(recording_add(&self->rec, sw_counter(PERF_COUNT_SW_DUMMY), NO_GROUP), 0);
	ASSERT_EQ(MAX_EVENTS - 4, recording_add_group(&self->rec, fault_sampler(PERIOD)));

	attr.inherit = 0;
	attr.exclude_kernel = 0;
	fd = event_open(&attr, -1, 0, -1);
	ASSERT_GE(fd, 0);
	snprintf(filter, sizeof(filter), "common_pid == %d && bytes_req > %zu", self->first->tid,
		 page_size());
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_RESET, 0));

	EXPECT_FAST(alternate_new_threads(self->first));
	ASSERT_EQ(0, event_read(fd, attr.read_format, &large));
	EXPECT_EQ(0, large.member[0].value);
	EXPECT_EQ(0, check_samples(&self->rec, &self->team, MAX_EVENTS - 4, EXACT));
	close(fd);
}

static int turn_off_and_on(struct recording *rec, int iteration)
{
	int err = set_level(FAST_OFF);

	usleep(50);
	return err ?: set_level(FAST_DEFAULT);
}

TEST_F(inherit, setting_races_with_switches)
{
	const struct race race = { .disturb = turn_off_and_on };

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_EQ(0, set_level(FAST_DEFAULT));
	EXPECT_EQ(0, run_race(&self->rec, &self->team, fault_sampler(PERIOD), &race));
}

TEST_HARNESS_MAIN
