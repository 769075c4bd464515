#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record.sh small|large: in the guest, print "label|figure" for what perf record
# costs its target. The first is for 2 CPUs, and the second for many.
# shellcheck source=tools/bench/lib.sh
. "$(dirname "$0")/lib.sh"
cd /tmp

GROUP='{cycles,instructions,instructions,instructions}:S'
NEVER=1000000000
cpus=$(nproc)

# The buffers are so large that perf has nothing to do until the end.
record() {
	perf record -B -N --no-bpf-event -m 256 -o perf.data "$@" 2>log || { cat log >&2 && false; }
}

# recorded CASE THREADS OPTION...: the cost less that without perf
recorded() {
	echo $(($(median record -c "$NEVER" "${@:3}" cost "$1" "$2" cycles 0 plain) - $(bare "$1" "$2")))
}

sample() {
	local few many

	few=$(record -c 400000 -e "$GROUP" cost work 1 cycles 0 plain)-$(samples)
	many=$(record -c 40000 -e "$GROUP" cost work 1 cycles 0 plain)-$(samples)
	echo $(((${many%-*} - ${few%-*}) / (${many#*-} - ${few#*-})))
}

samples() {
	perf report -i perf.data --stats | awk '/SAMPLE events/ && !n++ { print $3 }'
}

descriptors() {
	local target

	mkfifo input steps
	as_nobody=(chroot --userspec=nobody:nogroup --skip-chdir /)
	"${as_nobody[@]}" workload crowd 199 <input >steps &
	target=$!
	exec 7>input
	read -r <steps
	# shellcheck disable=SC2016  # for perf's child
	(ulimit -n 1024 && "${as_nobody[@]}" perf record -B -N --no-bpf-event -m 1 -o attached.data \
		-e "${GROUP}u" -p "$target" bash -c 'ls /proc/$PPID/fd | wc -l' 2>log) | grep . || echo -
	exec 7>&-
}

# whole_run PROGRAM: what perf adds to it, and the share of its switches that were fast
whole_run() {
	local alone with switches fast

	read -r alone _ < <(median /opt/bench/whole.sh "$1")
	read -r with switches fast < <(median record -s -c 1000000 -e "$GROUP" /opt/bench/whole.sh "$1")
	echo "$1, $cpus CPUs, % added|$(((100 * (with - alone) + alone / 2) / alone))"
	echo "$1, $cpus CPUs, % of switches fast|$((100 * fast / switches))"
}

if [ "$1" = small ]; then
	echo "switch, :S|$(recorded switch 2 -e "$GROUP")"
	echo "switch, -s and :S|$(recorded switch 2 -s -e "$GROUP")"
	echo "switch, gator's attrs|$(added switch 2 cycles 4 gator)"
	echo "switch, -s -e cycles|$(recorded switch 2 -s -e cycles)"
	echo "switch, first thread and a worker|$(recorded first 2 -e "$GROUP")"
	if [ "$HOSTTYPE" = x86_64 ]; then
		echo "PMU writes in 100 switches, :S|$(recorded writes 2 -e "$GROUP")"
		echo "PMU writes in 100 switches, -s and :S|$(recorded writes 2 -s -e "$GROUP")"
		echo "PMU writes in 100 switches, -s -e cycles|$(recorded writes 2 -s -e cycles)"
		echo "PMU writes in 100 switches, branches leading|$(recorded writes 2 -e "${GROUP/cycles/branches}")"
	fi
	echo "sample|$(median sample)"
	echo "IPIs for 100 exits, -s and :S|$(recorded roam 100 -s -e "$GROUP")"
else
	echo "descriptors to attach to 200 threads, $cpus CPUs|$(descriptors)"
fi
echo "thread and exit, $cpus CPUs|$(recorded thread 1 -e "$GROUP")"
echo "bytes for each thread, $cpus CPUs|$(recorded memory 1000 -e "$GROUP")"
whole_run script
whole_run pool
