#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# costs.sh all|cpus: in the guest, print "label|figure" for each row of make bench.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/lib.sh"

leaders=(cycles page-faults cpu-clock)

total() {
	median cost "$@"
}

# each_leader LABEL COMMAND CASE THREADS SIZE read|plain
each_leader() {
	local leader

	for leader in "${leaders[@]}"; do
		echo "$1, $leader|$("$2" "$3" "$4" "$leader" "$5" "$6")"
	done
}

# sched 'BENCHMARK' PREFIX...: the microseconds that perf bench gives for itself
sched() {
	# shellcheck disable=SC2086  # the benchmark has options
	"${@:2}" taskset -c 0 perf bench sched $1 2>/tmp/log | awk '/Total time/ { print $3 * 1e6 }'
}

if [ "$1" = cpus ]; then
	each_leader "switch, added, $(nproc) CPUs" added switch 2 4 read
	[ "$(nproc)" = 1 ] || exit 0

	# The clock counts the instructions of all CPUs, and so their ticks.
	for size in 1 4 32; do
		echo "inherit alone: tick, group of $size|$(total tick 1 page-faults "$size" plain)"
	done
	for size in 0 4; do
		echo "inherit alone: enable, beside $size counters|$(total enable 1 cycles "$size" plain)"
	done
	exit
fi

for case in switch thread fork; do
	echo "no events: $case|$(total "$case" 2 cycles 0 plain)"
	each_leader "inherit alone: $case" total "$case" 2 4 plain
done
for size in 2 4 6; do
	each_leader "switch, added, group of $size" added switch 2 "$size" read
done
each_leader "switch, added, 1000 threads" added switch 1000 4 read
each_leader "switch, added, first thread" added first 2 4 read
each_leader "switch, added, through idle" added idle 2 4 read
each_leader "sample" total sample 1 4 read
each_leader "thread and exit" total thread 1 4 read
each_leader "fork and exit" total fork 1 4 read
echo "bytes for each thread, inherit alone|$(added memory 1000 cycles 4 plain)"
echo "bytes for each thread|$(added memory 1000 cycles 4 read)"

for benchmark in 'messaging -p -t -g 2 -l 100' 'pipe -T -l 20000'; do
	bare=$(median sched "$benchmark" env)
	for group in cycles,instructions cpu-clock,page-faults; do
		percent=-
		# Without the feature the threads are not recorded at all.
		if [ "$(cost switch 2 cycles 1 read)" != - ]; then
			time=$(median sched "$benchmark" perf record -o /tmp/perf.data -e "{$group}:S")
			percent=$(((100 * (time - bare) + bare / 2) / bare))
		fi
		echo "sched ${benchmark%% *}, % added, {$group}:S|$percent"
	done
done
