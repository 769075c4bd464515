#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# demo.sh [counts]: record a threaded, forking workload with a :S group, and check
# the counts of each thread against those that getrusage() gave the thread itself.
# Then, unless only counts are asked for, check the ratios of three short functions.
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

[ "${1:-}" != counts ] || exit 0

# The emulated x86 has no cycles, so this is page faults for each system call.
calls=syscalls:sys_enter_getppid
group="{cpu-clock,page-faults,$calls}:S"
program=(alternate -c -j 2 -n 60 -s 100000 -r 120)
alternate -c -t >truth

show perf record -o whole.data -c 20000000 -e "$group" "${program[@]}"
show perf record -o perf.data -c 20000000 --window 1500000 -e "$group" "${program[@]}"
show perf report --ratio "page-faults/$calls" --stdio -F ratio,windows,sym --percent-limit 10 |
	grep -v '^#\? *$\|^# (Tip\|^# (Cannot\|^# To display'

printf '\nPage faults for each call, in functions that are shorter than the period\n\n'
for data in whole.data perf.data; do
	"${0%/*}/beside.sh" "$data" "page-faults/$calls" truth
done | awk '
!($1 in whole) { whole[$1] = $3; next }
{
	if (!rows++)
		printf "%-14s %14s %9s %9s\n", "function", "whole periods", "windows", "true"

	ok = $3 != "-" && ($2 ? ($3 / $2 - 1) ^ 2 < 0.1 ^ 2 : $3 + 0 < 0.02)
	printf "%-14s %14s %9s %9.3g  %s\n", $1, whole[$1], $3, $2, ok ? "ok" : "WRONG"
	wrong += !ok
}
END { exit wrong || !rows }'
