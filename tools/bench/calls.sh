#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# calls.sh 'KIND...' THREADS...: in the guest, print "kind|threads|call|figure" for
# each system call on each KIND of inherited events: plain, read or stat.
set -euo pipefail

echo -1 >/proc/sys/kernel/sched_rt_runtime_us
echo 0 >/proc/sys/kernel/randomize_va_space
echo 32768 | tee /proc/sys/kernel/{pid_max,threads-max} >/dev/null

for kind in $1; do
	for threads in "${@:2}"; do
		calls "$threads" "$kind" | sed "s/^/$kind|$threads|/"
	done
done
