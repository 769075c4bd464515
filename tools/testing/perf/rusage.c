// SPDX-License-Identifier: GPL-2.0
/* rusage FILE COMMAND...: run COMMAND, and append its name and minor faults to FILE. */
#define _GNU_SOURCE
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct rusage usage;
	FILE *file;
	int status;
	pid_t pid;

	if (argc < 3)
		errx(2, "usage: rusage FILE COMMAND...");

	pid = fork();
	if (!pid) {
		execvp(argv[2], argv + 2);
		err(1, "%s", argv[2]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
		err(1, "%s", argv[2]);

	file = fopen(argv[1], "a");
	if (!file || fprintf(file, "%s %ld\n", basename(argv[2]), usage.ru_minflt) < 0 ||
	    fclose(file))
		err(1, "%s", argv[1]);
	return status != 0;
}
