// SPDX-License-Identifier: GPL-2.0
/* Run the scenes, then start the recorders and watch their progress. Report in TAP. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/path.h"
#include "stress.h"

#define NR_RECORDERS	2
#define PROGRESS_SECS	60

struct totals *totals;

struct goal {
	__u64 seed, seconds, lifetimes, records;
};

static __noreturn void bad_arguments(void)
{
	fputs("usage: stress [-s SEED] [-t SECONDS] [-l TASKS] [-r RECORDS]\n"
	      "Checks known counts for half the time. Then runs a storm of tasks until\n"
	      "the whole time has passed again and both counts are reached.\n"
	      "Needs root and 2 CPUs. It takes CPUs offline: use a test machine.\n", stderr);
	exit(2);
}

static __u64 parse_number(const char *text)
{
	__u64 value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (errno || *end || *text < '0' || *text > '9')
		bad_arguments();
	return value;
}

static struct goal parse_goal(int argc, char **argv)
{
	struct goal goal = { .seed = clock_ns(CLOCK_REALTIME), .seconds = 60 };
	int option;

	while ((option = getopt(argc, argv, "s:t:l:r:")) != -1) {
		if (option == 's')
			goal.seed = parse_number(optarg);
		else if (option == 't')
			goal.seconds = parse_number(optarg);
		else if (option == 'l')
			goal.lifetimes = parse_number(optarg);
		else if (option == 'r')
			goal.records = parse_number(optarg);
		else
			bad_arguments();
	}
	if (optind < argc || geteuid() || nr_cpus() < 2)
		bad_arguments();
	return goal;
}

static void start(int (*job)(__u64 seed), __u64 seed)
{
	pid_t pid = fork();

	if (pid < 0)
		die("fork");
	if (pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	_exit(job(seed) ? 1 : 0);
}

static __u64 seconds(void)
{
	return clock_ns(CLOCK_MONOTONIC) / NSEC_PER_SEC;
}

static void print_progress(__u64 elapsed)
{
	ksft_print_msg("%llu task lifetimes and %llu records in %llu seconds\n", totals->lifetimes,
		       totals->records, elapsed);
}

/* Returns when all jobs have ended, or when they seem to hang. */
static int supervise(const struct goal *goal, __u64 begin)
{
	__u64 progress = begin, printed = begin, seen = 0, now;
	int status, err = 0;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) >= 0) {
		if (pid && status)
			err = complain("a job ended with wait status %#x", status);

		now = seconds();
		if (err || (now - begin > goal->seconds && totals->lifetimes >= goal->lifetimes &&
			    totals->records >= goal->records))
			__atomic_store_n(&totals->stop, 1, __ATOMIC_RELAXED);

		/* Either recorder's hang shows, at the latest when the other has stopped. */
		if (seen != totals->lifetimes) {
			seen = totals->lifetimes;
			progress = now;
		} else if (now - progress > HANG_SECS) {
			return complain("no task was born in %d seconds", HANG_SECS);
		}
		if (now - printed >= PROGRESS_SECS) {
			print_progress(now - begin);
			printed = now;
		}
		if (!pid)
			usleep(200000);
	}
	return err;
}

static void print_totals(long fast_mark)
{
	ksft_print_msg("%llu rounds, %llu operations, %llu exact balances, %llu CPU hotplugs\n",
		       totals->rounds, totals->operations, totals->balances, totals->hotplugs);
	ksft_print_msg("%llu execs, %llu kills, %llu forks made to fail, %ld fast switches\n",
		       totals->execs, totals->kills, totals->failed_forks,
		       fast_switches() - fast_mark);
	ksft_print_msg("%llu routed rounds, %llu windows, %llu live threads read\n",
		       totals->routed_rounds, totals->windows, totals->live_threads);
	ksft_print_msg("%llu exit records, %llu throttles, %llu records dropped\n",
		       totals->exit_records, totals->throttles, totals->lost);
}

int main(int argc, char **argv)
{
	struct goal goal = parse_goal(argc, argv);
	__u64 seed = goal.seed, begin;
	int i, err, scenes_err;
	long fast_mark;

	setvbuf(stdout, NULL, _IOLBF, 0);
	ksft_print_msg("seed %llu, %d CPUs, %s events\n", goal.seed, nr_cpus(),
		       have_pmu() ? "hardware and software" : "software");
	totals = map_shared(sizeof(*totals));

	scenes_err = run_scenes(split_seed(&seed), goal.seconds / 2);

	begin = seconds();
	fast_mark = fast_switches();
	start(run_machine, split_seed(&seed));
	for (i = 0; i < NR_RECORDERS; i++)
		start(run_rounds, split_seed(&seed));
	err = supervise(&goal, begin);
	if (!err && !totals->exit_records)
		err = complain("there was not one exit record");

	ksft_test_result(!err, "stress with seed %llu\n", goal.seed);
	print_totals(fast_mark);
	print_progress(seconds() - begin);
	ksft_set_plan(ksft_test_num());
	return err || scenes_err ? KSFT_FAIL : KSFT_PASS;
}
