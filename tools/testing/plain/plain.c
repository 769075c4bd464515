// SPDX-License-Identifier: GPL-2.0
/*
 * plain [--quick] <PROGRAMS: run each line, and print what it observes.
 * With --quick, only one that misses a known answer is run at the other paces.
 * plain --work UNITS: only work.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/personality.h>
#include <sys/wait.h>

#include "plain.h"

/* A second of counted instructions takes far longer to emulate. */
#define TIMEOUT_S	5

struct program *program;

/*
 * Two kernels never take quite the same time, so an overflow that comes just before
 * a step on one can come just after it on the other. Working a little faster and a
 * little slower brings out both outcomes on both. It also outvotes a run that one of
 * the kernel's threads has preempted.
 */
static const double paces[] = { 1, 0.995, 1.005 };

static void run(char *line, double pace)
{
	/* Tasks then switch only where a step says so. */
	struct sched_param param = { .sched_priority = 1 };

	alarm(TIMEOUT_S);
	pin_to(0);
	if (sched_setscheduler(0, SCHED_FIFO, &param))
		die("SCHED_FIFO");

	/* This also maps it for writing, which mlockall() would not. */
	memset(program, 0, sizeof(*program));
	parse_program(line);
	catch_signals();
	prepare_work(pace);
	await_tick();

	for (struct step *step = program->steps; step->verb; step++) {
		int err = step->verb->run(step);

		if (step->event)
			observe(step, step->event, "error", -err);
		else if (err)
			die("%s: %s gave %d", program->name, step->verb->name, err);
	}
	print_observations();
}

static int run_in_child(char *line, double pace)
{
	int status;
	pid_t pid = fork();

	if (pid < 0)
		die("fork");
	if (!pid) {
		run(line, pace);
		restore_settings();
		fflush(stdout);
		_exit(0);
	}
	if (waitpid(pid, &status, 0) < 0)
		die("waitpid");
	return status ? complain("status %#x from %s", status, line) : 0;
}

/* A pass for each pace: the kernel's threads get their turns in spells of up to a second. */
static int run_all(bool quick)
{
	struct job {
		char *line;
		bool done;
	} *jobs = NULL;
	int nr_jobs = 0, failed = 0;
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		jobs = reallocarray(jobs, nr_jobs + 1, sizeof(*jobs));
		if (!jobs)
			die("reallocarray");
		jobs[nr_jobs++] = (struct job) { strndup(line, strcspn(line, "\n")) };
	}

	for (size_t pass = 0; pass < ARRAY_SIZE(paces); pass++) {
		for (struct job *job = jobs; job < jobs + nr_jobs; job++) {
			if (job->done)
				continue;
			failed |= run_in_child(job->line, paces[pass]);
			job->done = quick && !pass && !program->missed;
		}
	}
	return !!failed;
}

int main(int argc, char **argv)
{
	bool quick = argc == 2 && !strcmp(argv[1], "--quick");

	if (argc == 3 && !strcmp(argv[1], "--work"))
		return work_alone(atoi(argv[2]));

	if (argc != 1 + quick) {
		fputs("usage: plain [--quick] <PROGRAMS\n"
		      "       plain --work UNITS\n", stderr);
		return 2;
	}

	/* The faults of a fork or an exec depend on the addresses. */
	if (!(personality(ADDR_NO_RANDOMIZE) & ADDR_NO_RANDOMIZE)) {
		execv("/proc/self/exe", argv);
		die("exec");
	}
	if (nr_cpus() < 2)
		die("needs two CPUs");
	if (write_number(SYSCTL("sched_rt_runtime_us"), -1))
		die("cannot lift the limit on real-time tasks");
	hold_kinds();
	find_tick();
	program = map_shared(sizeof(*program));

	return run_all(quick);
}
