// SPDX-License-Identifier: GPL-2.0
/* The steps that act on events, and the signal handlers that do. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "plain.h"

#define SAMPLER_RING	(256 * 1024)
/* A leader writes the records of its group's throttling, even if it only counts. */
#define COUNTER_RING	(32 * 1024)
/* A handler then stops restarting its event, so that a storm of signals ends. */
#define MAX_SIGNALS	500

static struct kind kinds[] = {
	{ "cpu-clock",	  CLOCK,    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
	  .in_kernel = true },
	{ "task-clock",	  CLOCK,    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
	  .in_kernel = true },
	{ "cycles",	  HARDWARE, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", HARDWARE, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "faults",	  EXACT,    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
	  .disturbed = true },
	{ "minor-faults", EXACT,    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN,
	  .disturbed = true },
	{ "switches",	  EXACT,    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES,
	  .in_kernel = true, .disturbed = true },
	{ "migrations",	  EXACT,    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS,
	  .in_kernel = true },
	{ "dummy",	  EXACT,    PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
	{ "tracepoint",	  EXACT,    PERF_TYPE_TRACEPOINT, .in_kernel = true },
	{ "breakpoint",	  EXACT,    PERF_TYPE_BREAKPOINT },
	{ "nonsense",	  EXACT,    PERF_TYPE_SOFTWARE, 1000 },
};

const struct kind *find_kind(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(name, kinds[i].name))
			return &kinds[i];
	}
	return NULL;
}

/* The first and the last event of a kind sleep, to patch the kernel's text. */
void hold_kinds(void)
{
	long id = tracepoint_id("syscalls/sys_enter_getppid");

	if (id < 0)
		die("no tracepoint for getppid()");

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct perf_event_attr attr = output_attr();

		if (kinds[i].type == PERF_TYPE_TRACEPOINT)
			kinds[i].config = id;
		attr.type = kinds[i].type;
		attr.config = kinds[i].config;
		/* What cannot be opened here is for a program to observe. */
		event_open(&attr, 0, -1, -1);
	}
}

static int control(struct event *event, unsigned long request, unsigned long arg)
{
	return ioctl(event->fd, request, arg) ? -errno : 0;
}

static void note_state(struct event *event, bool on)
{
	/* A sampler may have reached its limit, and been disabled by that. */
	if (on && event->leader->on && (!event->on || samples(event)))
		event->late = true;
	event->on = on;
}

static void react(struct event *event)
{
	if (event->reactions & (REACT_REFRESH | REACT_ENABLE))
		note_state(event, true);
	if (++event->nr_signals >= MAX_SIGNALS)
		return;
	if (event->reactions & REACT_DISABLE)
		control(event, PERF_EVENT_IOC_DISABLE, 0);
	if (event->reactions & REACT_RESET)
		control(event, PERF_EVENT_IOC_RESET, 0);
	if (event->reactions & REACT_PERIOD)
		control(event, PERF_EVENT_IOC_PERIOD, (unsigned long)&event->attr.sample_period);
	if (event->reactions & REACT_REFRESH)
		control(event, PERF_EVENT_IOC_REFRESH, 1);
	if (event->reactions & REACT_ENABLE)
		control(event, PERF_EVENT_IOC_ENABLE, 0);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	int saved = errno;

	if (signal == SIGTRAP) {
		/* si_perf_data, for which the C library has no name */
		react(&program->events[((unsigned long *)&info->si_addr)[1]]);
	} else {
		struct event *event = &program->events[signal - SIGRTMIN];

		event->nr_hangups += info->si_code == POLL_HUP;
		react(event);
	}
	errno = saved;
}

void catch_signals(void)
{
	struct sigaction action = {
		.sa_sigaction	= on_signal,
		.sa_flags	= SA_SIGINFO | SA_RESTART,
	};

	sigaction(SIGTRAP, &action, NULL);
	for (int i = 0; i < MAX_EVENTS; i++)
		sigaction(SIGRTMIN + i, &action, NULL);
}

static void ask_for_signals(struct event *event)
{
	struct f_owner_ex owner = { F_OWNER_TID, gettid() };

	if (fcntl(event->fd, F_SETOWN_EX, &owner) ||
	    fcntl(event->fd, F_SETSIG, SIGRTMIN + (event - program->events)) ||
	    fcntl(event->fd, F_SETFL, O_ASYNC))
		die("fcntl");
}

