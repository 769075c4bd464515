// SPDX-License-Identifier: GPL-2.0
/* A random schedule gives the same records with the fast path as without. */
#define _GNU_SOURCE

#include "lib_fixture.h"
#include "lib_path.h"

/* PERF_EVENTS_TEST_SEED in the environment moves the range. */
#define NR_SEEDS	6
#define NR_OPERATIONS	1200
#define MAX_LIVE	8

enum { LEADER, MINOR_SAMPLER, DUMMY, MINOR_COUNTER, LONE_SAMPLER, NR_EVENTS };

/* A record or a total, without what differs from run to run: ids, addresses and time. */
struct outcome {
	__u64 type, worker, cpu, event, page, nr;
	__u64 value[MAX_MEMBERS];
};

struct run {
	struct outcome *outcome;
	size_t nr;
};

static int open_events(struct recording *rec)
{
	struct perf_event_attr minor = fault_sampler(7), lone = reporting(fault_sampler(5));

	minor.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
	lone.read_format &= ~PERF_FORMAT_GROUP;
	return recording_add(rec, reporting(fault_sampler(PERIOD)), NO_GROUP) < 0 ||
	       recording_add(rec, minor, LEADER) < 0 ||
	       recording_add(rec, sw_counter(PERF_COUNT_SW_DUMMY), LEADER) < 0 ||
	       recording_add(rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), LEADER) < 0 ||
	       recording_add(rec, lone, NO_GROUP) < 0;
}

static int nr_live(struct team *team)
{
	struct worker *w;
	int nr = 0;

	for_each_worker(w, team)
		nr += !w->exited;
	return nr;
}

static struct worker *random_worker(struct team *team, __u64 *seed)
{
	struct worker *w;

	do {
		w = &team->worker[random_below(seed, team->nr_workers)];
	} while (w->exited);
	return w;
}

static int random_ioctl(struct recording *rec, __u64 *seed)
{
	int event = random_below(seed, NR_EVENTS);
	unsigned long scope = random_below(seed, 2) ? PERF_IOC_FLAG_GROUP : 0;
	__u64 period = 2 + random_below(seed, 12);

	if (rec->event[event].closed)
		return 0;

	switch (random_below(seed, 8)) {
	case 0:
		return recording_ioctl(rec, event, PERF_EVENT_IOC_DISABLE, scope);
	case 1:
	case 2:
		return recording_ioctl(rec, event, PERF_EVENT_IOC_RESET, scope);
	case 3:
		if (!rec->event[event].attr.sample_period)
			return 0;
		return recording_ioctl(rec, event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
	default:
		return recording_ioctl(rec, event, PERF_EVENT_IOC_ENABLE, scope);
	}
}

static int random_operation(FIXTURE_DATA(inherit) * self, __u64 *seed)
{
	struct worker *w = random_worker(&self->team, seed);
	unsigned int dice = random_below(seed, 100);

	if (dice < 84) {
		worker_do(w, act_touch, random_below(seed, 6));
	} else if (dice < 88) {
		/* The first thread shares the test's CPU, so no ioctl finds it running. */
		if (w->index)
			worker_do(w, act_move, !random_below(seed, 3));
	} else if (dice < 91) {
		if (nr_live(&self->team) < MAX_LIVE && self->team.nr_workers < MAX_WORKERS)
			spawn_thread(random_below(seed, 2) ? w : self->first);
	} else if (dice < 93) {
		if (w->index)
			worker_exit(w);
	} else {
		team_run(&self->team);
		return random_ioctl(&self->rec, seed) ?: recording_drain(&self->rec);
	}
	return 0;
}

static struct outcome *add_outcome(struct run *run, int event, int cpu, const struct counts *counts)
{
	struct outcome *outcome = &run->outcome[run->nr++];
	int i;

	outcome->event = event;
	outcome->cpu = cpu;
	outcome->nr = counts->nr;
	for (i = 0; i < MAX_MEMBERS; i++)
		outcome->value[i] = counts->member[i].value;
	return outcome;
}

static int compare_outcomes(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct outcome));
}

static int collect(FIXTURE_DATA(inherit) * self, struct run *run)
{
	struct recording *rec = &self->rec;
	struct outcome *outcome;
	struct counts total;
	struct worker *w;
	struct record *r;
	int cpu;

	run->nr = 0;
	run->outcome = calloc(rec->nr_records + nr_cpus(), sizeof(*run->outcome));
	if (!run->outcome)
		die("calloc");

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		outcome = add_outcome(run, r->event, r->ring, &r->counts);
		outcome->type = r->header.type;
		for_each_worker(w, &self->team) {
			if (w->tid != r->tid)
				continue;
			outcome->worker = w->index;
			if (r->addr)
				outcome->page = (r->addr - (unsigned long)w->arena) / page_size();
		}
	}
	for (cpu = 0; cpu < nr_cpus(); cpu++) {
		if (recording_read(rec, LEADER, cpu, &total))
			return complain("cannot read the group");
		add_outcome(run, LEADER, cpu, &total);
	}
	qsort(run->outcome, run->nr, sizeof(*run->outcome), compare_outcomes);
	return 0;
}

static int play(FIXTURE_DATA(inherit) * self, __u64 seed, long level, struct run *run)
{
	long mark = fast_switches();
	int i;

	start_over(self);
	if (change_setting(FAST_SWITCH, level) || open_events(&self->rec))
		return complain("cannot set up level %ld", level);
	spawn_threads(self->first, 4, 0);

	for (i = 0; i < NR_OPERATIONS; i++) {
		if (i == NR_OPERATIONS * 3 / 4) {
			team_run(&self->team);
			recording_close(&self->rec, DUMMY);
		}
		if (random_operation(self, &seed))
			return complain("operation %d failed", i);
	}
	team_exit(&self->team);

	if (check_streams(&self->rec, LEADER, RESETS) || check_path(&self->rec, mark))
		return -1;
	return collect(self, run);
}

static void print_outcome(const char *path, const struct outcome *o)
{
	complain("%s: type %llu, worker %llu, CPU %llu, event %llu, page %llu: %llu %llu %llu %llu",
		 path, o->type, o->worker, o->cpu, o->event, o->page, o->value[0], o->value[1],
		 o->value[2], o->value[3]);
}

static int compare_runs(const struct run *slow, const struct run *fast)
{
	size_t i;

	for (i = 0; i < slow->nr && i < fast->nr; i++) {
		if (compare_outcomes(&slow->outcome[i], &fast->outcome[i])) {
			print_outcome("slow", &slow->outcome[i]);
			print_outcome("fast", &fast->outcome[i]);
			return -1;
		}
	}
	return slow->nr == fast->nr ? 0 : complain("%zu records, then %zu", slow->nr, fast->nr);
}

TEST_F(inherit, same_schedule_same_records)
{
	const char *text = getenv("PERF_EVENTS_TEST_SEED");
	__u64 base = text ? strtoull(text, NULL, 0) : 1, seed;
	struct run slow = {}, fast = {};

	if (geteuid())
		SKIP(return, "needs root");
	for (seed = base; seed < base + NR_SEEDS; seed++) {
		int err = play(self, seed, FAST_OFF, &slow) ?:
			  play(self, seed, FAST_DEFAULT, &fast) ?: compare_runs(&slow, &fast);

		ASSERT_EQ(0, err)
			TH_LOG("seed %llu", seed);
		free(slow.outcome);
		free(fast.outcome);
	}
}

TEST_HARNESS_MAIN
