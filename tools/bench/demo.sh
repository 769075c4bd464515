#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# demo.sh [counts]: record a threaded, forking workload with a :S group, and check
# the counts of each thread against those that getrusage() gave the thread itself.
# Then, unless only counts are asked for, show the ratios of the functions of xz
# or, if the guest has it, of SQLite.
set -euo pipefail

cd "$(mktemp -d)"

show() {
	local word words=()

	for word; do
		[[ $word != *[\ \{]* ]] || word="'$word'"
		words+=("$word")
	done
	printf '\n$ %s\n' "${words[*]}" >&2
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

# Without PMU= an x86 guest has no counters, and on arm64 each instruction takes one cycle.
ratio=page-faults/task-clock program=(xzmt /usr/bin/bash 1000000)
if command -v sqlite >/dev/null; then
	ratio=instructions/cycles program=(sqlite 'with recursive n(i) as (select 1 union all
	select i + 1 from n where i < 500000) select count(distinct printf("%d", i * i * i % 99991)),
	max(printf("%d", i * i * i)) from n')
fi

# An emulated CPU spends ages waiting for another.
taskset -p 1 $$ >/dev/null
show perf record --ratio "$ratio" "${program[@]}" >/dev/null
show perf report --stdio --percent-limit 2 >table
grep -v '^#\? *$\|^# (Tip\|^# (Cannot\|^# To display' table | sed 's/ *$//'

# Functions differ: the interval of one is all above that of another.
awk '$4 ~ /\.\./ { split($4, end, /\.\./); lows[end[1] + 0]; highs[end[2] + 0] }
	END {
		for (low in lows)
			for (high in highs)
				differ += high + 0 > 0 && low + 0 > high + 0
		exit !differ
	}' table

[ "$ratio" = instructions/cycles ] || printf '\nFor --ratio instructions/cycles: make demo PMU=intel\n'
