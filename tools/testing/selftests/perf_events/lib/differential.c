// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "differential.h"
#include "path.h"
#include "truth.h"

#define NR_OPERATIONS	1200
#define MAX_LIVE	8

enum {
	LEADER, MINOR_SAMPLER, DUMMY, MINOR_COUNTER, LONE_SAMPLER,
	EXTRA_LEADER, EXTRA_SAMPLER, EXTRA_COUNTER,
};

/* A record or a total, without what differs from run to run: ids, addresses and time. */
struct outcome {
	__u64 type, worker, lane, event, page, nr;
	__u64 value[MAX_MEMBERS];
};

struct run {
	struct outcome *outcome;
	size_t nr;
};

struct game {
	struct team *team;
	struct recording *rec;
	struct ledger ledger;
	enum extra_group extra;
	__u64 seed;
	__u64 throttled;	/* faults, over all runs */
};

static bool throttles(const struct game *game)
{
	return game->extra == THROTTLED_CLOCK || game->extra == THROTTLED_CYCLES;
}

static int open_events(struct recording *rec)
{
	struct perf_event_attr minor = fault_sampler(7), lone = reporting(fault_sampler(5));

	minor.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
	lone.read_format &= ~PERF_FORMAT_GROUP;
	return recording_add(rec, reporting(fault_sampler(11)), NO_GROUP) < 0 ||
	       recording_add(rec, minor, LEADER) < 0 ||
	       recording_add(rec, sw_counter(PERF_COUNT_SW_DUMMY), LEADER) < 0 ||
	       recording_add(rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), LEADER) < 0 ||
	       recording_add(rec, lone, NO_GROUP) < 0;
}

static int open_extra_group(struct game *game)
{
	struct perf_event_attr attr = counter_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct recording *rec = game->rec;

	if (game->extra == NO_EXTRA_GROUP)
		return 0;
	if (game->extra == THROTTLED_CLOCK)
		attr = sampler_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 100000);
	if (game->extra == THROTTLED_CYCLES)
		attr = sampler_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 30000);
	attr.pinned = game->extra == STARVED_CYCLES;
	attr.read_format |= PERF_FORMAT_GROUP;
	attr.exclude_kernel = 0;

	/* The first sample of a tick throttles. */
	return (throttles(game) && set_max_sample_rate(100)) ||
	       recording_add(rec, reporting(attr), NO_GROUP) < 0 ||
	       recording_add(rec, fault_sampler(3), EXTRA_LEADER) < 0 ||
	       recording_add(rec, sw_counter(PERF_COUNT_SW_PAGE_FAULTS_MIN), EXTRA_LEADER) < 0;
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

static int random_ioctl(struct game *game)
{
	struct ledger *ledger = &game->ledger;
	struct recording *rec = game->rec;
	int event = random_below(&game->seed, rec->nr_events);
	unsigned long scope = random_below(&game->seed, 2) ? PERF_IOC_FLAG_GROUP : 0;
	__u64 period = 2 + random_below(&game->seed, 12);

	if (rec->event[event].closed)
		return 0;

	switch (random_below(&game->seed, 8)) {
	case 0:
		return ledger_ioctl(ledger, event, PERF_EVENT_IOC_DISABLE, scope);
	case 1:
	case 2:
		return ledger_ioctl(ledger, event, PERF_EVENT_IOC_RESET, scope);
	case 3:
		if (routed || !rec->event[event].attr.sample_period)
			return 0;
		if (event == EXTRA_LEADER)
			period *= rec->event[event].attr.sample_period / 4;
		return recording_ioctl(rec, event, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
	default:
		return ledger_ioctl(ledger, event, PERF_EVENT_IOC_ENABLE, scope);
	}
}

static int random_operation(struct game *game)
{
	struct team *team = game->team;
	struct worker *w = random_worker(team, &game->seed);
	unsigned int dice = random_below(&game->seed, 100);
	bool starves = game->extra == STARVED_CYCLES;

	/* No parent is starved: what a failed group passes on to a child is left open. */
	if (dice < 1 && starves && w->index)
		return ledger_starve(&game->ledger, EXTRA_LEADER, w, random_below(&game->seed, 6));

	if (dice < 84) {
		worker_do(w, act_touch, random_below(&game->seed, 6));
	} else if (dice < 88) {
		/* The first thread shares the test's CPU, so no ioctl finds it running. */
		if (w->index)
			worker_do(w, act_move, !random_below(&game->seed, 3));
	} else if (dice < 91) {
		if (nr_live(team) < MAX_LIVE && team->nr_workers < MAX_WORKERS)
			spawn_thread(random_below(&game->seed, 2) && !starves ? w : team->worker);
	} else if (dice < 93) {
		if (w->index)
			worker_exit(w);
	} else {
		team_run(team);
		return random_ioctl(game) ?: recording_drain(game->rec);
	}
	return 0;
}

static struct outcome *add_outcome(struct run *run, int event, int lane,
				   const struct counts *counts)
{
	struct outcome *outcome = &run->outcome[run->nr++];
	int i;

	outcome->event = event;
	outcome->lane = lane;
	outcome->nr = counts->nr;
	for (i = 0; i < MAX_MEMBERS; i++)
		outcome->value[i] = counts->member[i].value;
	/* Cycles are not the same twice. */
	if (event >= EXTRA_LEADER)
		outcome->value[0] = 0;
	return outcome;
}

static int compare_outcomes(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct outcome));
}

