#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# stat.sh cost|scaling...: perf stat --per-thread, in a guest with one CPU. A row that
# misses its limit is flagged with MISSED.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd /tmp
export LC_ALL=C

# row LABEL BASE FIGURE [LIMIT]
row() {
	awk -v label="$1" -v base="$2" -v figure="$3" -v limit="${4:-}" 'BEGIN {
		ratio = base ? figure / base : 0
		bad = limit && (ratio <= 0 || ratio > limit)
		printf "%-42s %9d %10d %6.2f %5s%s\n", label, base, figure, ratio, limit, bad ? "  MISSED" : ""
	}'
}

heading() {
	printf '%-42s %9s %10s %6s %5s\n' "$@" Ratio Limit
}

# run_time PROGRAM [PERF...]: as the program sees it, so with all that perf does meanwhile
run_time() {
	local result

	result=$("${@:2}" /opt/bench/whole.sh "$1")
	echo "${result%% *}"
}

# adds PROGRAM LABEL LIMIT OPTION...
adds() {
	local alone plain rows

	alone=$(median run_time "$1")
	plain=$(median run_time "$1" perf stat -o counts "${@:4}")
	rows=$(median run_time "$1" perf stat -o counts --per-thread "${@:4}")
	row "$1 ($alone), $2" $((plain - alone)) $((rows - alone)) "$3"
}

cost() {
	local program

	heading 'Thousands of instructions added to' Plain Per-thread
	for program in script pool; do
		adds "$program" 'default events' 1.5
		adds "$program" 'group of 4' 1.5 -e '{cycles,instructions,instructions,instructions}'
		# A thread's records alone cost over half of what one software event does.
		adds "$program" task-clock '' -e task-clock
	done
}

# own_costs THREADS OPTION...: the milliseconds that are not the program's, and perf's KiB
own_costs() {
	local start=${EPOCHREALTIME/./} usage program

	usage=$(scale program perf stat -o counts --per-thread -e page-faults -M CPUs_utilized \
		"${@:2}" scale /dev/null workload many "$1")
	program=$(<program)
	echo "$(((${EPOCHREALTIME/./} - start) / 1000 - ${program% *})) ${usage#* }"
}

# grows LABEL OPTION...
grows() {
	local small large

	small=$(own_costs 10000 "${@:2}")
	large=$(own_costs 100000 "${@:2}")
	(($(grep -c page-faults counts) > 100000))
	row "$1: millions of instructions" "${small% *}" "${large% *}" 12
	row "$1: KiB" "${small#* }" "${large#* }" 12
}

scaling() {
	echo 200000 >/proc/sys/kernel/pid_max
	heading "perf's own cost, for so many threads" 10000 100000
	grows 'one table'
	grows '-I 100' -I 100
}

for part; do
	"$part"
done
