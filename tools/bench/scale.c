// SPDX-License-Identifier: GPL-2.0
/*
 * scale FILE COMMAND...: run COMMAND with its output in FILE, and print its CPU
 * time in milliseconds and its peak resident memory in KiB.
 */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static long ms(const struct timeval *t)
{
	return t->tv_sec * 1000 + t->tv_usec / 1000;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;
	pid_t pid;

	if (argc < 3)
		errx(2, "usage: scale FILE COMMAND...");

	pid = fork();
	if (!pid) {
		if (!freopen(argv[1], "w", stdout))
			err(1, "%s", argv[1]);
		execvp(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
		err(1, "%s", argv[2]);
	if (status)
		errx(1, "%s ended with status %#x", argv[2], status);

	printf("%ld %ld\n", ms(&usage.ru_utime) + ms(&usage.ru_stime), usage.ru_maxrss);
	return 0;
}
