// SPDX-License-Identifier: GPL-2.0
/* The random events of a round. */
#include "lib/window.h"
#include "stress.h"

static const __u64 configs[] = {
	PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_DUMMY,
	PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES,
	PERF_COUNT_SW_CPU_MIGRATIONS,
};

bool have_pmu(void)
{
	static int pmu = -1;

	if (pmu < 0) {
		struct perf_event_attr attr = sampler_attr(PERF_TYPE_HARDWARE,
							   PERF_COUNT_HW_CPU_CYCLES, 1000000);

		attr.inherit = 0;
		pmu = !event_probe(&attr);
	}
	return pmu;
}

static struct perf_event_attr random_counter(struct round *round)
{
	struct perf_event_attr attr;

	attr = sw_counter(configs[random_below(&round->seed, ARRAY_SIZE(configs))]);
	if (one_in(&round->seed, 5) && have_pmu())
		attr = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	attr.exclude_kernel = one_in(&round->seed, 3);
	if (round->with_times)
		attr.read_format |= FORMAT_TIMES;
	return attr;
}

static struct perf_event_attr random_sampler(struct round *round, bool on_faults)
{
	struct perf_event_attr attr = fault_sampler(1 + random_below(&round->seed, 3));
	__u64 *seed = &round->seed;

	if (!on_faults) {
		__u64 period = (500 + random_below(seed, 2000)) * NSEC_PER_USEC;

		attr = sampler_attr(PERF_TYPE_SOFTWARE, one_in(seed, 2) ? PERF_COUNT_SW_CPU_CLOCK :
				    PERF_COUNT_SW_TASK_CLOCK, period);
		if (!one_in(seed, 3) && have_pmu())
			attr = sampler_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, period);
		/* In the kernel, overflows land in the middle of switches, forks and exits. */
		attr.exclude_kernel = one_in(seed, 8);
	}

	if (one_in(seed, 8)) {
		attr.freq = 1;
		attr.sample_freq = 100 + random_below(seed, 100);
		attr.sample_type |= PERF_SAMPLE_PERIOD;
	}
	if (one_in(seed, 8))
		attr.read_format &= ~PERF_FORMAT_GROUP;
	if (round->with_times)
		attr.read_format |= FORMAT_TIMES;
	if (one_in(seed, 4))
		attr.sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_ID;
	if (one_in(seed, 16)) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.exclude_callchain_user = 1;
	}
	return attr;
}

static int add(struct round *round, struct perf_event_attr attr, int leader, pid_t target)
{
	int event;

	round->rec.target = target;
	event = recording_add(&round->rec, attr, leader);
	if (event >= 0)
		round->account[event].target = target;
	return event;
}

/* Before the storm, some samplers of time get a window. */
static int add_member(struct round *round, struct perf_event_attr attr, int leader)
{
	__u64 window = (10 + random_below(&round->seed, 200)) * NSEC_PER_USEC;
	int event;

	if (!attr.sample_period || is_software(&attr, PERF_COUNT_SW_PAGE_FAULTS) ||
	    one_in(&round->seed, 2))
		return add(round, attr, leader, round->first);

	attr.disabled = 1;
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	event = add(round, attr, leader, round->first);
	if (event < 0)
		return event;
	round->account[event].window = window;
	return set_window(&round->rec, event, window) ?:
	       recording_ioctl(&round->rec, event, PERF_EVENT_IOC_ENABLE, 0) ?: event;
}

/* The leader reports the group, whether it or a sibling samples. */
static int add_group(struct round *round, bool on_faults)
{
	struct perf_event_attr sampler = random_sampler(round, on_faults), attr = sampler;
	bool sibling_samples = one_in(&round->seed, 4);
	int siblings = random_below(&round->seed, 3);
	int leader, ret;

	if (sibling_samples) {
		attr = random_counter(round);
		attr.read_format |= PERF_FORMAT_GROUP;
	}
	leader = add_member(round, reporting(attr), NO_GROUP);
	ret = leader;
	if (ret >= 0 && sibling_samples)
		ret = add_member(round, sampler, leader);
	/* A clock among the siblings throttles the whole group. */
	while (ret >= 0 && siblings--) {
		attr = random_counter(round);
		if (one_in(&round->seed, 4))
			attr = random_sampler(round, false);
		ret = add_member(round, attr, leader);
	}
	return ret;
}

int open_initial_events(struct round *round)
{
	struct perf_event_attr attr = sw_counter(PERF_COUNT_SW_PAGE_FAULTS);
	__u64 *seed = &round->seed;
	int ret;

	round->with_times = one_in(seed, 6);
	round->rec.ring_size = one_in(seed, 5) ? 0 : 1024 * 1024;

	/* Event 0 has the rings for all, and is neither closed nor reset. */
	attr.task = one_in(seed, 2);
	ret = add(round, reporting(attr), NO_GROUP, round->first);
	if (ret >= 0)
		ret = add_group(round, true);
	if (ret >= 0 && one_in(seed, 2))
		ret = add_group(round, false);
	if (ret >= 0 && one_in(seed, 4)) {
		attr = reporting(random_counter(round));
		attr.inherit_thread = one_in(seed, 2);
		attr.remove_on_exec = !attr.inherit_thread;
		ret = add(round, attr, NO_GROUP, round->first);
	}
	recording_route(&round->rec);
	return ret < 0 ? complain("cannot open an event: %s", strerror(-ret)) : 0;
}

/* A new member of a group, or a new group on the first task or on one of its children. */
int open_late_event(struct round *round)
{
	struct recording *rec = &round->rec;
	__u64 *seed = &round->seed;
	int leader = rec->event[random_below(seed, rec->nr_events)].leader;
	struct perf_event_attr attr = random_counter(round);
	pid_t target = round->account[leader].target;
	int event;

	if (one_in(seed, 4))
		attr = random_sampler(round, one_in(seed, 2));
	attr.inherit_stat = one_in(seed, 2);
	attr.remove_on_exec = one_in(seed, 8);

	if (!leader || rec->event[leader].closed || routed) {
		leader = NO_GROUP;
		target = __atomic_load_n(&round->storm->breeder[random_below(seed, MAX_BREEDERS)],
					 __ATOMIC_RELAXED) ?: round->first;
	} else {
		round->account[leader].unbalanced = true;
	}

	event = add(round, attr, leader, target);
	if (event >= 0) {
		recording_route(rec);
		/* Tasks may have reported before it had a ring. */
		round->account[event].unbalanced = true;
		return 0;
	}

	/* The target or the leader is gone, the group outgrew the PMU, or the recording is full. */
	round->stray_ids = true;
	if (event == -ESRCH || event == -ENOSPC ||
	    ((event == -EINVAL || event == -ENODEV) && leader != NO_GROUP))
		return 0;
	return complain("cannot open a late event: %s", strerror(-event));
}

void describe_events(const struct recording *rec)
{
	const struct event *event;
	int i;

	for (i = 0; i < rec->nr_events; i++) {
		event = &rec->event[i];
		complain("event %d: leader %d, type %u, config %llu, %s %llu, read %#llx%s%s%s%s%s",
			 i, event->leader, event->attr.type, event->attr.config,
			 event->attr.freq ? "freq" : "period", event->attr.sample_period,
			 event->attr.read_format, event->attr.exclude_kernel ? ", user" : "",
			 event->attr.inherit_stat ? ", inherit_stat" : "",
			 event->attr.inherit_thread ? ", inherit_thread" : "",
			 event->attr.remove_on_exec ? ", remove_on_exec" : "",
			 event->closed ? ", closed" : "");
	}
}
