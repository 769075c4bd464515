#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest with one CPU: how true the ratios are with windows and without, and
# what the windows cost.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd /tmp

record() {
	perf record -q -B -N --no-bpf-event -m 1024 -o perf.data -e '{cycles,page-faults}:Su' "$@"
}

# accuracy LABEL OPTION...
accuracy() {
	record "${@:2}" alternate -r 5000
	/opt/bench/beside.sh perf.data page-faults/cycles truth | awk -v label="$1" '
		$1 == "faults_often" { often = $3 }
		{ printf "%-28s %-14s %9s %9s %7d  ", label, $1, $2, $3, $4 }
		$2 { printf "%+.1f%%\n", 100 * ($3 / $2 - 1) }
		!$2 { printf "%.1f%% of faults_often\n", 100 * $3 / often }'
}

# price LABEL OPTION...: of a loop that runs by itself
price() {
	local time samples

	time=$(median record "${@:2}" cost work 1 cycles 0 plain)
	samples=$(perf report -i perf.data --stats | awk '/SAMPLE events/ && !n++ { print $3 }')
	time=$((time - $(bare work 1)))
	printf '%-28s %7d samples, %9d instructions added, %5d for each\n' "$1" "$samples" "$time" \
		$((time / samples))
}

alternate -t >truth
printf '%-28s %-14s %9s %9s %7s  %s\n' '' function true measured windows error
accuracy 'whole periods' -c 50000
accuracy 'windows, fixed period' -c 50000 --window 500
accuracy 'windows, frequency' -F 4000 --window 500
price 'whole periods' -c 50000
price windows -c 50000 --window 500