static int collect(struct game *game, struct run *run)
{
	struct recording *rec = game->rec;
	struct outcome *outcome;
	struct counts total;
	struct worker *w;
	struct record *r;
	int lane;

	run->nr = 0;
	run->outcome = calloc(rec->nr_records + nr_lanes(), sizeof(*run->outcome));
	if (!run->outcome)
		die("calloc");

	for (r = rec->record; r < rec->record + rec->nr_records; r++) {
		if (r->event >= EXTRA_LEADER && throttles(game))
			continue;
		outcome = add_outcome(run, r->event, r->lane, &r->counts);
		outcome->type = r->header.type;
		for_each_worker(w, game->team) {
			if (w->tid != r->tid)
				continue;
			outcome->worker = w->index;
			if (r->addr)
				outcome->page = (r->addr - (unsigned long)w->arena) / page_size();
		}
	}
	for (lane = 0; lane < nr_lanes(); lane++) {
		if (recording_read(rec, LEADER, lane, &total))
			return complain("cannot read the group");
		add_outcome(run, LEADER, lane, &total);
	}
	qsort(run->outcome, run->nr, sizeof(*run->outcome), compare_outcomes);
	return 0;
}

/* Nothing races here, so only a throttle that comes in mid-fault can leave a count in doubt. */
static int check_truth(struct game *game)
{
	const struct evidence *evidence = &game->ledger.evidence;

	if (ledger_check(&game->ledger))
		return -1;
	game->throttled += evidence->throttled;
	if (!evidence->exact || (evidence->bounded && !throttles(game)))
		return complain("%llu counts are known exactly, and %llu are not", evidence->exact,
				evidence->bounded);
	return 0;
}

static int play(struct game *game, __u64 seed, long level, struct run *run)
{
	struct recording *rec = game->rec;
	struct team *team = game->team;
	long mark = fast_switches();
	int i;

	team_free(team);
	recording_free(rec);
	team_init(team, rec);
	ledger_init(&game->ledger, rec, team);
	game->seed = seed;
	if (change_setting(FAST_SWITCH, level) || open_events(rec) || open_extra_group(game))
		return complain("cannot set up level %ld", level);
	spawn_threads(team->worker, 4, 0);

	for (i = 0; i < NR_OPERATIONS; i++) {
		if (i == NR_OPERATIONS * 3 / 4) {
			team_run(team);
			/* read() is checked while threads live, too. */
			if (check_truth(game))
				return complain("at level %ld, before the close", level);
			ledger_close(&game->ledger, DUMMY);
		}
		if (random_operation(game))
			return complain("operation %d failed", i);
	}
	team_exit(team);

	if (check_truth(game) || check_streams(rec, LEADER, RESETS) || check_path(rec, mark))
		return complain("at level %ld", level);
	return collect(game, run);
}

static void print_outcome(const char *path, const struct outcome *o)
{
	complain("%s type %llu, worker %llu, lane %llu, event %llu, page %llu: %llu %llu %llu %llu",
		 path, o->type, o->worker, o->lane, o->event, o->page, o->value[0], o->value[1],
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

int play_schedules(struct team *team, struct recording *rec, enum extra_group extra, int nr)
{
	struct game game = { .team = team, .rec = rec, .extra = extra };
	const char *text = getenv("PERF_EVENTS_TEST_SEED");
	__u64 base = text ? strtoull(text, NULL, 0) : 1, seed;

	for (seed = base; seed < base + nr; seed++) {
		struct run slow = {}, fast = {};
		int err = play(&game, seed, FAST_OFF, &slow) ?:
			  play(&game, seed, FAST_DEFAULT, &fast) ?: compare_runs(&slow, &fast);

		free(slow.outcome);
		free(fast.outcome);
		if (err)
			return complain("with seed %llu", seed);
	}
	if (throttles(&game) && !game.throttled)
		return complain("no fault came while the group was throttled");
	return 0;
}