int do_open(struct step *step)
{
	struct event *event = step->event;
	size_t size = samples(event) ? SAMPLER_RING : COUNTER_RING;
	int fd = event_open(&event->attr, event->pid, event->cpu, event->leader->fd);

	if (fd < 0)
		return fd;

	note_state(event, !event->attr.disabled || event->attr.enable_on_exec);
	event->late |= event->attr.disabled && event->attr.enable_on_exec;
	event->fd = fd;
	event->id = event_id(fd);
	if (event->signals)
		ask_for_signals(event);
	observe(step, event, "mmap", -ring_map(&event->ring, fd, event->small_ring ? 0 : size));
	return 0;
}

int do_close(struct step *step)
{
	struct event *event = step->event;
	int fd = event->fd;

	/* Looking in the ring would take page faults. */
	for (struct event *member = program->events; member < events_end(); member++) {
		if (member->leader == event->leader && overflows_by_time(member))
			event->throttled = true;
	}
	ring_unmap(&event->ring);
	event->fd = -1;
	return close(fd) ? -errno : 0;
}

static int control_group(struct step *step, unsigned long request)
{
	for (struct event *event = program->events; event < events_end(); event++) {
		if (request != PERF_EVENT_IOC_RESET &&
		    (step->group ? event->leader == step->event->leader : event == step->event))
			note_state(event, request == PERF_EVENT_IOC_ENABLE);
	}
	return control(step->event, request, step->group ? PERF_IOC_FLAG_GROUP : 0);
}

int do_enable(struct step *step)
{
	return control_group(step, PERF_EVENT_IOC_ENABLE);
}

int do_disable(struct step *step)
{
	return control_group(step, PERF_EVENT_IOC_DISABLE);
}

int do_reset(struct step *step)
{
	return control_group(step, PERF_EVENT_IOC_RESET);
}

int do_refresh(struct step *step)
{
	if (samples(step->event) && !step->event->attr.inherit)
		note_state(step->event, true);
	return control(step->event, PERF_EVENT_IOC_REFRESH, step->number);
}

int do_period(struct step *step)
{
	struct event *event = step->event;
	__u64 period = to_period(event, step->number);

	/* A clock that was opened with a frequency has turned it into a period. */
	if (event->attr.freq && event->kind->nature == CLOCK && period)
		period = NSEC_PER_SEC / period;
	if (event->kind->nature == CLOCK && period && period < event->shortest_period * UNIT_NS)
		event->shortest_period = 1.0 * period / UNIT_NS;
	return control(event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
}

int do_stop(struct step *step)
{
	for (struct event *event = program->events; event < events_end(); event++)
		event->on = false;
	return prctl(PR_TASK_PERF_EVENTS_DISABLE) ? -errno : 0;
}

int do_start(struct step *step)
{
	for (struct event *event = program->events; event < events_end(); event++) {
		if (event->fd > 0)
			note_state(event, true);
	}
	return prctl(PR_TASK_PERF_EVENTS_ENABLE) ? -errno : 0;
}

int do_limit(struct step *step)
{
	int err = set_max_sample_rate(step->number);

	await_tick();
	return err;
}

static void observe_member(struct step *step, const struct member *member)
{
	for (struct event *event = program->events; event < events_end(); event++) {
		if (!event->kind || event->id != member->id)
			continue;
		observe_count(step, event, "count", member->value);
		observe_overflows(step, event, "lost", member->lost);
		return;
	}
	observe(step, step->event, "stranger", 1);
}

int do_read(struct step *step)
{
	struct event *event = step->event;
	__u64 words[3 + 3 * MAX_EVENTS];
	struct counts counts;
	ssize_t size = read(event->fd, words, sizeof(words));

	if (size < 0)
		return -errno;
	observe(step, event, "bytes", size);
	if (!size)
		return 0;
	if (parse_counts(words, size, event->attr.read_format, &counts))
		return -EBADMSG;

	for (__u64 i = 0; i < counts.nr; i++)
		observe_member(step, &counts.member[i]);
	observe_time(step, event, "enabled", counts.enabled);
	observe_time(step, event, "running", counts.running);
	observe(step, event, "overran", counts.running > counts.enabled);
	if (event->ring.page && event->kind->nature == EXACT)
		observe_count(step, event, "page", event->ring.page->offset);
	return 0;
}
