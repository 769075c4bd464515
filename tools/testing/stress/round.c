// SPDX-License-Identifier: GPL-2.0
/* A recorder: one storm after another, from its first task to the balance. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "stress.h"

#define POLL_USECS	4000
#define TRIES_PER_POLL	4

/* Leaves the task unreaped, so that its pid and process group stay ours. */
static bool has_exited(pid_t pid)
{
	siginfo_t info = {};

	if (waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT))
		die("waitid");
	return info.si_pid;
}

static int ride_storm(struct round *round)
{
	/* Some storms end with all of their tasks killed at once. */
	long kill_at = one_in(&round->seed, 4) ? 30 : 0;
	int i;

	storm_release(round->storm);
	while (!has_exited(round->first)) {
		for (i = 0; i < TRIES_PER_POLL; i++) {
			if (audit_records(round) || meddle(round))
				return -1;
		}
		if (kill_at && __atomic_load_n(&round->storm->quota, __ATOMIC_RELAXED) < kill_at) {
			count(&totals->kills, 1);
			kill(-round->first, SIGKILL);
			break;
		}
		usleep(POLL_USECS);
	}
	return 0;
}

static int reap_storm(struct round *round)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) >= 0) {
		if (pid && status && status != SIGKILL)
			return complain("a task ended with wait status %#x", status);
		if (audit_records(round))
			return -1;
		if (!pid)
			usleep(POLL_USECS);
	}
	return audit_records(round);
}

static void describe(const struct round *round)
{
	complain("operations %#x, rings of %zu bytes, first task %d%s", round->operations,
		 round->rec.ring[0].size, round->first, routed ? ", routed" : "");
	describe_events(&round->rec);
}

static int run_round(struct storm *storm, __u64 seed)
{
	static struct round round;
	int err;

	memset(&round, 0, sizeof(round));
	round.seed = seed;
	round.storm = storm;
	round.first = storm_start(storm, split_seed(&round.seed));
	routed = one_in(&round.seed, 2);
	recording_init(&round.rec, round.first);
	choose_operations(&round);

	err = open_initial_events(&round) ?: ride_storm(&round);
	if (err)
		kill(-round.first, SIGKILL);
	else
		err = reap_storm(&round) ?: audit_balance(&round);
	if (err)
		describe(&round);

	recording_free(&round.rec);
	free(round.streams);
	return err;
}

int run_rounds(__u64 seed)
{
	struct storm *storm = map_shared(sizeof(*storm));
	int nr;

	/* Every task of a storm ends up here, so no children means no more records. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1))
		die("PR_SET_CHILD_SUBREAPER");

	for (nr = 0; !stopping(); nr++) {
		if (run_round(storm, split_seed(&seed)))
			return complain("in round %d", nr);
		count(&totals->rounds, 1);
		count(&totals->routed_rounds, routed);
	}
	return 0;
}
