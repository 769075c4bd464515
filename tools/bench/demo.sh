#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Record a threaded, forking workload with a :S group, and check the counts of
# each thread against those that getrusage() gave the thread itself.
set -euo pipefail

cd "$(mktemp -d)"

show() {
	printf '\n$ %s\n' "$*" >&2
	"$@"
}

show perf record -s -c 10 -e '{page-faults,minor-faults,task-clock}:S' workload demo >truth
show perf report --group --stdio -n --sort comm,sym --percent-limit 1 | grep -v '^#\? *$\|^# (Tip\|^# (Cannot\|^# To display'

perf script -F tid,period,event >samples
perf report -T --stdio | sed -n '/^# *PID  *TID/,$p' >threads

printf '\nPage faults of each thread: in its samples, at its exit (perf report -T), and true\n\n'
awk -v cpus="$(nproc)" '
FILENAME == "samples" && $3 ~ /^page-faults/ { sampled[$1] += $2 }
FILENAME == "threads" && $1 != "#" { total[$2] = $3 }
FILENAME == "truth" {
	if (!rows++)
		printf "%8s  %-14s %9s %9s %9s\n", "TID", "function", "sampled", "total", "true"

	# On each CPU, up to 9 faults follow the last sample.
	ok = total[$1] == $3 && sampled[$1] <= $3 && sampled[$1] >= $3 - 9 * cpus
	printf "%8d  %-14s %9d %9d %9d  %s\n", $1, $2, sampled[$1], total[$1], $3, ok ? "ok" : "WRONG"
	wrong += !ok
}
END { exit wrong || !rows }' samples threads truth
