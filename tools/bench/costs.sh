#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# costs.sh all|cpus: in the guest, print "label|figure" for each row of make bench.
set -eu

echo -1 >/proc/sys/kernel/sched_rt_runtime_us
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
leaders=(cycles page-faults cpu-clock)

# added CASE THREADS LEADER SIZE read|plain: the cost less that without events
added() {
	local with

	with=$(cost "$@")
	[ "$with" = - ] && echo - || echo $((with - $(cost "$1" "$2" "$3" 0 plain)))
}

# each_leader LABEL COMMAND CASE THREADS SIZE read|plain
each_leader() {
	local leader

	for leader in "${leaders[@]}"; do
		echo "$1, $leader|$("$2" "$3" "$4" "$leader" "$5" "$6")"
	done
}

# Microseconds that the benchmark gives for itself
messaging() {
	"$@" perf bench sched messaging -p -t -g 2 -l 100 2>/tmp/log |
		awk '/Total time/ { print $3 * 1e6 }'
}

if [ "$1" = cpus ]; then
	each_leader "switch, added, $(nproc) CPUs" added switch 2 4 read
	exit
fi

for case in switch thread fork; do
	echo "no events: $case|$(cost "$case" 2 cycles 0 plain)"
	each_leader "inherit alone: $case" cost "$case" 2 4 plain
done
for size in 2 4 6; do
	each_leader "switch, added, group of $size" added switch 2 "$size" read
done
each_leader "switch, added, 1000 threads" added switch 1000 4 read
each_leader "switch, added, first thread" added first 2 4 read
each_leader "switch, added, through idle" added idle 2 4 read
each_leader "sample" cost sample 1 4 read
each_leader "thread and exit" cost thread 1 4 read
each_leader "fork and exit" cost fork 1 4 read
echo "bytes for each thread, inherit alone|$(added memory 1000 cycles 4 plain)"
echo "bytes for each thread|$(added memory 1000 cycles 4 read)"

bare=$(messaging taskset -c 0)
for group in cycles,instructions cpu-clock,page-faults; do
	time=$(messaging perf record -o /tmp/perf.data -e "{$group}:S" taskset -c 0)
	percent=$(((100 * (time - bare) + bare / 2) / bare))
	# Without the feature the threads are not recorded at all.
	[ "$(cost switch 2 cycles 1 read)" != - ] || percent=-
	echo "sched messaging, % added, {$group}:S|$percent"
done
