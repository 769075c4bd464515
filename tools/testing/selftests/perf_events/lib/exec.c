// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "exec.h"

#define GENERATIONS	"PERF_EVENTS_TEST_GENERATIONS"

/* Clear of the program, its heap and its libraries, in any address space layout. */
#define EXEC_ARENA	0x30000000UL

/* The exit status of the program tells whether it ran setuid. */
#define RAN_PLAIN	0
#define RAN_SETUID	42

struct command {
	int fd;
	char *argv[2];
	char *envp[2];
};

static __constructor(201) void run_instead_of_tests(void)
{
	const char *value = getenv(GENERATIONS);
	int generations, status, i;
	pid_t child = 0;
	char *arena;

	if (!value)
		return;

	arena = mmap((void *)EXEC_ARENA, EXEC_PAGES * page_size(), PROT_READ,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (arena == MAP_FAILED)
		die("cannot map the arena");

	for (generations = atoi(value); generations && !child; generations--)
		child = fork();
	for (i = 0; i < EXEC_PAGES; i++) {
		touch_page(arena + i * page_size());
		sched_yield();
	}
	if (child && (child < 0 || wait(&status) < 0 || status))
		die("a descendant failed");
	_exit(getuid() == geteuid() ? RAN_PLAIN : RAN_SETUID);
}

static void act_exec(struct worker *w, long arg)
{
	const struct command *command = (const struct command *)arg;

	/* This step does not return. */
	__atomic_sub_fetch(&w->team->busy, 1, __ATOMIC_RELAXED);
	fexecve(command->fd, command->argv, command->envp);
	die("fexecve");
}

static void run(struct worker *w, int fd, int generations, int expected)
{
	char name[] = "workload", variable[64];
	struct command command = { fd, { name }, { variable } };
	int status;

	snprintf(variable, sizeof(variable), GENERATIONS "=%d", generations);
	worker_start(w, act_exec, (long)&command);
	status = process_wait(w);
	if (!WIFEXITED(status) || WEXITSTATUS(status) != expected)
		die("the workload ended with wait status %#x", status);
}

static int open_self(void)
{
	int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		die("/proc/self/exe");
	return fd;
}

void worker_exec(struct worker *w, int generations)
{
	int fd = open_self();

	run(w, fd, generations, RAN_PLAIN);
	close(fd);
}

void worker_exec_setuid(struct worker *w, int fd)
{
	run(w, fd, 0, RAN_SETUID);
}

static int create_where_setuid_works(void)
{
	static const char * const dirs[] = { "/tmp", "/var/tmp", "/", NULL };
	const char * const *dir;
	struct statvfs fs;
	int fd = -1;

	for (dir = dirs; *dir && fd < 0; dir++) {
		if (!statvfs(*dir, &fs) && !(fs.f_flag & (ST_NOSUID | ST_NOEXEC)))
			fd = open(*dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0700);
	}
	return fd;
}

int open_setuid_program(uid_t uid)
{
	int copy = create_where_setuid_works();
	char path[32];
	ssize_t size;
	int self, fd;

	if (copy < 0)
		return -EOPNOTSUPP;

	self = open_self();
	while ((size = sendfile(copy, self, NULL, 1 << 20)) > 0)
		;
	if (size || fchown(copy, uid, -1) || fchmod(copy, 04755))
		die("cannot make a setuid program");

	/* A file that is open for writing cannot be executed. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		die("%s", path);
	close(copy);
	close(self);
	return fd;
}

size_t count_exec_samples(const struct recording *rec, pid_t tid)
{
	const struct record *r;
	size_t nr = 0;

	for_each_sample(r, rec)
		nr += (!tid || r->tid == tid) && r->addr - EXEC_ARENA < EXEC_PAGES * page_size();
	return nr;
}
